//! `tabmill explain`: prints the jobs of a call as a script, a graph or a pipeline file.

use std::ffi::OsString;

use anyhow::Result;
use job::flags::Parsed;
use job::{Engine, paths};
use pipeline::{Call, Chain, Options, Transcript};
use protocol::report::note;

use crate::call::{self, PipelineAndRest};
use crate::exit::{self, Outcome, wrong_call};
use crate::{streaming, words};

/// Print the jobs that `run` would run with the same arguments
///
/// After `streaming` it takes the flags of Hadoop's streaming jar, and prints that job as a
/// pipeline file, or in another form.
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill explain <PIPELINE> [INPUT]... [--as FORM] [FLAGS]\n       \
        tabmill explain streaming <HADOOP FLAGS>... [--as FORM]",
    arg_required_else_help = true
)]
pub struct Args {
    // For a pipeline, `call::parse` reads these again, together with the pipeline's own.
    #[command(flatten)]
    flags: Flags,
    #[command(subcommand)]
    call: Option<PipelineAndRest>,
}

#[derive(clap::Args)]
#[group(id = "explain")]
struct Flags {
    /// What to print [default: hadoop, and for a Streaming job yaml]
    #[arg(long = "as", value_name = "FORM", value_enum)]
    form: Option<Form>,
    #[command(flatten)]
    run: call::Flags,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Form {
    /// A shell script of `hadoop jar` commands
    Hadoop,
    /// A shell script of Unix pipes
    Pipe,
    /// A Mermaid graph
    Mermaid,
    /// A pipeline file, with a `run` step for each pipeline
    Yaml,
}

pub fn run(args: Args) -> Outcome {
    if let Some(PipelineAndRest::Words(words)) = &args.call
        && words[0] == "streaming"
    {
        return of_job(&words[1..], args.flags.form);
    }
    let (chain, Flags { form, run }) = call::parse(args.call)?;
    of_chain(chain, form.unwrap_or(Form::Hadoop), &run)
}

const JOB_HELP: &str = "\
Print a Streaming job as a pipeline file, or in another form.

Usage: tabmill explain streaming <HADOOP FLAGS>... [--as yaml|pipe|hadoop|mermaid]

`tabmill streaming -help` lists Hadoop's flags. -output may be left out.
";

/// The flags of a Streaming job, once `--as` is taken out and `-output` has become `-o`.
#[derive(clap::Parser)]
#[command(name = "tabmill explain streaming", no_binary_name = true)]
struct JobFlags {
    #[command(flatten)]
    flags: Flags,
}

/// A job becomes a pipeline file, and any other form is that of this pipeline. `early_form` is the
/// one that was given before the word `streaming`.
fn of_job(words: &[OsString], early_form: Option<Form>) -> Outcome {
    let mut words: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let mut own_words = words::take_flags(&mut words, &["--as"]);
    // Without an output, the job's rows are printed, as those of a pipeline are.
    let has_output = words.iter().any(|word| word == "-output" || word == "--output");
    if !has_output && !words.is_empty() && words != ["-h"] {
        words.extend(["-output", "unused"].map(String::from));
    }
    let Some((_, parsed)) = streaming::parse(words).map_err(wrong_call)? else {
        return exit::print(JOB_HELP);
    };
    if has_output {
        own_words.push(format!("--output={}", parsed.job.output));
    }
    let Flags { form, run } = protocol::arguments::parse_from::<JobFlags>(own_words).flags;
    let (transcript, chain) = transcribe(parsed).map_err(wrong_call)?;
    match form.or(early_form) {
        None | Some(Form::Yaml) => {
            warn(&transcript.warnings);
            exit::print(&transcript.yaml)
        }
        Some(form) => of_chain(chain, form, &run),
    }
}

/// Prints the warnings that a run of the job would start with.
fn transcribe(Parsed { mut job, mut warnings, .. }: Parsed) -> Result<(Transcript, Chain)> {
    warnings.extend(host::mentions::ship_mentioned_files(&mut job)?);
    warnings.extend(job::traps::in_properties(&job));
    let transcript = Transcript::of(&job)?;
    warn(&warnings);
    let chain = transcript.call(&job)?;
    Ok((transcript, chain))
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        note(&format!("tabmill: warning: {warning}"));
    }
}

fn of_chain(chain: Chain, form: Form, flags: &call::Flags) -> Outcome {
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
    let options = Options {
        task_memory: flags.resources.settings().memory,
        local_slots: None,
        ..flags.options()?
    };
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
