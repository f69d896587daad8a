//! A job's input: the files that it names, their splits, and the records of each split.
//!
//! Files are cut and read as by Hadoop's `FileInputFormat` and `LineRecordReader`, so that a mapper
//! gets the same records here as on a cluster. Only for a mapper with capabilities is there more: a
//! [`stream`] is cut as it arrives, and a file may be cut where a plan has found a record's start.

mod bounds;
mod bzip2;
mod ending;
mod extent;
mod files;
mod format;
mod records;
mod splits;
pub mod stream;
mod supply;
mod xml;

pub use bounds::{open_at_records, with_record_bytes};
pub use ending::Ending;
pub use extent::{Encoding, Extent, Split};
pub use files::list;
pub use format::Format;
pub use records::{each_record, unpack};
pub use splits::{MIN_SPLIT_BYTES, Splitter};
pub use supply::Splits;
