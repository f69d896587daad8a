//! `mr-sample`: its help and its capabilities. The work is in `patterns::sample`.

use std::process::ExitCode;

use clap::Parser;
use patterns::sample;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "survey" => [Raw, Framed, Stored, Runs],
    "total" => [Direct, Runs],
    "draw" => [Direct, Runs],
    "reduce" => [Direct, Divisible, Printing],
}

/// Draw N rows, each as likely as any other.
#[derive(Parser)]
#[command(name = "mr-sample", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: sample::Role,
}

const HELP: &str = "\
Each role stays within TABMILL_TASK_MEMORY. Give every role the same flags.

In a pipe:
  mr-sample map -n 10 < in.tsv | LC_ALL=C sort | mr-sample draw -n 10 \\
    | LC_ALL=C sort | mr-sample reduce -n 10

On Hadoop, it takes two jobs or three:
  tabmill explain sample in.tsv -n 10 --as hadoop";

fn main() -> ExitCode {
    sample::run(&protocol::arguments::parse::<Cli>().role)
}
