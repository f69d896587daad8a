//! `tabmill functions`: lists the functions of expressions.
//!
//! The orchestrator knows no record and no expression, so the tool beside it prints the list.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Error};

use crate::exit::Outcome;

const TOOL: &str = "mr-table";

/// List the functions of --derive and --where, each with an example
#[derive(clap::Args)]
pub struct Args {
    /// List only the functions that mention this word, such as time or url
    word: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let tool = env::current_exe().context("cannot find this executable")?.with_file_name(TOOL);
    let error = Command::new(&tool).args(["functions", "--"]).args(&args.word).exec();
    let advice = "keep all of Tabmill's executables in one folder";
    Err(Error::new(error).context(format!("cannot run {}; {advice}", tool.display())).into())
}
