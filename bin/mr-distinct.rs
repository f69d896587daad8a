//! `mr-distinct`: its help and its capabilities. The work is in `patterns::distinct`.

use std::process::ExitCode;

use clap::Parser;
use patterns::distinct;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Divisible, Printing, Runs],
}

/// List each row, key or word once.
#[derive(Parser)]
#[command(name = "mr-distinct", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: distinct::Role,
}

const HELP: &str = "\
The mapper holds a set of keys within TABMILL_TASK_MEMORY; the other roles hold one key.

In a pipe:
  mr-distinct map --key 2 < in.tsv | LC_ALL=C sort | mr-distinct reduce --key 2

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-distinct -input in.tsv -output keys \\
    -mapper 'mr-distinct map --key 2' -combiner 'mr-distinct combine' \\
    -reducer 'mr-distinct reduce --key 2'";

fn main() -> ExitCode {
    distinct::run(&protocol::arguments::parse::<Cli>().role)
}
