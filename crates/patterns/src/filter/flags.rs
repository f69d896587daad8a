//! The flags of `mr-filter`. Its conditions are `--where`, which every pattern over records has.

use std::path::PathBuf;

use expr::RecordFlags;
use record::{Column, Columns};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("set").args(["keys", "bloom"])))]
pub struct Flags {
    /// The columns to keep [default: the whole row]
    #[arg(long, value_name = "COLS")]
    select: Option<Columns>,
    /// Keep only the rows whose key starts a line of this TSV file or output folder
    #[arg(long, value_name = "FILE")]
    pub keys: Option<PathBuf>,
    /// Keep only the rows whose key may be in this Bloom filter
    #[arg(long, value_name = "FILE")]
    pub bloom: Option<PathBuf>,
    /// The columns of that key [default: the whole row]
    #[arg(long, value_name = "COLS", requires = "set")]
    key: Option<Columns>,
    /// Keep the rows whose key is not among them
    #[arg(long, requires = "set")]
    pub invert: bool,
    /// Keep only the first N rows, and read no further
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    #[command(flatten)]
    pub reading: RecordFlags,
}

#[derive(clap::Args)]
pub struct PlanFlags {
    /// The pipeline has a job for `merge`, so the step before it may write several sorted parts
    #[arg(long)]
    pub can_merge: bool,
    #[command(flatten)]
    pub filter: Flags,
}

#[derive(clap::Args)]
pub struct MergeFlags {
    /// The columns by which each part is sorted [default: its lines]
    #[arg(long, value_name = "COLS")]
    pub order: Option<Columns>,
    #[command(flatten)]
    pub filter: Flags,
}

#[derive(clap::Args)]
pub struct Limit {
    /// How many rows to keep [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

impl Limit {
    pub fn rows(&self) -> u64 {
        self.limit.unwrap_or(u64::MAX)
    }
}

impl Flags {
    /// The columns to keep. There are none if rows are kept whole.
    pub fn selected(&self) -> &[Column] {
        Columns::of(&self.select)
    }

    /// Whether `--keys` or `--bloom` is given.
    pub fn has_set(&self) -> bool {
        self.keys.is_some() || self.bloom.is_some()
    }

    /// The columns to look up among the keys or in the filter. There are none for the whole row.
    pub fn key(&self) -> &[Column] {
        Columns::of(&self.key)
    }
}
