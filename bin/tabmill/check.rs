use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow};
use check::Verdict;
use job::properties::REDUCERS;
use job::{Engine, Job, Silent};
use pipeline::{Call, Options};

use crate::call::{self, Flags, PipelineAndRest};
use crate::exit::{self, Failure, Outcome, wrong_call};
use crate::streaming;

/// Try on a sample whether the answer would be the same on a cluster
///
/// It takes what `run` takes, or `streaming` and what that takes. It writes no output, whatever
/// the flags say, and exits with 1 if it finds something.
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill check <PIPELINE> [INPUT]... [FLAGS]\n       tabmill check streaming <HADOOP FLAGS>...",
    arg_required_else_help = true
)]
pub struct Args {
    #[command(flatten)]
    _flags: Flags,
    #[command(subcommand)]
    call: Option<PipelineAndRest>,
}

pub fn run(args: Args) -> Outcome {
    let _guardian = host::cleanup::on_signals()?;
    let verdict = match &args.call {
        Some(PipelineAndRest::Words(words)) if words[0] == "streaming" => of_job(&words[1..])?,
        _ => of_pipeline(args.call)?,
    };
    exit::print(&protocol::text::printable_lines(&verdict.text))?;
    if verdict.has_findings {
        Err(anyhow!("the answer may differ on a cluster").into())
    } else {
        Ok(())
    }
}

fn of_pipeline(call: Option<PipelineAndRest>) -> Result<Verdict, Failure> {
    let (pipeline, matches, flags) = call::parse::<Flags>(call)?;
    flags.reporting.warn_if_wanted();
    let scratch = flags.resources.scratch().map_err(wrong_call)?;
    let options =
        Options { output: None, resume: false, keep: None, split_size: None, ..flags.options()? };
    let mut call =
        Call::new(&pipeline, &matches, options, None, scratch.path()).map_err(wrong_call)?;
    let mut subject =
        |engine: &dyn Engine, reducers, folder: &Path| call.rehearse(engine, reducers, folder);
    Ok(check::run(
        scratch.path(),
        Path::new(&pipeline.name).parent().unwrap_or(".".as_ref()),
        flags.local_settings()?,
        &mut subject,
    )?)
}

fn of_job(words: &[OsString]) -> Result<Verdict, Failure> {
    let words = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let Some((own, parsed)) = streaming::parse(words).map_err(wrong_call)? else {
        return Ok(Verdict { text: streaming::HELP.to_owned(), has_findings: false });
    };
    parsed.warnings.iter().chain(&job::traps::in_properties(&parsed.job)).for_each(|warning| {
        protocol::report::note(&format!("tabmill: warning: {warning}"));
    });
    own.reporting.warn_if_wanted();
    let scratch = own.resources.scratch().map_err(wrong_call)?;
    let is_pinned = matches!(parsed.job.properties.parsed(REDUCERS)?, Some(0u32 | 1));
    let mut subject = |engine: &dyn Engine, reducers, folder: &Path| {
        let output = folder.join("output");
        let mut job = Job { output: job::paths::text(&output)?.to_owned(), ..parsed.job.clone() };
        if !is_pinned {
            job.properties.set(REDUCERS, reducers);
        }
        engine.run(&job, &Silent).map(|_| output)
    };
    Ok(check::run(scratch.path(), ".".as_ref(), own.resources.settings(), &mut subject)?)
}
