//! The one combining table: a bounded hash table from byte keys to small values.
//!
//! A mapper adds up the values of equal keys here before it writes them, which is known as
//! in-mapper combining. When the table is full, the mapper drains it to its output and goes on. A
//! key may thus leave several times, and the reducer finishes the sum.
//!
//! The table uses open addressing, and differs from a general-purpose one in
//! two ways. In a prototype of word count, which took 1.5 s of processor time with both:
//!
//! - Short keys lie in the entries, so a lookup follows no pointer and allocates nothing. The same count
//!   took 4.7 s with hashbrown, and 7.1 s with the standard `HashMap`.
//! - A batch of keys is hashed and prefetched before any is looked up, so their cache misses
//!   overlap. Without that it took 2.1 s.
//!
//! From the leaves up: `packed` is a key as an entry holds it, and `long_keys` keeps the keys that do
//! not fit there. `entries` is the hash table itself, with its `index`. `table` adds the batches and
//! decides when to grow and when to drain, with the help of `probation`. `set` is a table without
//! values, and `counts` one of counts.

mod counts;
mod entries;
mod index;
mod long_keys;
mod packed;
mod probation;
mod set;
mod table;
#[cfg(test)]
mod tests;

pub use counts::KeyCounts;
pub use packed::hash_of;
pub use set::KeySet;
pub use table::{MAX_TABLE_BYTES, Table};
