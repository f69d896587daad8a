//! The flags of `mr-describe`, which all of its roles take.

use expr::RecordFlags;
use record::{FROM_A_PLAN, Names};

/// A column with fewer different values than this gets their exact number, unless the table is wide.
pub const MAX_HASHES: u32 = 1 << 14;

#[derive(clap::Args)]
pub struct Flags {
    /// The keys of JSON or logfmt that come first, in their order. Any others follow by name
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true, help_heading = FROM_A_PLAN)]
    pub first_keys: Option<Names>,
    /// How many hashes of each column are kept, to estimate its different values
    #[arg(long, value_name = "K", default_value_t = MAX_HASHES, help_heading = FROM_A_PLAN)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_HASHES)))]
    pub hashes: u32,
    #[command(flatten)]
    pub reading: RecordFlags,
}
