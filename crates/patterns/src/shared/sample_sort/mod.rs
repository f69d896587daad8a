//! What a total sort and a window share: a sample sort across the tasks of a job.
//!
//! The algorithm is that of Frazer and McKellar (1970), which is also how Hadoop's TeraSort works.
//! Splitters drawn from a sample divide the keys into ranges. Mappers send each row to the range
//! that holds it, and reducers sort the ranges one by one, so no final merge is needed.
//!
//! | Word | Meaning |
//! | --- | --- |
//! | item | A row's key followed by the row. Items sort as bytes, in the order wanted for rows. |
//! | cut | A splitter: an item at which one range ends and the next begins. |
//! | slice | The range of items between two neighbouring cuts. |
//! | bucket | The consecutive slices that go to one reducer, and so make up one part. |
//! | label | The first field of a line, which names its slice and steers it to its bucket's reducer. |
//! | packet | Rows of one slice that cross the shuffle together, as one line. |
//!
//! A bucket has many slices, so that the reducer sorts pieces that fit the cache. Packets leave the
//! shuffle few lines to sort. A mapper that has no cuts, as in a pipe, writes each item as a line
//! of its own, and leaves all the sorting to the shuffle. [`wire`] explains both kinds of line.

pub mod buckets;
pub mod cuts;
pub mod label;
pub mod packets;
pub mod sampling;
pub mod search;
pub mod sizing;
pub mod slices;
mod stripes;
mod tree;
pub mod wire;
