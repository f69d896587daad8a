//! One job from start to finish: prepare, run the tasks, and commit the output.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use host::{Outlet, PendingOutput};
use job::properties::PRINTED;
use job::{BadPath, Counters, Event, Events, InputFile, Job, paths};

use crate::budget::Budget;
use crate::capabilities::{self, InUse};
use crate::input::{self, Split, Splitter};
use crate::names::shown;
use crate::phases;
use crate::plan::Plan;
use crate::settings::{Settings, TaskOrder};
use crate::task::{RunningJob, State};
use crate::workspace::Workspace;

const MARKS_SUCCESS: &str = "mapreduce.fileoutputcommitter.marksuccessfuljobs";

pub struct Runner<'a> {
    /// The run's temporary folder.
    pub scratch: &'a Path,
    pub settings: &'a Settings,
    pub budget: Budget,
    /// The job's place among those of its engine, from 1.
    pub job_number: usize,
}

impl Runner<'_> {
    pub fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters> {
        let plan = Plan::new(job)?;
        let workspace = Workspace::new(job, self.scratch, self.settings.tools.as_deref())?;
        let destination = new_destination(job)?;
        let capabilities = InUse::choose(&plan, &workspace, self.settings);
        let splits = self.splits(&plan, &capabilities)?;

        let pending = PendingOutput::new(destination)?;
        let output = pending.holder().join("output");
        let loan = self.outlet(&plan, &splits).and_then(Outlet::lend);
        let running = RunningJob {
            plan: &plan,
            capabilities: &capabilities,
            splits: &splits,
            workspace: &workspace,
            hooks: &*self.settings.hooks,
            events,
            output: &output,
            outlet: loan.as_ref().map(|loan| &loan.file),
            id: &format!("local{}_{:04}", std::process::id(), self.job_number),
            state: State::default(),
        };
        warn_of_traps(&running)?;
        fs::create_dir(&output).with_context(|| format!("cannot create {}", shown(&job.output)))?;
        events.send(Event::JobStarted(job));
        let counters = phases::run(&running, self.budget)?;
        // This removes the folders that the tasks have left.
        drop(running);

        // Pages that were spliced into a pipe turn to zeros when their file is cut.
        for file in files_of(&splits) {
            host::ensure_whole(file)?;
        }
        // The pipeline's own temporary outputs need not last through a crash.
        if !destination.starts_with(self.scratch) {
            pending.sync(&output)?;
        }
        if plan.properties.flag(MARKS_SUCCESS) != Some(false) {
            pending.mark_whole(&output)?;
        }
        pending.commit(&output)?;
        events.send(Event::JobFinished { job, counters: &counters });
        Ok(counters)
    }

    /// The job's splits, in the order of their map tasks.
    fn splits(&self, plan: &Plan, capabilities: &InUse) -> Result<Vec<Split>> {
        let hooks = &self.settings.hooks;
        let files = hooks.choose_files(input::list(&plan.job.inputs, &plan.properties)?)?;
        let splitter = Splitter {
            format: &plan.format,
            properties: &plan.properties,
            packs_files: capabilities.packs_files(),
            splits_per_file: hooks.splits_per_file(),
        };
        let mut splits = splitter.cut(files)?;
        if self.settings.task_order == TaskOrder::LongestFirst {
            splits.sort_by_key(|split| Reverse(split.len()));
        }
        Ok(splits)
    }

    /// Stdout, if the job's parts are only to be printed and stdout is not among its input.
    fn outlet(&self, plan: &Plan, splits: &[Split]) -> Option<&Outlet> {
        let outlet = self.settings.outlet.as_deref()?;
        // Tasks only ever write to an empty stdout, so no other file needs a look.
        let is_stdout = |file: &InputFile| {
            file.len == 0 && file.path.metadata().is_ok_and(|found| outlet.is(&found))
        };
        if plan.properties.flag(PRINTED) != Some(true) || files_of(splits).any(is_stdout) {
            return None;
        }
        Some(outlet)
    }
}

/// The job's output folder, which must not exist yet.
fn new_destination(job: &Job) -> Result<&Path> {
    let destination = Path::new(paths::local(&job.output)?);
    if destination.symlink_metadata().is_ok() {
        let name = shown(&job.output);
        bail!(BadPath(format!("the output folder {name} already exists; remove it first")));
    }
    Ok(destination)
}

fn files_of(splits: &[Split]) -> impl Iterator<Item = &InputFile> {
    splits.iter().flat_map(|split| &split.extents).map(|extent| &*extent.file)
}

/// Warns of settings and scripts that are likely to be mistakes. Fails if a program is missing.
fn warn_of_traps(running: &RunningJob) -> Result<()> {
    let RunningJob { plan, workspace, .. } = running;
    for warning in job::traps::in_properties(plan.job) {
        running.warn_once(&warning);
    }
    for warning in capabilities::unknown_properties(&plan.properties) {
        running.warn_once(&warning);
    }
    for command in plan.commands() {
        let program = workspace.program(command)?;
        if program.needs_shell()
            && let Some(note) = program.diagnosis(&workspace.search_path)
        {
            running.warn_once(&note);
        }
    }
    Ok(())
}
