use std::process::ExitCode;

use clap::Parser;
use patterns::sort::{Buckets, Flags, partition, sample};

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "sample" => [Raw, Framed],
    "cuts" => [Direct],
    "range" => [Raw],
    "hash" => [Raw],
}

/// Deal rows out to buckets, by range or by hash.
#[derive(Parser)]
#[command(name = "mr-partition", version, after_help = HELP)]
enum Cli {
    /// Take a sample of the rows, as a mapper
    Sample(Flags),
    /// Turn sorted samples into the cuts between buckets, as the one reducer
    Cuts(Buckets),
    /// Label each row with the bucket of its range
    Range(partition::RangeFlags),
    /// Label each row with the reducer that Hadoop's default partitioner gives it
    Hash(partition::HashFlags),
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
    let cli = protocol::arguments::parse::<Cli>();
    protocol::run(|input, output| match &cli {
        Cli::Sample(flags) => sample::sample(flags, input, output),
        Cli::Cuts(buckets) => sample::cuts(buckets, input, output),
        Cli::Range(flags) => partition::range(flags, input, output),
        Cli::Hash(flags) => partition::hash(flags, input, output),
    })
}
