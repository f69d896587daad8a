//! The flags of `mr-sample`, which all of its roles take.

use std::path::PathBuf;

use expr::RecordFlags;
use record::{Column, Columns};

/// More counters than this would leave the cache, and take long to add up.
pub const MAX_COUNTERS: u32 = 1 << 18;

#[derive(clap::Args)]
pub struct Flags {
    /// How many rows to draw
    #[arg(short, value_parser = clap::value_parser!(u64).range(1..))]
    pub n: u64,
    /// Draw N rows from each group that these columns make
    #[arg(long, value_name = "COLS")]
    per: Option<Columns>,
    /// Another seed gives another sample
    #[arg(long, value_name = "S", default_value_t = 0, allow_negative_numbers = true)]
    pub seed: i64,
    /// For `map`: what `total` wrote, as a file or a job's folder
    #[arg(long, value_name = "FILE")]
    pub survey: Option<PathBuf>,
    /// For `survey` and `map`: how many counters bound the copies of the rows
    #[arg(long, value_name = "C", default_value_t = MAX_COUNTERS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_COUNTERS)))]
    pub counters: u32,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The columns of a group. There are none if all rows are one.
    pub fn per(&self) -> &[Column] {
        Columns::of(&self.per)
    }
}
