//! `mr-quantile`: its help and its capabilities. The work is in `patterns::quantile`.

use std::process::ExitCode;

use clap::Parser;
use patterns::quantile;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Printing, Runs],
}

/// Find the median, quantiles or the K-th value, without a sort.
#[derive(Parser)]
#[command(name = "mr-quantile", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: quantile::Role,
}

const HELP: &str = "\
One round settles a small or unordered input, or a --tolerance of 0.001. Otherwise the reducer writes
where to look next and says so, in a job by the counter rounds-to-come. `tabmill run` does the rounds.

In a pipe:
  mr-quantile map --by 2 --at 0.9 < in.tsv | LC_ALL=C sort | mr-quantile reduce --by 2 --at 0.9

On Hadoop:
  hadoop jar hadoop-streaming.jar -files mr-quantile -input in.tsv -output p90 -numReduceTasks 1 \\
    -mapper 'mr-quantile map --at 0.9' -reducer 'mr-quantile reduce --at 0.9 --tolerance 0.001'";

fn main() -> ExitCode {
    quantile::run(&protocol::arguments::parse::<Cli>().role)
}
