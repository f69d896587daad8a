use std::process::ExitCode;

use clap::Parser;
use patterns::{Planning, filter};

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Direct],
}

/// Keep some rows and some columns.
#[derive(Parser)]
#[command(name = "mr-filter", version, after_help = HELP)]
enum Cli {
    /// Write the rows that match, in their order
    Map(filter::Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<filter::Flags>),
}

const HELP: &str = "\
In a pipe:
  cat access.log | mr-filter map --format access-log --where 'status >= 500' --select ip,path

On Hadoop:
  hadoop jar hadoop-streaming.jar -D stream.map.output=keyonlytext -files mr-filter \\
    -input in.tsv -output large -mapper 'mr-filter map --where 2>100' -reducer NONE";

fn main() -> ExitCode {
    match &protocol::arguments::parse::<Cli>() {
        Cli::Map(flags) => protocol::run(|input, output| filter::map(flags, input, output)),
        Cli::Plan(planning) => planning.run(filter::plan::plan),
    }
}
