//! The flags of `mr-describe`, which all of its roles take.

use expr::RecordFlags;
use record::{FROM_A_PLAN, Names};

#[derive(clap::Args)]
pub struct Flags {
    /// The keys of JSON or logfmt that come first, in their order. Any others follow by name
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true, help_heading = FROM_A_PLAN)]
    pub first_keys: Option<Names>,
    #[command(flatten)]
    pub reading: RecordFlags,
}
