//! One job from start to finish: prepare, run the tasks, and commit the output.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail};
use host::{Outlet, PendingOutput};
use job::properties::{PRINTED, PRINTED_MARK, REDUCERS};
use job::{BadPath, Counters, Event, Events, InputFile, Job, Stream, paths};
use protocol::capabilities::Capability;

use crate::budget::Budget;
use crate::capabilities::{self, InUse};
use crate::input::{self, Format, Splits, Splitter, stream};
use crate::names::shown;
use crate::phases;
use crate::plan::Plan;
use crate::settings::{Settings, TaskOrder};
use crate::slots::Slots;
use crate::streaming::Role;
use crate::task::{RunningJob, State};
use crate::workspace::Workspace;

const MARKS_SUCCESS: &str = "mapreduce.fileoutputcommitter.marksuccessfuljobs";

pub struct Runner<'a> {
    /// The run's temporary folder.
    pub scratch: &'a Path,
    pub settings: &'a Settings,
    pub budget: Budget,
    pub slots: &'a Slots,
    pub is_cancelled: Option<&'a AtomicBool>,
    /// The job's place among those of its engine, from 1.
    pub job_number: usize,
}

impl Runner<'_> {
    /// `rest` is what is yet to come of the job's only input.
    pub fn run(&self, job: &Job, rest: Option<Stream>, events: &dyn Events) -> Result<Counters> {
        let mut plan = Plan::new(job)?;
        let workspace = Workspace::new(job, self.scratch, self.settings.search_path()?)?;
        let destination = new_destination(job)?;
        let mut capabilities = InUse::choose(&plan, &workspace, self.settings);
        let mut with_one_reducer;
        if capabilities.wants_one_reducer(&plan) {
            with_one_reducer = job.clone();
            with_one_reducer.properties.set(REDUCERS, 1);
            plan = Plan::new(&with_one_reducer)?;
            capabilities = InUse::choose(&plan, &workspace, self.settings);
        }
        let splits = self.splits(&plan, &capabilities, rest, workspace.path())?;
        let files = files_of(&splits);

        let pending = PendingOutput::new(destination)?;
        let output = pending.holder().join("output");
        let tasks_print = capabilities.has(Capability::Printing);
        let is_only_printed = tasks_print || plan.properties.flag(PRINTED) == Some(true);
        let loan = self.outlet(&files).filter(|_| is_only_printed).and_then(Outlet::lend);
        let running = RunningJob {
            plan: &plan,
            capabilities: &capabilities,
            splits: &splits,
            workspace: &workspace,
            events,
            output: &output,
            is_only_printed,
            outlet: loan.as_ref().map(|loan| &loan.file),
            id: &self.settings.job_id(self.job_number),
            settings: self.settings,
            slots: self.slots,
            cancellation: self.is_cancelled,
            state: State::default(),
        };
        warn_of_traps(&running)?;
        fs::create_dir(&output).with_context(|| format!("cannot create {}", shown(&job.output)))?;
        events.send(Event::JobStarted(job));
        let counters = phases::run(&running, self.budget)?;
        for (_, report) in counters.malformed() {
            running.warn_once(&job::traps::in_counter(report));
        }
        // This removes the folders that the tasks have left.
        drop(running);

        // Pages that were spliced into a pipe turn to zeros when their file is cut.
        for file in &files {
            host::ensure_whole(file)?;
        }
        if tasks_print {
            fs::write(output.join(PRINTED_MARK), "")?;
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
    fn splits(
        &self,
        plan: &Plan,
        capabilities: &InUse,
        rest: Option<Stream>,
        folder: &Path,
    ) -> Result<Splits> {
        let hooks = &self.settings.hooks;
        let splitter = Splitter {
            format: &plan.format,
            properties: &plan.properties,
            packs_files: capabilities.packs_files(),
            takes_starts: capabilities.has(Capability::Stored),
            has_quick_mapper: capabilities.has(Capability::Stored)
                && capabilities.is_built_in(Role::Mapper),
            prefers_short_tasks: plan.reducers == 0 && capabilities.has(Capability::Stored),
            splits_per_file: hooks.splits_per_file(),
        };
        let list_files = || input::list(&plan.job.inputs, &plan.properties);
        if let Some(rest) = rest {
            let head = list_files()?.pop().context("a stream needs the file of its start")?;
            let sizes = splitter.piece_sizes(self.budget.slots())?;
            // Any other mapper may count on Hadoop's number of tasks, or open its input file.
            let takes_pieces = capabilities.has(Capability::Raw);
            if takes_pieces && matches!(plan.format, Format::Text) && sizes.are_small() {
                return stream::cut(head, rest, sizes, folder).map(Splits::of_stream);
            }
            stream::append(&head, rest, self.scratch)?;
        }
        let mut splits = splitter.cut(hooks.choose_files(list_files()?)?)?;
        if self.settings.task_order == TaskOrder::LongestFirst {
            splits.sort_by_key(|split| Reverse(split.len()));
        }
        Ok(Splits::of_files(splits))
    }

    /// Stdout, if tasks may write there and it is not among the job's input.
    fn outlet(&self, files: &[Arc<InputFile>]) -> Option<&Outlet> {
        let outlet = self.settings.outlet.as_deref()?;
        // Tasks only ever write to an empty stdout, so no other file needs a look.
        let is_stdout = |file: &Arc<InputFile>| {
            file.len == 0 && file.path.metadata().is_ok_and(|found| outlet.is(&found))
        };
        if files.iter().any(is_stdout) { None } else { Some(outlet) }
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

/// The files of the splits that are known from the start.
fn files_of(splits: &Splits) -> Vec<Arc<InputFile>> {
    let splits = splits.all();
    splits.iter().flat_map(|split| &split.extents).map(|extent| Arc::clone(&extent.file)).collect()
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
