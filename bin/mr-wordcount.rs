//! `mr-wordcount`: its help and its capabilities. The work is in `patterns::wordcount`.

use std::process::ExitCode;

use clap::Parser;
use patterns::wordcount;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Packed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Divisible, Printing, Runs],
}

/// Count the words of a text, or its runs of words.
#[derive(Parser)]
#[command(name = "mr-wordcount", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: wordcount::Role,
}

const HELP: &str = "\
The mapper holds a table of words within TABMILL_TASK_MEMORY; the other roles hold one word.

In a pipe:
  mr-wordcount map < book.txt | LC_ALL=C sort | mr-wordcount reduce

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-wordcount -input books -output counts \\
    -mapper 'mr-wordcount map' -combiner 'mr-wordcount combine' \\
    -reducer 'mr-wordcount reduce'";

fn main() -> ExitCode {
    wordcount::run(&protocol::arguments::parse::<Cli>().role)
}
