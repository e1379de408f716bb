//! Descriptors of the vectors, quaternions and matrices of `glam` and `mint`.

use super::host::{Field, Host, Probe, intern};
use super::{Member, Reflect, Type};
use std::borrow::Cow;

/// A member at the place that `part` has in `whole`. SIMD types have no fields for `offset_of!`.
fn member_of<T, F: Reflect>(whole: &T, name: &str, part: &F) -> Field {
    let offset = std::ptr::from_ref(part).addr().wrapping_sub(std::ptr::from_ref(whole).addr());
    assert!(offset.checked_add(size_of::<F>()).is_some_and(|end| end <= size_of::<T>()));
    Field::shown(offset, Member::new(name, Type::of::<F>()))
}

#[cfg(feature = "glam")]
mod from_glam {
    use super::*;
    use crate::Component;

    macro_rules! reflect {
        ($($($name:ident)+: $members:tt;)*) => {$($(reflect!(@one $name $members);)+)*};
        (@one $name:ident [$($member:ident)+]) => {
            impl Reflect for glam::$name {
                fn reflected_type() -> Type {
                    static TYPE: std::sync::OnceLock<Type> = std::sync::OnceLock::new();
                    let describe = || {
                        let all = Self::default();
                        let fields = vec![$(member_of(&all, stringify!($member), &all.$member)),+];
                        let host = Host::<Self>::new(&Self::reflected_path(), None);
                        // SAFETY: any numbers in the members make a valid value. A spare SIMD lane
                        // is covered by the type's own default and copy, which take over next.
                        let host = unsafe { host.structure(fields) };
                        let host = Probe::<Self>::own_copy(Probe::<Self>::own_default(host));
                        Probe::<Self>::component(host)
                    };
                    TYPE.get_or_init(|| intern(describe)).clone()
                }

                fn reflected_path() -> Cow<'static, str> {
                    Cow::Borrowed(concat!("glam.", stringify!($name)))
                }
            }

            impl Component for glam::$name {
                fn descriptor() -> Type {
                    Self::reflected_type()
                }
            }
        };
    }

    reflect! {
        Vec2 DVec2 IVec2 UVec2 BVec2: [x y];
        Vec3 Vec3A DVec3 IVec3 UVec3 BVec3: [x y z];
        Vec4 DVec4 IVec4 UVec4 BVec4 Quat DQuat: [x y z w];
        Mat2 DMat2: [x_axis y_axis];
        Mat3 Mat3A DMat3 Affine2 DAffine2: [x_axis y_axis z_axis];
        Mat4 DMat4 Affine3A DAffine3: [x_axis y_axis z_axis w_axis];
    }
}

#[cfg(feature = "mint")]
mod from_mint {
    use super::*;
    use crate::storage::types::host::generic_name;
    use std::mem::offset_of;

    macro_rules! reflect {
        ($name:ident, $describe:expr) => {
            impl<T: Reflect + Copy + Default> Reflect for mint::$name<T> {
                fn reflected_type() -> Type {
                    intern(|| {
                        let describe: fn(Host<Self>) -> Host<Self> = $describe;
                        Probe::<Self>::own_copy(describe(Host::new(&Self::reflected_path(), None)))
                    })
                }

                fn reflected_path() -> Cow<'static, str> {
                    generic_name(concat!("mint.", stringify!($name)), &[&T::reflected_path()])
                        .into()
                }
            }
        };
    }

    macro_rules! structs {
        ($($name:ident: $part:ty, $($member:ident)+;)*) => {$(
            reflect!($name, |host| {
                let fields = vec![$(Field::shown(
                    offset_of!(Self, $member),
                    Member::new(stringify!($member), Type::of::<$part>()),
                )),+];
                // Proves that these are all the fields, and of this type.
                let _ = |$($member: $part),+| Self { $($member),+ };
                // SAFETY: see above.
                unsafe { host.structure(fields) }
            });
        )*};
    }

    structs! {
        Vector2: T, x y;
        Vector3: T, x y z;
        Vector4: T, x y z w;
        Point2: T, x y;
        Point3: T, x y z;
        ColumnMatrix2: mint::Vector2<T>, x y;
        ColumnMatrix3: mint::Vector3<T>, x y z;
        ColumnMatrix4: mint::Vector4<T>, x y z w;
        ColumnMatrix2x3: mint::Vector2<T>, x y z;
        ColumnMatrix2x4: mint::Vector2<T>, x y z w;
        ColumnMatrix3x2: mint::Vector3<T>, x y;
        ColumnMatrix3x4: mint::Vector3<T>, x y z w;
        ColumnMatrix4x2: mint::Vector4<T>, x y;
        ColumnMatrix4x3: mint::Vector4<T>, x y z;
    }

    reflect!(Quaternion, |host| {
        let all = Self::from([T::default(); 4]);
        let parts = [("x", &all.v.x), ("y", &all.v.y), ("z", &all.v.z), ("w", &all.s)];
        // SAFETY: a quaternion is these four numbers.
        unsafe { host.structure(parts.map(|(name, part)| member_of(&all, name, part)).into()) }
    });

    /// Matrices that are stored by row are shown by column too.
    macro_rules! by_rows {
        ($($name:ident: $columns:ident;)*) => {$(
            reflect!($name, |host| {
                let columns = crate::storage::types::recipe::Late::of::<mint::$columns<T>>();
                let default = (vec![columns.clone()], move || columns.get().make::<mint::$columns<T>>().into());
                host.by_recipe(default, (Vec::new(), |rows| *rows))
                    .converted(|rows| Ok(mint::$columns::from(*rows)), |columns| Ok(columns.into()))
            });
        )*};
    }

    by_rows! {
        RowMatrix2: ColumnMatrix2;
        RowMatrix3: ColumnMatrix3;
        RowMatrix4: ColumnMatrix4;
    }
}
