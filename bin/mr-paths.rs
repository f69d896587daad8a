//! `mr-paths`: its help and its capabilities. The work is in `patterns::paths`.

use std::process::ExitCode;

use clap::Parser;
use patterns::paths;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "edges" => [Raw, Framed, Stored, Runs],
    "distances" => [Raw, Packed, Runs],
    _ => [Direct, Runs],
}

/// Find the distance from one node of a graph to each other.
#[derive(Parser)]
#[command(name = "mr-paths", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: paths::Role,
}

const HELP: &str = "\
The role `reduce` holds the whole graph, within TABMILL_TASK_MEMORY.
The other roles are for a larger graph, and `tabmill show paths` has their jobs.

In a pipe:
  mr-paths map --from a < edges.tsv | LC_ALL=C sort | mr-paths reduce --from a

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-paths -input edges.tsv -output paths \\
    -numReduceTasks 1 -mapper 'mr-paths map --from a' -reducer 'mr-paths reduce --from a'";

fn main() -> ExitCode {
    paths::run(&protocol::arguments::parse::<Cli>().role)
}
