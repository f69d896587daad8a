//! `mr-partition`: its help and its capabilities. The work is in `patterns::sort::partition`.

use std::process::ExitCode;

use clap::Parser;
use patterns::sort::partition;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "sample" => [Raw, Framed, Stored],
    "cuts" => [Direct],
    "range" => [Raw, Stored],
    "hash" => [Raw, Stored],
}

/// Deal rows out to buckets, by range or by hash.
#[derive(Parser)]
#[command(name = "mr-partition", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: partition::Role,
}

const HELP: &str = "\
A label starts with its bucket's number. Labels sort in that order, and KeyFieldBasedPartitioner
with -k1,1 sends each to the reducer of that number.

In a pipe:
  mr-partition sample --by 2:num < in.tsv | LC_ALL=C sort | mr-partition cuts --buckets 4 > cuts
  mr-partition range --by 2:num --cuts cuts --into buckets < in.tsv

On Hadoop:
  hadoop jar hadoop-streaming.jar -D stream.map.output=keyonlytext \\
    -D stream.reduce.input=keyonlytext -D stream.reduce.output=keyonlytext \\
    -D mapreduce.partition.keypartitioner.options=-k1,1 -files mr-partition \\
    -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \\
    -input in.tsv -output buckets -numReduceTasks 4 \\
    -mapper 'mr-partition range --by 2 --range 1..10000' -reducer 'cut -f 2-'";

fn main() -> ExitCode {
    partition::run(&protocol::arguments::parse::<Cli>().role)
}
