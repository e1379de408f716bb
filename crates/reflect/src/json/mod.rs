//! Values, schemas, entities and worlds as the JSON of Flecs' remote API, and back.
//!
//! What is written is compact, on one line. What is read may start with a byte order mark.

mod entity;
mod load;
mod output;
pub(crate) mod part;
mod read;
mod read_indirect;
mod schema;
mod value;

pub use entity::{EntityOptions, WorldOptions, entity, world};
pub use load::{load_entity, load_world};
pub use read::{assign, parse, patch};
pub use schema::{MAX_SCHEMA_SIZE, schema};
pub(crate) use value::float_text;
pub use value::{tagged_value, value};
