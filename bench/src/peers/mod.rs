mod bevy;
mod flecs;
mod hecs;
mod limit;
mod motes;
mod shipyard;

pub use self::{
    bevy::Bevy, flecs::Flecs, hecs::Hecs, limit::Limit, motes::Motes, shipyard::Shipyard,
};
