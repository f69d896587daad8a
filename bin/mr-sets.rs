//! `mr-sets`: its help and its capabilities. The work is in `patterns::sets`.

use std::process::ExitCode;

use clap::Parser;
use patterns::sets;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "reduce" => [Direct, Divisible, Printing, Runs],
}

/// List the rows or keys of one table that another has, or lacks.
#[derive(Parser)]
#[command(name = "mr-sets", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: sets::Role,
}

const HELP: &str = "\
The mapper holds a set of keys for each side, both within TABMILL_TASK_MEMORY; the reducer holds
one key.

In a pipe:
  for side in left right; do mr-sets map --side $side --key 2=1 < $side.tsv; done |
    LC_ALL=C sort | mr-sets reduce except --key 2=1

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-sets \\
    -input orders.tsv -input customers.tsv -output unknown \\
    -mapper 'mr-sets map --left-file orders.tsv --key 2=1' \\
    -reducer 'mr-sets reduce except --key 2=1'";

fn main() -> ExitCode {
    sets::run(&protocol::arguments::parse::<Cli>().role)
}
