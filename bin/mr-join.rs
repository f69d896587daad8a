//! `mr-join`: its help and its capabilities. The work is in `patterns::join`.

use std::process::ExitCode;

use clap::Parser;
use patterns::join;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "reduce" => [Direct, Unordered, Printing, Runs],
    "small" => [Raw, Framed, Stored, Direct],
    "replicated" => [Raw, Framed, Stored, Direct, Unordered, Printing],
    "keys" => [Raw, Framed, Stored],
    "count" => [Raw, Framed, Stored],
    "bloom" => [Raw, Framed, Stored],
}

/// Join two tables: the left row, then the right row.
#[derive(Parser)]
#[command(name = "mr-join", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: join::Role,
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
    join::run(&protocol::arguments::parse::<Cli>().role)
}
