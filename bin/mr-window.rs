//! `mr-window`: its help and its capabilities. The work is in `patterns::window`.

use std::process::ExitCode;

use clap::Parser;
use patterns::window;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "sample" => [Raw, Framed, Stored],
    "reduce" => [Direct, Printing, Runs],
}

/// Add ranks, running sums, neighbours and sessions to the rows of each group.
#[derive(Parser)]
#[command(name = "mr-window", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: window::Role,
}

const HELP: &str = "\
With more than one reducer, the mapper needs --cuts or --unordered. Give every role the same flags.

In a pipe:
  mr-window map --per 1 --by 2 --add cumsum:3 < in.tsv | LC_ALL=C sort \\
    | mr-window reduce --per 1 --by 2 --add cumsum:3

On Hadoop:
  hadoop jar hadoop-streaming.jar -D stream.map.output=keyonlytext \\
    -D stream.reduce.input=keyonlytext -D stream.reduce.output=keyonlytext \\
    -D mapreduce.partition.keypartitioner.options=-k1,1 -files mr-window \\
    -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \\
    -input in.tsv -output ranked -numReduceTasks 8 \\
    -mapper 'mr-window map --per 1 --by 2 --add rank --unordered' \\
    -reducer 'mr-window reduce --per 1 --by 2 --add rank'";

fn main() -> ExitCode {
    window::run(&protocol::arguments::parse::<Cli>().role)
}
