//! The end of a run: its result is committed to a folder, or printed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use host::{PendingOutput, codec};
use job::properties::PRINTED_MARK;
use job::{Event, Events, paths};

use super::runner::Outcome;
use crate::delivery::{self, Destination, Output};
use crate::language::RESULT;
use crate::plan::{self, Plan};

pub fn commit(
    plan: &Plan,
    outcome: &Outcome,
    destination: &Destination,
    pending: PendingOutput,
    events: &dyn Events,
) -> Result<()> {
    let folder = if destination.is_remote() {
        complete_on_cluster(plan, outcome)?
    } else {
        complete_here(plan, outcome, pending.holder())?
    };
    if let Some(owed) = plan.owed_compression(outcome.step, &outcome.scope)? {
        match owed.format {
            Some(format) if codec::is_supported(format) && !destination.is_remote() => {
                delivery::compress_parts(&folder, format)?;
            }
            _ => events.send(Event::Warning(&owed.warning(outcome.step))),
        }
    }
    destination.commit(pending, &folder)
}

pub fn print(plan: &Plan, outcome: &Outcome) -> Result<()> {
    let folder = complete_here(plan, outcome, plan.request.scratch)?;
    if folder.join(PRINTED_MARK).exists() {
        return delivery::print_parts(&folder);
    }
    let Some(printer) = plan.printer(&outcome.scope)? else {
        return delivery::print_parts(&folder);
    };
    let command = plan::print_command(printer, &outcome.scope, paths::text(&folder)?)?;
    let process = plan::process(printer, &command, &plan.request.options.tools)?;
    let fed_from = if printer.mentions(RESULT) { None } else { Some(folder.as_path()) };
    delivery::print_through(&command, process, fed_from)
}

/// Returns a folder within `holder` that has the result's parts and the `beside` files.
fn complete_here(plan: &Plan, outcome: &Outcome, holder: &Path) -> Result<PathBuf> {
    let request = plan.request;
    let mut folder = PathBuf::from(&outcome.output);
    // What `--resume` keeps must stay as it is, in case the delivery fails.
    if request.storage.is_some() || request.options.resume {
        folder = holder.join("result");
        Output { location: &outcome.output, storage: request.storage }.link_to(&folder)?;
    }
    for file in plan.beside(&outcome.scope)? {
        file.write_in(&folder)?;
    }
    Ok(folder)
}

/// Adds the `beside` files to a result that stays on the cluster, and returns its URI.
fn complete_on_cluster(plan: &Plan, outcome: &Outcome) -> Result<PathBuf> {
    let storage = plan.request.storage.expect("a remote destination has a storage");
    let mut files = Vec::new();
    for file in plan.beside(&outcome.scope)? {
        files.push(file.write_in(plan.request.scratch)?);
    }
    storage.put(&files, &outcome.output)?;
    Ok(PathBuf::from(&outcome.output))
}
