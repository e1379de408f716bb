//! Keeping other crates from implementing a trait, so that it can gain methods.

/// The supertrait of each trait that only adds methods to [`World`](crate::World).
pub trait OnlyWorld: private::Sealed {}

impl OnlyWorld for crate::World {}

mod private {
    pub trait Sealed {}

    impl Sealed for crate::World {}
}
