//! `mr-groupby`: its help and its capabilities. The work is in `patterns::groupby`.

use std::process::ExitCode;

use clap::Parser;
use patterns::groupby;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Divisible, Printing, Runs],
}

/// Aggregate rows by key, with exact sums.
#[derive(Parser)]
#[command(name = "mr-groupby", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: groupby::Role,
}

const HELP: &str = "\
The mapper holds a table of groups within TABMILL_TASK_MEMORY; the other roles hold one group.
Give every role the same flags.

In a pipe:
  mr-groupby map --key 1 --agg count,sum:2 < in.tsv | LC_ALL=C sort \\
    | mr-groupby reduce --key 1 --agg count,sum:2

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-groupby -input in.tsv -output totals \\
    -mapper 'mr-groupby map --key 1 --agg sum:2' -combiner 'mr-groupby combine --key 1 --agg sum:2' \\
    -reducer 'mr-groupby reduce --key 1 --agg sum:2'";

fn main() -> ExitCode {
    groupby::run(&protocol::arguments::parse::<Cli>().role)
}
