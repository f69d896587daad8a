//! The stages of a run, in order.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::RemoteFolder;
use job::{Engine, Events, Silent, paths};

use super::resume::ResumeFolder;
use super::runner::{Runner, WorkFolders};
use super::task_logs::WithOriginalNames;
use super::{finish, preflight};
use crate::delivery::{Destination, Keeper};
use crate::plan::Plan;
use crate::wrong_call::WrongCall;

/// Runs the plan, and commits its result to `destination` or else prints it.
pub fn run(
    plan: &Plan,
    destination: Option<&Destination>,
    engine: &dyn Engine,
    events: &dyn Events,
) -> Result<()> {
    let request = plan.request;
    let keeper = keeper(plan);
    preflight::check(plan, destination, keeper.as_ref(), engine).context(WrongCall)?;
    let mut resume = None;
    if request.options.resume {
        resume = Some(ResumeFolder::open(request).context(WrongCall)?);
    }
    let pending = destination.map(Destination::prepare).transpose().context(WrongCall)?;
    let events = &WithOriginalNames { inputs: plan.inputs, events };
    let runner = Runner::new(plan, engine, events)?.for_user(keeper.as_ref(), resume.as_ref());

    let mut cluster_scratch = None;
    if let Some(storage) = request.storage {
        cluster_scratch = Some(RemoteFolder::new(storage, &storage.temporary_root()?)?);
    }
    let mut folders = WorkFolders::one(match &cluster_scratch {
        Some(folder) => &folder.uri,
        None => paths::text(request.scratch)?,
    });
    // Where tasks can write beside the destination, one rename commits the result, with no copy.
    if let (Some(destination), Some(pending)) = (destination, &pending)
        && destination.is_remote() == request.storage.is_some()
    {
        folders.for_result = paths::text(pending.holder())?;
    }
    let outcome = runner.run(folders)?;

    plan.finish_stream(events)?;
    for file in plan.inputs.files().filter(|file| file.uri().is_none()) {
        host::ensure_whole(file).map_err(|error| plan.inputs.name_originals(error))?;
    }
    if let Some(keeper) = &keeper {
        keeper.describe(&outcome.step.name, &plan.beside(&outcome.scope)?)?;
    }
    match destination.zip(pending) {
        Some((destination, pending)) => {
            finish::commit(plan, &outcome, destination, pending, events)
        }
        None => finish::print(plan, &outcome),
    }?;
    // After `--until`, a later run can go on from the jobs of this one.
    if let Some(resume) = resume
        && request.program.until.is_none()
    {
        resume.remove()?;
    }
    Ok(())
}

/// Runs the plan's jobs within `folder`, in silence, and returns the folder of the result.
pub fn rehearse(plan: &Plan, engine: &dyn Engine, folder: &Path) -> Result<PathBuf> {
    preflight::check(plan, None, None, engine).context(WrongCall)?;
    let outcome =
        Runner::new(plan, engine, &Silent)?.run(WorkFolders::one(paths::text(folder)?))?;
    Ok(outcome.output.into())
}

fn keeper<'a>(plan: &Plan<'a>) -> Option<Keeper<'a>> {
    let options = &plan.request.options;
    Some(Keeper {
        folder: options.keep.as_deref()?,
        overwrite: options.overwrite,
        beside: plan.request.program.ending.beside.keys().cloned().collect(),
        inputs: plan.inputs,
    })
}
