//! What several patterns use. Nothing here knows a pattern.

pub mod best;
pub mod best_of_each;
pub mod binary;
pub mod bins;
pub mod bloom;
pub mod combining;
pub mod counts;
pub mod hyperloglog;
pub mod membership;
pub mod memory;
pub mod naming;
pub mod parts;
pub mod plan;
pub mod prefix;
pub mod printing;
pub mod range;
pub mod ranks;
pub mod role;
pub mod sample_sort;
pub mod selected;
pub mod side_file;
pub mod sides;
pub mod spool;
pub mod status;
pub mod totals;
pub mod words;
