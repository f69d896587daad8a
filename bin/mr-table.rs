//! `mr-table`: its help and its capabilities. The work is in `patterns::table`.

use std::process::ExitCode;

use clap::Parser;
use patterns::table::{functions, print};
use patterns::{Planning, released_probe};

// No role runs as a task. The note still marks this as a program to ship to a cluster.
protocol::declare_capabilities! {}

/// Look at a table before a job, and print a job's result.
#[derive(Parser)]
#[command(name = "mr-table", version, after_help = HELP)]
enum Cli {
    /// Find an input's format and columns, as flags for mappers
    Probe(Box<Planning<released_probe::Flags>>),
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
        Cli::Print(flags) => protocol::run_without_input(|output| print::run(flags, output)),
        Cli::Functions(flags) => {
            protocol::run_without_input(|output| functions::run(flags, output))
        }
    }
}
