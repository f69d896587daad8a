//! `mr-bloom`: its help and its capabilities. The work is in `patterns::bloom`.

use std::process::ExitCode;

use clap::Parser;
use patterns::bloom;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored],
    "or" => [Direct],
    "test" => [Raw, Framed, Stored],
    "count" => [Raw, Framed, Stored],
    "total" => [Direct],
}

/// Build, merge and use Bloom filters. A FILTER is a file or an output folder.
#[derive(Parser)]
#[command(name = "mr-bloom", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: bloom::Role,
}

const HELP: &str = "\
In a pipe:
  mr-bloom map --key 1 --capacity 50000 < in.tsv | LC_ALL=C sort | mr-bloom or > in.bloom
  mr-bloom test in.bloom --key 2 < other.tsv

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-bloom -input in.tsv -output filter \\
    -mapper 'mr-bloom map --key 1 --capacity 50000' -combiner 'mr-bloom or' -reducer 'mr-bloom or'";

fn main() -> ExitCode {
    bloom::run(&protocol::arguments::parse::<Cli>().role)
}
