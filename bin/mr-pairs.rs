//! `mr-pairs`: its help and its capabilities. The work is in `patterns::pairs`.

use std::process::ExitCode;

use clap::Parser;
use patterns::pairs;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "pair" => [Direct, Runs],
    "reduce" => [Direct, Divisible, Printing],
}

/// Count the baskets that hold each pair of items.
#[derive(Parser)]
#[command(name = "mr-pairs", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: pairs::Role,
}

const HELP: &str = "\
`map` and `pair` hold tables within TABMILL_TASK_MEMORY, and a large basket goes to a temporary
file; `reduce` holds one pair.

In a pipe:
  mr-pairs map --basket 1 --item 2 < in.tsv | LC_ALL=C sort \\
    | mr-pairs pair --basket 1 --item 2 | LC_ALL=C sort | mr-pairs reduce --basket 1 --item 2

On Hadoop there are two jobs, which sort whole lines. This prints their `hadoop jar` lines:
  tabmill explain pairs in.tsv --basket 1 --item 2 --as hadoop";

fn main() -> ExitCode {
    pairs::run(&protocol::arguments::parse::<Cli>().role)
}
