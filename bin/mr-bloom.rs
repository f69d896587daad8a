use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use patterns::Planning;
use patterns::bloom::{self, Flags, TestFlags};
use protocol::{run, run_without_input};

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed],
    "or" => [Direct],
    "test" => [Raw, Framed],
    "count" => [Raw, Framed],
    "total" => [Direct],
}

/// Build, merge and use Bloom filters. A FILTER is a file or an output folder.
#[derive(Parser)]
#[command(name = "mr-bloom", version, after_help = HELP)]
enum Cli {
    /// Write a filter of the input's keys
    Map(Flags),
    /// Unite filters: those named, or else those on stdin, as combiner or reducer
    Or { filters: Vec<PathBuf> },
    /// Intersect filters
    And {
        #[arg(required = true)]
        filters: Vec<PathBuf>,
    },
    /// Pass the lines whose key may be in a filter
    Test(TestFlags),
    /// Print a filter's size, fill, and estimated keys and error rate
    Info { filter: Option<PathBuf> },
    /// A mapper that sketches the number of distinct keys
    Count(Flags),
    /// Its one reducer, which writes a capacity that holds them
    Total,
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

const HELP: &str = "\
In a pipe:
  mr-bloom map --key 1 --capacity 50000 < in.tsv | LC_ALL=C sort | mr-bloom or > in.bloom
  mr-bloom test in.bloom --key 2 < other.tsv

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-bloom -input in.tsv -output filter \\
    -mapper 'mr-bloom map --key 1 --capacity 50000' -combiner 'mr-bloom or' -reducer 'mr-bloom or'";

fn main() -> ExitCode {
    match &protocol::arguments::parse::<Cli>() {
        Cli::Map(flags) => run(|input, output| bloom::map(flags, input, output)),
        Cli::Or { filters } if filters.is_empty() => run(bloom::unite_input),
        Cli::Or { filters } => {
            run_without_input(|output| bloom::merge(filters, |a, b| a | b, output))
        }
        Cli::And { filters } => {
            run_without_input(|output| bloom::merge(filters, |a, b| a & b, output))
        }
        Cli::Test(flags) => run(|input, output| bloom::test(flags, input, output)),
        Cli::Info { filter } => run_without_input(|output| bloom::info(filter.as_ref(), output)),
        Cli::Count(flags) => run(|input, output| bloom::count(flags, input, output)),
        Cli::Total => run(bloom::total),
        Cli::Plan(planning) => planning.run(bloom::plan::plan),
    }
}
