//! `mr-describe`: its help and its capabilities. The work is in `patterns::describe`.

use std::process::ExitCode;

use clap::Parser;
use patterns::describe;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Runs],
}

/// Sum up each column of a table: its type, counts, extremes and mean.
#[derive(Parser)]
#[command(name = "mr-describe", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: describe::Role,
}

const HELP: &str = "\
The mapper holds a summary of each column within TABMILL_TASK_MEMORY; the other roles hold one.

In a pipe:
  mr-describe map --header < in.tsv | LC_ALL=C sort | mr-describe reduce

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-describe -input in.tsv -output columns \\
    -mapper 'mr-describe map' -reducer 'mr-describe reduce' -numReduceTasks 1";

fn main() -> ExitCode {
    describe::run(&protocol::arguments::parse::<Cli>().role)
}
