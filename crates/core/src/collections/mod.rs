//! Small containers that know nothing of worlds.

mod bits;
mod paged;
mod row_set;
mod small_map;
mod type_map;

pub(crate) use bits::Bits;
pub(crate) use paged::{Paged, Pages};
pub(crate) use row_set::{RowSet, ones};
pub(crate) use small_map::SmallMap;
pub(crate) use type_map::{TypeMap, hash_of_type};
