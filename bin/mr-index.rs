//! `mr-index`: its help and its capabilities. The work is in `patterns::index`.

use std::process::ExitCode;

use clap::Parser;
use patterns::index;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "combine" => [Direct],
    "reduce" => [Direct, Divisible, Printing, Runs],
}

/// List the files that hold each word.
#[derive(Parser)]
#[command(name = "mr-index", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: index::Role,
}

const HELP: &str = "\
The mapper holds a table of words within TABMILL_TASK_MEMORY; the other roles hold one file's name.

In a pipe:
  for f in *.txt; do mr-index map --name $f < $f; done | LC_ALL=C sort | mr-index reduce

On Hadoop:
  hadoop jar hadoop-streaming.jar -D stream.map.output=keyonlytext \\
    -D stream.reduce.input=keyonlytext -D stream.reduce.output=keyonlytext \\
    -D mapreduce.partition.keypartitioner.options=-k1,1 -files mr-index \\
    -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -input books -output index \\
    -mapper 'mr-index map' -combiner 'mr-index combine' -reducer 'mr-index reduce'";

fn main() -> ExitCode {
    index::run(&protocol::arguments::parse::<Cli>().role)
}
