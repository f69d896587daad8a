//! The flags that `mr-partition` has beyond those of the sort.

use std::path::PathBuf;

use expr::RecordFlags;
use record::Columns;

use crate::shared::sample_sort::buckets::Buckets;
use crate::sort::flags::Flags;

#[derive(clap::Args)]
pub struct RangeFlags {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub sort: Flags,
}

#[derive(clap::Args)]
pub struct HashFlags {
    /// The columns to hash, as Hadoop would with tabs between them [default: up to the first tab]
    #[arg(long, value_name = "COLS")]
    pub key: Option<Columns>,
    #[command(flatten)]
    pub buckets: Buckets,
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub reading: RecordFlags,
}

#[derive(clap::Args)]
pub struct Target {
    /// Write the rows of each bucket to a part in this new folder, instead of labelling them
    #[arg(long, value_name = "DIR")]
    pub into: Option<PathBuf>,
}
