//! `mr-components`: its help and its capabilities. The work is in `patterns::components`.

use std::process::ExitCode;

use clap::Parser;
use patterns::components;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "forest" => [Raw, Framed, Stored, Direct],
    "mirror" => [Raw, Packed, Runs],
    "pack" => [Raw, Packed, Runs],
    "label" => [Raw, Packed, Runs],
    _ => [Direct, Runs],
}

/// Find the connected components of a graph.
#[derive(Parser)]
#[command(name = "mr-components", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: components::Role,
}

const HELP: &str = "\
The role `reduce` holds all nodes, within TABMILL_TASK_MEMORY.
The other roles are for a larger graph, and `tabmill show components` has their jobs.

In a pipe:
  mr-components map < edges.tsv | LC_ALL=C sort | mr-components reduce

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-components -input edges.tsv -output components \\
    -numReduceTasks 1 -mapper 'mr-components map' -reducer 'mr-components reduce'";

fn main() -> ExitCode {
    components::run(&protocol::arguments::parse::<Cli>().role)
}
