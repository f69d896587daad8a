//! `mr-frequent`: its help and its capabilities. The work is in `patterns::frequent`.

use std::process::ExitCode;

use clap::Parser;
use patterns::frequent;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "count" => [Raw, Framed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Printing, Runs],
    "best" => [Direct, Printing, Runs],
    "finish" => [Direct, Printing],
}

/// Find the most frequent keys.
#[derive(Parser)]
#[command(name = "mr-frequent", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: frequent::Role,
}

const HELP: &str = "\
In a pipe, exactly and then as estimates in fixed memory:
  mr-frequent scan --key 1 -k 10 < in.tsv
  mr-frequent map --key 1 < in.tsv | LC_ALL=C sort | mr-frequent reduce --key 1 -k 10

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-frequent -input in.tsv -output top -numReduceTasks 1 \\
    -mapper 'mr-frequent map --key 1' -reducer 'mr-frequent reduce --key 1 -k 10'";

fn main() -> ExitCode {
    frequent::run(&protocol::arguments::parse::<Cli>().role)
}
