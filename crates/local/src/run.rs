//! One job from start to finish.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use host::{Outlet, PendingOutput, sync_folder};
use job::properties::PRINTED;
use job::{BadPath, Counters, Event, Events, Job, paths};
use protocol::capabilities::Capability;

use crate::engine::{LocalEngine, TaskOrder};
use crate::folders::Folders;
use crate::input::{self, Slice, Split};
use crate::plan::{Hints, Plan};
use crate::process::Children;
use crate::schedule::Scheduler;
use crate::workspace::Workspace;

/// What all tasks of a job share.
pub struct Shared<'a> {
    pub plan: &'a Plan<'a>,
    pub splits: &'a [Split],
    pub workspace: &'a Workspace,
    pub events: &'a dyn Events,
    pub children: Children,
    /// The folder that the parts go to.
    pub output: PathBuf,
    /// Where parts may go instead, since they are only to be printed.
    pub outlet: Option<&'a File>,
    /// The part of Hadoop's identifiers that all tasks share, such as `local123_0001`.
    pub job_id: String,
    /// When to give up, if commands are being run again to find a bad record.
    pub deadline: Option<Instant>,
    /// Those that tasks have left as new.
    pub spare_folders: Mutex<Vec<Folders>>,
    warned: Mutex<BTreeSet<String>>,
}

impl<'a> Shared<'a> {
    pub fn for_replay(&self, events: &'a dyn Events, deadline: Instant) -> Shared<'a> {
        let (children, spare_folders, warned) = Default::default();
        let (output, job_id) = (self.output.clone(), self.job_id.clone());
        Shared {
            events,
            children,
            output,
            job_id,
            deadline: Some(deadline),
            spare_folders,
            warned,
            ..*self
        }
    }

    pub fn has_declaration(&self, command: &job::Command) -> bool {
        self.workspace.declared(command, &self.plan.job.env).is_some()
    }

    pub fn warn_once(&self, warning: &str) {
        if self.warned.lock().unwrap().insert(warning.to_owned()) {
            self.events.send(Event::Warning(warning));
        }
    }
}

pub fn run_job(engine: &LocalEngine, job: &Job, events: &dyn Events) -> Result<Counters> {
    let mut plan = Plan::new(job, engine.trial)?;
    let workspace = Workspace::new(engine, job)?;
    if engine.trial.is_none() {
        let usable = crate::capabilities::usable(&plan, &workspace, engine.uses_declarations);
        plan.hints = Hints {
            raw_input: usable.contains(&Capability::Raw),
            packed_input: usable.contains(&Capability::Packed)
                || usable.contains(&Capability::Framed),
            framed_input: usable.contains(&Capability::Framed),
            direct_output: usable.contains(&Capability::Direct),
            unordered_output: usable.contains(&Capability::Unordered),
        };
    }
    let destination = Path::new(paths::local(&job.output)?);
    let problem = || format!("the output folder {} already exists; remove it first", job.output);
    ensure!(destination.symlink_metadata().is_err(), BadPath(problem()));
    let mut splits = input::splits(&plan, events)?;
    if engine.task_order == TaskOrder::LongestFirst {
        splits.sort_by_key(|split| std::cmp::Reverse(split.len()));
    }

    let pending = PendingOutput::new(destination)?;
    let loan = engine
        .outlet
        .as_deref()
        .filter(|outlet| can_print(outlet, &plan, &splits))
        .and_then(Outlet::lend);
    let shared = Shared {
        plan: &plan,
        splits: &splits,
        workspace: &workspace,
        events,
        children: Children::default(),
        output: pending.holder().join("output"),
        outlet: loan.as_ref().map(|loan| &loan.file),
        job_id: format!(
            "local{}_{:04}",
            std::process::id(),
            engine.jobs_begun.fetch_add(1, Ordering::Relaxed) + 1
        ),
        deadline: None,
        spare_folders: Mutex::default(),
        warned: Mutex::default(),
    };
    plan.warnings().iter().for_each(|warning| shared.warn_once(warning));
    for command in plan.commands() {
        let program = workspace.program(command)?;
        if let Some(note) =
            program.diagnosis(&workspace.search_path).filter(|_| program.needs_shell())
        {
            shared.warn_once(&note);
        }
    }
    fs::create_dir(&shared.output).with_context(|| format!("cannot create {}", job.output))?;
    events.send(Event::JobStarted(job));
    let counters = Scheduler::run(engine, &shared)?;
    shared.spare_folders.lock().unwrap().clear();
    // Pages that were spliced into a pipe turn to zeros when their file is cut.
    splits
        .iter()
        .flat_map(|split| &split.slices)
        .try_for_each(|slice| host::ensure_whole(&slice.file))?;
    let finish = || {
        if !destination.starts_with(&engine.scratch) {
            sync_folder(&shared.output)?;
        }
        let is_marked =
            plan.properties.flag("mapreduce.fileoutputcommitter.marksuccessfuljobs") != Some(false);
        is_marked.then(|| File::create(shared.output.join("_SUCCESS"))).transpose()
    };
    finish().with_context(|| format!("cannot write {}", job.output))?;
    pending.commit(&shared.output)?;
    events.send(Event::JobFinished { job, counters: &counters });
    Ok(counters)
}

fn can_print(outlet: &Outlet, plan: &Plan, splits: &[Split]) -> bool {
    let is_read = |slice: &Slice| {
        slice.file.len == 0 && slice.file.path.metadata().is_ok_and(|found| outlet.is(&found))
    };
    plan.properties.flag(PRINTED) == Some(true)
        && !splits.iter().flat_map(|split| &split.slices).any(is_read)
}
