//! `tabmill check`: tries a pipeline or a streaming job on a sample, and prints the verdict.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use check::{Choices, Dialect, Rehearsal, Request, Verdict};
use clap::Parser;
use pipeline::{Call, Delivery, Options};

use crate::call::{self, PipelineAndRest};
use crate::exit::{self, Failure, Outcome, wrong_call};
use crate::{streaming, words};

/// Try on a sample whether the answer would be the same on a cluster
///
/// It takes what `run` takes, or `streaming` and what that takes. It writes no output, whatever
/// the flags say, and exits with 1 if it finds something.
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill check <PIPELINE> [INPUT]... [FLAGS]\n       \
        tabmill check streaming <HADOOP FLAGS>... [--sample SIZE] [--allow KIND]",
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
#[group(id = "check")]
struct Flags {
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    run: call::Flags,
}

/// Our flags, as they stand among those of a Streaming job.
#[derive(Parser)]
#[command(name = "tabmill check streaming", no_binary_name = true)]
struct JobFlags {
    #[command(flatten)]
    choices: Choices,
}

pub fn run(args: Args) -> Outcome {
    let _guardian = host::cleanup::on_signals()?;
    let verdict = match &args.call {
        Some(PipelineAndRest::Words(words)) if words[0] == "streaming" => {
            of_job(&words[1..], args.flags.choices)?
        }
        _ => of_pipeline(args.call)?,
    };
    exit::print(&protocol::text::printable_lines(&verdict.text))?;
    if verdict.has_findings {
        return Err(anyhow!("the answer may differ on a cluster").into());
    }
    Ok(())
}

fn of_pipeline(call: Option<PipelineAndRest>) -> Result<Verdict, Failure> {
    let (chain, Flags { choices, run: flags }) = call::parse::<Flags>(call)?;
    let home = chain.home().to_owned();
    let delivery = Delivery { has_folder: false, ..flags.delivery() };
    let program = chain.inline(delivery).map_err(wrong_call)?;
    flags.reporting.warn_if_wanted();
    let scratch = flags.resources.scratch().map_err(wrong_call)?;
    // A check leaves nothing behind, and chooses the splits itself.
    let options =
        Options { output: None, resume: false, keep: None, split_size: None, ..flags.options()? };
    let threads = flags.resources.settings().staging_threads();
    let mut call =
        Call::new(&program, options, None, scratch.path(), threads).map_err(wrong_call)?;
    let mut subject = |Rehearsal { engine, events, reducers, folder }: Rehearsal| {
        call.rehearse(engine, reducers, folder, events)
    };
    let request = Request {
        scratch: scratch.path(),
        home: &home,
        settings: flags.local_settings()?,
        dialect: Dialect::Pipeline,
        choices,
    };
    Ok(check::run(&request, &mut subject)?)
}

/// `early` are the flags that were given before the word `streaming`.
fn of_job(words: &[OsString], early: Choices) -> Result<Verdict, Failure> {
    let mut words = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let own_words = words::take_flags(&mut words, &["--sample", "--allow"]);
    let late = protocol::arguments::parse_from::<JobFlags>(own_words).choices;
    let choices =
        Choices { sample: late.sample.or(early.sample), allow: [early.allow, late.allow].concat() };
    let Some((own, parsed)) = streaming::parse(words).map_err(wrong_call)? else {
        return Ok(Verdict { text: streaming::HELP.to_owned(), has_findings: false });
    };
    for warning in &parsed.warnings {
        protocol::report::note(&format!("tabmill: warning: {warning}"));
    }
    own.reporting.warn_if_wanted();
    let scratch = own.resources.scratch().map_err(wrong_call)?;
    Ok(check::run_job(scratch.path(), own.resources.settings(), choices, &parsed.job)?)
}
