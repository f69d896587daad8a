//! The repartition join, also known as the reduce-side join.
//!
//! Mappers tag each row with its side and shuffle it by its key. The tag is part of what is sorted,
//! so a key's right rows reach the reducer before its left rows. The reducer keeps the right rows
//! and lets the left ones stream past. Blanas and others call this the improved repartition join.

mod map;
mod packets;
mod reduce;
mod wire;

pub use map::map;
pub use reduce::reduce;
