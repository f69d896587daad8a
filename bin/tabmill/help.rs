//! The `--help` of a pipeline: what it does, examples, its own flags, and then the shared ones.

use clap::{Arg, Command};
use pipeline::{BUILT_IN, Pipeline};

/// The flag between two steps of a chain.
pub const THEN: &str = "then";

/// The command that reads the words of one pipeline. `of_run` has the flags of every run.
pub fn command(pipeline: &Pipeline, of_run: &Command) -> Command {
    let name = format!("{} {}", of_run.get_name(), pipeline.name);
    let mut command = Command::new(name).no_binary_name(true).args(pipeline.flags());
    if !pipeline.has_param(THEN) {
        // Clap shows and suggests this flag, but never reads it, since it ends a step's words.
        let help = "Give the result to another pipeline, whose flags follow";
        command = command.arg(Arg::new(THEN).long(THEN).value_name("PIPELINE").help(help));
    }
    // Their places in the help were counted within another command.
    let is_free = |flag: &&Arg| flag.get_long().is_none_or(|name| !pipeline.has_param(name));
    let shared =
        of_run.get_arguments().filter(is_free).map(|flag| flag.clone().display_order(None));
    command.args(shared).about(about(pipeline))
}

/// What the pipeline does, and then its examples.
pub fn about(pipeline: &Pipeline) -> String {
    if pipeline.examples.is_empty() {
        return pipeline.about.clone();
    }
    format!("{}\n\nExamples:\n  {}", pipeline.about, pipeline.examples.join("\n  "))
}

/// The start of the help of `tabmill` itself.
pub const ABOUT: &str = "\
Run MapReduce pipelines of Hadoop Streaming jobs, on every core and at any size.

Examples:
  tabmill frequent access.log --format access-log --key path -k 5
  tabmill groupby orders.csv --key customer --agg spent=sum:amount --then topk --by spent
  tabmill run my-pipeline.yaml notes -o out";

/// The end of that help.
pub fn short_forms() -> String {
    let names: Vec<_> = BUILT_IN.iter().map(|&(name, _)| name).collect();
    format!(
        "`tabmill NAME` is short for `tabmill run NAME`, with any of these: {}.",
        names.join(", ")
    )
}
