use job::{Engine, paths};
use pipeline::{Call, ClusterScript, Options};

use crate::call::{self, PipelineAndRest};
use crate::exit::{self, Outcome, wrong_call};

/// Print the jobs that `run` would run with the same arguments
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill explain <PIPELINE> [INPUT]... [--as FORM] [FLAGS]",
    arg_required_else_help = true
)]
pub struct Args {
    #[command(flatten)]
    _flags: Flags,
    #[command(subcommand)]
    call: Option<PipelineAndRest>,
}

#[derive(clap::Args)]
#[group(id = "explain")]
struct Flags {
    /// What to print
    #[arg(long = "as", value_name = "FORM", value_enum, default_value_t)]
    form: Form,
    #[command(flatten)]
    run: call::Flags,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Form {
    /// A shell script of `hadoop jar` commands
    #[default]
    Hadoop,
    /// A shell script of Unix pipes
    Pipe,
    /// A Mermaid graph
    Mermaid,
}

pub fn run(args: Args) -> Outcome {
    let (pipeline, matches, Flags { form, run: flags }) = call::parse(args.call)?;
    let _guardian = host::cleanup::on_signals()?;
    let scratch = flags.resources.scratch().map_err(wrong_call)?;
    // Hadoop is needed only to look at a URI.
    let has_uri = std::env::args_os().any(|word| paths::remote(word.as_ref()).is_some());
    let cluster =
        has_uri.then(|| flags.hadoop_engine(scratch.path())).transpose().map_err(wrong_call)?;
    let storage = cluster.as_ref().and_then(Engine::storage);
    let options = Options { task_memory: flags.resources.settings().memory, ..flags.options()? };
    let script = ClusterScript {
        tools: options.tools.clone(),
        memory: flags.resources.settings().memory,
        temporary_root: flags.resources.remote_tmp().map(str::to_owned),
    };
    let call =
        Call::new(&pipeline, &matches, options, storage, scratch.path()).map_err(wrong_call)?;
    let log = flags.reporter(&pipeline).map_err(wrong_call)?;
    exit::print(&match form {
        Form::Hadoop => call.as_hadoop_script(&script, hadoop::defaults, &log)?,
        Form::Pipe => call.as_pipe_script(&log)?,
        Form::Mermaid => call.as_mermaid(&log)?,
    })
}
