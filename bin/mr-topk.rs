//! `mr-topk`: its help and its capabilities. The work is in `patterns::topk`.

use std::process::ExitCode;

use clap::Parser;
use patterns::topk;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Printing, Runs],
}

/// Keep the K rows with the largest value in a column, best first.
#[derive(Parser)]
#[command(name = "mr-topk", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: topk::Role,
}

const HELP: &str = "\
Ties go to the row whose bytes sort first. Rows whose column is empty are skipped.
The mapper holds up to K rows within TABMILL_TASK_MEMORY; the other roles hold one.

In a pipe:
  mr-topk map --by 2 -k 10 < counts.tsv | LC_ALL=C sort | mr-topk reduce --by 2 -k 10

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-topk -input counts -output top \\
    -mapper 'mr-topk map --by 2 -k 10' -reducer 'mr-topk reduce --by 2 -k 10' \\
    -numReduceTasks 1";

fn main() -> ExitCode {
    topk::run(&protocol::arguments::parse::<Cli>().role)
}
