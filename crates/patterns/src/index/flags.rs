//! The flags of `mr-index`, which all of its roles take.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::shared::words::Tokens;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    pub words: Tokens,
    /// Follow each file with a colon and the number of occurrences in it
    #[arg(long)]
    pub counts: bool,
    /// What to call the input [default: the job's input file]
    #[arg(long, allow_hyphen_values = true)]
    pub name: Option<OsString>,
    /// A pipeline's table of what to call each input file
    #[arg(long, value_name = "FILE", conflicts_with = "name")]
    pub names: Option<PathBuf>,
}
