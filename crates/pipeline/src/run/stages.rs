//! The stages of a run, in order.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::RemoteFolder;
use job::{Engine, Events, paths};

use super::jobs::{Extras, JobRunner, WorkFolders};
use super::resume::ResumeFolder;
use super::task_logs::WithOriginalNames;
use super::{finish, preflight, runner};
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

    // A folder on a cluster takes three calls of Hadoop, so none is made that no job would use.
    let writes_only_result = destination.is_some_and(Destination::is_remote)
        && plan.schedule.steps().all(|step| plan.schedule.may_give_result(step));
    let mut cluster_scratch = None;
    if let Some(storage) = request.storage
        && resume.is_none()
        && !writes_only_result
    {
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
        folders.for_result = paths::text(pending.holder())?.to_owned();
    }
    let extras = Extras { keeper: keeper.as_ref(), resume: resume.as_ref(), prints: true };
    let outcome = runner::run_all(JobRunner::new(plan, engine, events, folders, extras)?)?;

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

/// Runs the plan's jobs within `folder`, and returns the folder of the result.
pub fn rehearse(
    plan: &Plan,
    engine: &dyn Engine,
    folder: &Path,
    events: &dyn Events,
) -> Result<PathBuf> {
    preflight::check(plan, None, None, engine).context(WrongCall)?;
    let folders = WorkFolders::one(paths::text(folder)?);
    let jobs = JobRunner::new(plan, engine, events, folders, Extras::default())?;
    Ok(runner::run_all(jobs)?.output.into())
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
