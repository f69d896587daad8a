//! `mr-tfidf`: its help and its capabilities. The work is in `patterns::tfidf`.

use std::process::ExitCode;

use clap::Parser;
use patterns::tfidf;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

protocol::declare_capabilities! {
    "map" => [Raw, Framed, Stored, Runs],
    "spread" => [Direct, Runs],
    "reduce" => [Direct, Divisible, Printing],
}

/// Score each word of each document by tf-idf.
#[derive(Parser)]
#[command(name = "mr-tfidf", version, after_help = HELP)]
struct Cli {
    #[command(subcommand)]
    role: tfidf::Role,
}

const HELP: &str = "\
The mapper holds a table of words within TABMILL_TASK_MEMORY. `spread` holds the documents of one
word, and `reduce` the words of one document; past that memory, both use temporary files.

In a pipe, where `spread` reports the number of documents on stderr:
  for f in a.txt b.txt; do mr-tfidf map --name $f < $f; done | LC_ALL=C sort \\
    | mr-tfidf spread | LC_ALL=C sort | mr-tfidf reduce --document-count 2 -k 10

On Hadoop there are two jobs, which sort whole lines. This prints their `hadoop jar` lines:
  tabmill explain tfidf books -k 10 --as hadoop";

fn main() -> ExitCode {
    tfidf::run(&protocol::arguments::parse::<Cli>().role)
}
