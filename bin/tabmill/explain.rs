//! `tabmill explain`: prints the jobs of a call as a script, a graph or a pipeline file.

use job::{Engine, paths};
use pipeline::{Call, Options};

use crate::call::{self, PipelineAndRest};
use crate::exit::{self, Outcome, wrong_call};

/// Print the jobs that `run` would run with the same arguments
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill explain <PIPELINE> [INPUT]... [--as FORM] [FLAGS]",
    arg_required_else_help = true
)]
pub struct Args {
    // These are here for the help. `call::parse` reads them, together with the pipeline's own.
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
    /// A pipeline file, with a `run` step for each pipeline
    Yaml,
}

pub fn run(args: Args) -> Outcome {
    let (chain, Flags { form, run: flags }) = call::parse(args.call)?;
    let title = chain.title();
    // This can fail only for its own form, and inlining uses the chain up.
    let yaml = chain.as_yaml();
    let program = chain.inline(flags.delivery()).map_err(wrong_call)?;
    let _guardian = host::cleanup::on_signals()?;
    let scratch = flags.resources.scratch().map_err(wrong_call)?;

    // Hadoop is needed only to look at a URI.
    let mut cluster = None;
    if std::env::args_os().any(|word| paths::remote(word.as_ref()).is_some()) {
        cluster = Some(flags.hadoop_engine(scratch.path()).map_err(wrong_call)?);
    }
    let storage = cluster.as_ref().and_then(Engine::storage);

    // A script shares no budget among its tasks, so --memory is for each of them.
    let options = Options { task_memory: flags.resources.settings().memory, ..flags.options()? };
    let threads = flags.resources.settings().staging_threads();
    let call =
        Call::new(&program, options, storage, scratch.path(), threads).map_err(wrong_call)?;
    let reporter = flags.reporter(&title).map_err(wrong_call)?;
    let temporary_root = flags.resources.remote_tmp();
    let text = match form {
        Form::Hadoop => call.as_hadoop_script(temporary_root, hadoop::defaults, &reporter)?,
        Form::Pipe => call.as_pipe_script(&reporter)?,
        Form::Mermaid => call.as_mermaid(&reporter)?,
        Form::Yaml => {
            call.verify(&reporter)?;
            yaml.map_err(wrong_call)?
        }
    };
    exit::print(&text)
}
