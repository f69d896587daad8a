use std::process::ExitCode;

use clap::Parser;
use patterns::print;

/// Work on a job's result as a table.
#[derive(Parser)]
#[command(name = "mr-table", version, after_help = HELP)]
enum Cli {
    /// Print the parts of an output folder as one table
    Print(print::Flags),
}

const HELP: &str = "\
In a pipe:
  mr-table print --merge counts | head

After a job on Hadoop:
  hadoop fs -get counts && mr-table print --merge counts";

fn main() -> ExitCode {
    let Cli::Print(flags) = Cli::parse();
    protocol::run_without_input(|output| print::run(&flags, output))
}
