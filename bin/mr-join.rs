use std::process::ExitCode;

use clap::Parser;
use patterns::join::{Flags, plan, repartition, replicated, summary};

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed],
    "reduce" => [Direct, Unordered],
    "small" => [Raw, Framed, Direct],
    "replicated" => [Raw, Framed, Direct, Unordered],
    "keys" => [Raw, Framed],
    "count" => [Raw, Framed],
    "bloom" => [Raw, Framed],
}

/// Join two tables: the left row, then the right row.
#[derive(Parser)]
#[command(name = "mr-join", version, after_help = HELP)]
enum Cli {
    /// Tag each row with its key and its side
    Map(repartition::map::Flags),
    /// Join sorted tagged rows
    Reduce(Flags),
    /// Write the small side for `replicated` to hold
    Small(Flags),
    /// Join the other side with that, in a mapper alone
    Replicated(replicated::Flags),
    /// Write the small side's keys, for `map --keys`
    Keys(Flags),
    /// Sketch the number of those keys, for `mr-bloom total`
    Count(Flags),
    /// Write a filter of them, for `mr-bloom or` and then `map --bloom`
    Bloom(summary::BloomFlags),
    /// For a pipeline's `let`: probe both sides and pick a strategy
    Plan(plan::Flags),
}

const HELP: &str = "\
In a pipe:
  for side in left right; do mr-join map --side $side --on 2=1 < $side.tsv; done |
    LC_ALL=C sort | mr-join reduce --on 2=1
  mr-join small --on 2=1 < right.tsv > held && mr-join replicated held --on 2=1 < left.tsv

On Hadoop:
  hadoop jar hadoop-streaming.jar -D stream.map.output=keyonlytext \\
    -D stream.reduce.input=keyonlytext -D stream.reduce.output=keyonlytext \\
    -D mapreduce.partition.keypartitioner.options=-k1,1 -files mr-join \\
    -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \\
    -input orders.tsv -input customers.tsv -output joined \\
    -mapper 'mr-join map --left-file orders.tsv --on 2=1' -reducer 'mr-join reduce --on 2=1'";

fn main() -> ExitCode {
    match &protocol::arguments::parse::<Cli>() {
        Cli::Map(flags) => {
            protocol::run(|input, output| repartition::map::run(flags, input, output))
        }
        Cli::Reduce(flags) => {
            protocol::run(|input, output| repartition::reduce::run(flags, input, output))
        }
        Cli::Small(flags) => protocol::run(|input, output| summary::rows(flags, input, output)),
        Cli::Replicated(flags) => {
            protocol::run(|input, output| replicated::run(flags, input, output))
        }
        Cli::Keys(flags) => protocol::run(|input, output| summary::keys(flags, input, output)),
        Cli::Count(flags) => protocol::run(|input, output| summary::count(flags, input, output)),
        Cli::Bloom(flags) => protocol::run(|input, output| summary::bloom(flags, input, output)),
        Cli::Plan(flags) => match flags.conflict() {
            Some(conflict) => {
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, conflict + "\n").exit()
            }
            None => plan::run(flags),
        },
    }
}
