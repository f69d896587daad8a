//! `mr-pagerank`: its help and its capabilities. The work is in `patterns::pagerank`.

use std::process::ExitCode;

use clap::Parser;
use patterns::pagerank;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "edges" => [Raw, Framed, Stored, Runs],
    "pack" => [Raw, Packed, Runs],
    "send" => [Raw, Packed, Runs],
    "order" => [Raw, Packed, Runs],
    _ => [Direct, Runs],
}

/// Rank the nodes of a graph.
#[derive(Parser)]
#[command(name = "mr-pagerank", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: pagerank::Role,
}

const HELP: &str = "\
The role `reduce` holds the whole graph, within TABMILL_TASK_MEMORY.
The other roles are for a larger graph, and `tabmill show pagerank` has their jobs.

In a pipe:
  mr-pagerank map < edges.tsv | LC_ALL=C sort | mr-pagerank reduce

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-pagerank -input edges.tsv -output pagerank \\
    -numReduceTasks 1 -mapper 'mr-pagerank map' -reducer 'mr-pagerank reduce'";

fn main() -> ExitCode {
    pagerank::run(&protocol::arguments::parse::<Cli>().role)
}
