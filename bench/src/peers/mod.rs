mod bevy;
#[cfg(entt)]
mod entt;
mod flecs;
mod hecs;
mod limit;
mod motes;
mod shipyard;

#[cfg(entt)]
pub use self::entt::Entt;
pub use self::{
    bevy::Bevy, flecs::Flecs, hecs::Hecs, limit::Limit, motes::Motes, shipyard::Shipyard,
};
