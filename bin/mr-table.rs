//! `mr-table`: its help and its capabilities. The work is in `patterns::table`.

use std::process::ExitCode;

use clap::Parser;
use patterns::table::{convert, declare, functions, print};
use patterns::{Planning, released_probe};

protocol::declare_capabilities! {
    "convert" => [Raw, Stored, Direct],
}

/// Look at a table before a job, and print a job's result.
#[derive(Parser)]
#[command(name = "mr-table", version, after_help = HELP)]
enum Cli {
    /// Find an input's format and columns, as flags for mappers
    Probe(Box<Planning<released_probe::Flags>>),
    /// Describe a result whose columns are always the same
    Declare(declare::Flags),
    #[command(flatten)]
    Convert(convert::Role),
    /// Print the parts of an output folder as one table
    Print(print::Flags),
    /// List the functions of --derive and --where
    Functions(functions::Flags),
}

const HELP: &str = "\
In a pipe:
  mr-table probe sales.csv | grep ^flags=
  mr-table print totals --to csv | head

After a job on Hadoop:
  hadoop fs -get counts && mr-table print --merge counts";

fn main() -> ExitCode {
    match &protocol::arguments::parse::<Cli>() {
        Cli::Probe(planning) => planning.run(released_probe::plan),
        Cli::Declare(flags) => declare::run(flags),
        Cli::Convert(role) => convert::run(role),
        Cli::Print(flags) => protocol::run_without_input(|output| print::run(flags, output)),
        Cli::Functions(flags) => {
            protocol::run_without_input(|output| functions::run(flags, output))
        }
    }
}
