//! A job's input: the files that it names, their splits, and the records of each.

mod ahead;
mod bounds;
mod bzip2;
mod feed;
mod files;
mod format;
mod records;
mod sample;
mod splits;

pub use feed::SplitInput;
pub use format::Format;
pub use sample::{SAMPLE_BYTES, SAMPLE_FILES, TRIAL_FOLDER};
pub use splits::{Slice, Split, splits};
