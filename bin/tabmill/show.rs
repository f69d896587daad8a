//! `tabmill show`: prints a pipeline's YAML.

use crate::exit::{self, Outcome, wrong_call};

/// Print a pipeline's YAML, to read or to start your own from
#[derive(clap::Args)]
pub struct Args {
    /// A name from `tabmill list`, or a YAML file
    pipeline: String,
}

pub fn run(args: &Args) -> Outcome {
    exit::print(&pipeline::yaml_of(&args.pipeline).map_err(wrong_call)?)
}
