//! `mr-filter`: its help and its capabilities. The work is in `patterns::filter`.

use std::process::ExitCode;

use clap::Parser;
use patterns::filter;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Direct, Printing],
    "first" => [Raw, Framed, Stored, Runs],
    "cut" => [Direct, Printing, Runs],
}

/// Keep some rows and some columns.
#[derive(Parser)]
#[command(name = "mr-filter", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: filter::Role,
}

const HELP: &str = "\
In a pipe:
  cat access.log | mr-filter map --format access-log --where 'status >= 500' --select ip,path

On Hadoop:
  hadoop jar hadoop-streaming.jar -D stream.map.output=keyonlytext -files mr-filter \\
    -input in.tsv -output large -mapper 'mr-filter map --where 2>100' -reducer NONE";

fn main() -> ExitCode {
    filter::run(&protocol::arguments::parse::<Cli>().role)
}
