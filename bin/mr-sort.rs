//! `mr-sort`: its help and its capabilities. The work is in `patterns::sort`.

use std::process::ExitCode;

use clap::Parser;
use patterns::sort;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "reduce" => [Direct, Printing, Divisible, Runs],
}

/// Sort rows, so that the parts in name order are one sorted sequence.
#[derive(Parser)]
#[command(name = "mr-sort", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: sort::Role,
}

const HELP: &str = "\
With more than one reducer, the mapper needs --range, or --cuts from mr-partition.

In a pipe:
  mr-sort map --by 2:num < in.tsv | LC_ALL=C sort | mr-sort reduce

On Hadoop:
  hadoop jar hadoop-streaming.jar -D stream.map.output=keyonlytext \\
    -D stream.reduce.input=keyonlytext -D stream.reduce.output=keyonlytext \\
    -D mapreduce.partition.keypartitioner.options=-k1,1 -files mr-sort \\
    -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \\
    -input in.tsv -output sorted -numReduceTasks 8 \\
    -mapper 'mr-sort map --range 1..10000' -reducer 'mr-sort reduce'";

fn main() -> ExitCode {
    sort::run(&protocol::arguments::parse::<Cli>().role)
}
