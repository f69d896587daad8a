use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::{Args as _, FromArgMatches, value_parser};
use local::{LocalEngine, Settings, TaskOrder};
use pipeline::{Call, Options, Pipeline};
use protocol::text::parse_size;
use report::PlainLog;

use crate::exit::{Outcome, wrong_call};
use crate::resources::Resources;

/// Run a built-in pipeline or a YAML file
///
/// A pipeline's parameters are flags too: `tabmill run PIPELINE --help` lists them.
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill run <PIPELINE> [INPUT]... [FLAGS]",
    arg_required_else_help = true
)]
pub struct Args {
    #[command(flatten)]
    _flags: Flags,
    #[command(subcommand)]
    call: Option<PipelineAndRest>,
}

#[derive(clap::Subcommand)]
enum PipelineAndRest {
    #[command(external_subcommand)]
    Words(Vec<OsString>),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Flags of every run")]
struct Flags {
    /// Write a folder of parts instead of printing the rows
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace an earlier result in that folder, once the new one is whole
    #[arg(long)]
    overwrite: bool,
    /// Reducers for jobs that pin none [default: up to one per core, by the input's size]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    reducers: Option<u32>,
    /// Input per mapper, such as 64M [default: an even share per core]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    split_size: Option<usize>,
    #[command(flatten)]
    resources: Resources,
    /// Print nothing on stderr but errors
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(args: Args) -> Outcome {
    let Some(PipelineAndRest::Words(words)) = args.call else {
        return Err(wrong_call(anyhow!(
            "name a pipeline to run; `tabmill list` shows the built-in ones"
        )));
    };
    let name = words[0].to_string_lossy();
    let pipeline = Pipeline::load(&name).map_err(wrong_call)?;

    // Now that the pipeline's flags are known, read all the words but its name again.
    let mut all: Vec<_> = std::env::args_os().skip("tabmill run".split(' ').count()).collect();
    all.remove(all.len() - words.len());
    let command = clap::Command::new(format!("tabmill run {name}")).no_binary_name(true);
    let matches = Flags::augment_args(command.args(pipeline.flags()))
        .about(pipeline.about.clone())
        .get_matches_from(all);
    let Flags { output, overwrite, reducers, split_size, resources, quiet } =
        Flags::from_arg_matches(&matches)?;

    job::cleanup::on_signals()?;
    let tools = std::env::current_exe()?.parent().map(Path::to_owned);
    let scratch = resources.scratch().map_err(wrong_call)?;
    let options = Options { output, overwrite, reducers, split_size, tools: tools.clone() };
    let settings = Settings { tools, task_order: TaskOrder::AsInput, ..resources.settings() };
    let engine = LocalEngine::new(scratch.path(), settings);
    let call = Call::new(&pipeline, &matches, options, &engine).map_err(wrong_call)?;
    let log = if quiet { PlainLog::Quiet } else { PlainLog::Brief };
    resources.warn(&log);
    Ok(call.run(&engine, scratch.path(), &log)?)
}
