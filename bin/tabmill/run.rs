//! `tabmill run`: runs a pipeline on this machine or on a cluster.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use host::Outlet;
use pipeline::{Call, Delivery};

use crate::call::{self, Flags, PipelineAndRest};
use crate::exit::{Outcome, wrong_call};
use crate::reporting;

/// Run a built-in pipeline or a YAML file
///
/// A pipeline's parameters are flags too: `tabmill run PIPELINE --help` lists them, as does the
/// man page tabmill-pipelines.
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill run <PIPELINE> [INPUT]... [FLAGS] [--then <PIPELINE> [FLAGS]]...",
    arg_required_else_help = true
)]
pub struct Args {
    // These are here for the help. `call::parse` reads them, together with the pipeline's own.
    #[command(flatten)]
    _flags: Flags,
    #[command(subcommand)]
    call: Option<PipelineAndRest>,
}

pub fn run(args: Args) -> Outcome {
    let (chain, flags) = call::parse::<Flags>(args.call)?;
    let title = chain.title();
    let delivery = Delivery { is_on_terminal: io::stdout().is_terminal(), ..flags.delivery() };
    let program = chain.inline(delivery).map_err(wrong_call)?;
    let _guardian = host::cleanup::on_signals()?;
    let scratch = flags.resources.scratch().map_err(wrong_call)?;
    let outlet = Outlet::open().map(Arc::new);
    let engine = flags.engine(scratch.path(), outlet.clone()).map_err(wrong_call)?;
    let options = flags.options()?;
    let threads = flags.resources.settings().staging_threads();
    let call = Call::new(&program, options, engine.storage(), scratch.path(), threads)
        .map_err(wrong_call)?;
    let reporter = flags.reporter(&title).map_err(wrong_call)?;

    let outcome = call.run(&*engine, &reporter);
    // After a failure, any rows that tasks have written to stdout are taken back.
    if outcome.is_ok()
        && let Some(outlet) = &outlet
    {
        outlet.keep_rows();
    }
    Ok(reporting::finish(reporter, outcome)?)
}
