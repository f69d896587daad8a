//! Runs one job of a plan, or takes it from an earlier run, and makes it known to what follows.

use std::collections::HashMap;
use std::fs;

use anyhow::{Error, Result, bail, ensure};
use job::properties::ROUND;
use job::{Counters, Detail, Engine, Event, Events, Job, paths};

use super::fingerprint::{fingerprint, upload_folder};
use super::printing;
use super::reported::{self, Reported};
use super::resume::{Kept, ResumeFolder, SavedJob};
use super::streaming::stream_for;
use crate::delivery::{Keeper, Output};
use crate::language::Step;
use crate::plan::Plan;
use crate::program::StepResult;
use crate::staging::Locations;
use crate::values::{self, Scope, Value};
use crate::wrong_call::reworded;

/// The paths or URIs under which jobs write their outputs.
pub struct WorkFolders {
    /// For the jobs that may give the result.
    pub for_result: String,
    pub for_others: String,
}

impl WorkFolders {
    pub fn one(folder: &str) -> WorkFolders {
        WorkFolders { for_result: folder.to_owned(), for_others: folder.to_owned() }
    }
}

/// What only a run for the user does, as opposed to a rehearsal.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    pub keeper: Option<&'a Keeper<'a>>,
    pub resume: Option<&'a ResumeFolder<'a>>,
    /// Whether the result goes to the user.
    pub prints: bool,
}

/// One run of a step's job.
#[derive(Clone)]
pub struct Finished<'a> {
    pub step: &'a Step,
    /// A path or a URI.
    pub output: String,
    pub counters: Counters,
    /// Whether an earlier run has removed the output, after it had served.
    pub is_gone: bool,
}

impl<'a> Finished<'a> {
    fn earlier(step: &'a Step, Kept { output, counters, is_gone }: Kept) -> Finished<'a> {
        Finished { step, output, counters, is_gone }
    }
}

/// A step whose turn has come.
pub enum Begun<'a> {
    /// An earlier run has done its job.
    Kept(Finished<'a>),
    ToRun(Box<Launch<'a>>),
}

/// A job that is ready for an engine.
pub struct Launch<'a> {
    pub step: &'a Step,
    pub job: Job,
    saved: Option<SavedJob<'a>>,
}

/// Where in a loop a job runs. Outside of one, it has the default.
#[derive(Clone, Copy, Default)]
pub struct InLoop<'a> {
    pub round: Option<u32>,
    /// The job whose output is `$(previous)`, after the first round.
    pub after: Option<&'a str>,
}

pub struct JobRunner<'a> {
    pub plan: &'a Plan<'a>,
    pub events: &'a dyn Events,
    /// It gains the output and the counters of each job that has run.
    pub scope: Scope,
    /// For the result of each `run` step and each loop, the job that has given it so far.
    pub givers: HashMap<&'a str, &'a Step>,
    pub reported: Reported,
    pub extras: Extras<'a>,
    pub engine: &'a dyn Engine,
    locations: Locations<'a>,
    folders: WorkFolders,
}

impl<'a> JobRunner<'a> {
    /// Makes the inputs readable by the engine's tasks.
    pub fn new(
        plan: &'a Plan<'a>,
        engine: &'a dyn Engine,
        events: &'a dyn Events,
        folders: WorkFolders,
        extras: Extras<'a>,
    ) -> Result<JobRunner<'a>> {
        let files: Vec<_> = plan.inputs.files().cloned().collect();
        let kept = extras.resume.map_or(Ok(None), |resume| upload_folder(plan, resume))?;
        let locations = Locations::new(plan.inputs, engine.import(&files, kept.as_deref())?);
        let mut scope = plan.scope.clone();
        for result in &plan.request.program.results {
            scope.set(&result.name, Value::NOTHING);
        }
        let givers = HashMap::new();
        Ok(JobRunner {
            plan,
            events,
            scope,
            givers,
            reported: Reported::default(),
            extras,
            engine,
            locations,
            folders,
        })
    }

    /// Runs the step's job, unless `--resume` has kept it, and then tests its `fail-if`.
    pub fn run(&mut self, step: &'a Step, place: InLoop) -> Result<Finished<'a>> {
        let mut launch = match self.begin(step, place)? {
            Begun::Kept(finished) => return Ok(finished),
            Begun::ToRun(launch) => launch,
        };
        let outcome = self.run_alone(step, &mut launch.job);
        self.end(*launch, outcome)
    }

    /// All that comes before an engine runs the step's job.
    pub fn begin(&mut self, step: &'a Step, place: InLoop) -> Result<Begun<'a>> {
        self.prepare(step, place).map_err(|error| self.in_users_terms(error, step, place.round))
    }

    /// All that comes after.
    pub fn end(&mut self, launch: Launch<'a>, outcome: Result<Counters>) -> Result<Finished<'a>> {
        let Launch { step, job, saved } = launch;
        let round = job.round();
        let finished = outcome.and_then(|counters| {
            self.ensure_counters(step, &counters)?;
            if let Some(saved) = saved {
                saved.mark_done(&job.output, &counters)?;
            }
            self.accept(Finished { step, output: job.output, counters, is_gone: false })
        });
        finished.map_err(|error| self.in_users_terms(error, step, round))
    }

    /// As [`Self::run`], but it only asks what an earlier run has noted of the job. The output
    /// itself may be gone, if later rounds had no more need of it.
    pub fn recall(&mut self, step: &'a Step, round: u32) -> Result<Option<Finished<'a>>> {
        let Some(resume) = self.extras.resume else { return Ok(None) };
        self.write_name_tables(step)?;
        let Some(kept) = self.saved(step, round, resume)?.kept()? else { return Ok(None) };
        let finished = Finished::earlier(step, kept);
        self.record(&finished).map_err(|error| self.in_users_terms(error, step, Some(round)))?;
        Ok(Some(finished))
    }

    /// Copies the output under this name, if `--keep` asks for that.
    pub fn keep(&self, name: &str, finished: &Finished) -> Result<()> {
        let Some(keeper) = self.extras.keeper else { return Ok(()) };
        let storage = self.plan.request.storage;
        keeper.keep(name, Output { location: &finished.output, storage })
    }

    /// Removes an output that nothing can name any more. If that fails, it goes when the run ends.
    pub fn discard(&self, finished: &Finished) {
        match self.plan.request.storage {
            Some(storage) => storage.removal(&finished.output)(),
            None => {
                // To `--resume`, half an output would look like one that someone has changed.
                let spent = format!("{}.spent", finished.output);
                let _ =
                    fs::rename(&finished.output, &spent).and_then(|()| fs::remove_dir_all(&spent));
            }
        }
    }

    fn prepare(&mut self, step: &'a Step, place: InLoop) -> Result<Begun<'a>> {
        self.write_name_tables(step)?;
        self.announce(step, place);
        let round = place.round.unwrap_or(1);
        let saved = self.extras.resume.map(|resume| self.saved(step, round, resume)).transpose()?;
        if let Some(saved) = &saved
            && let Some(kept) = saved.kept()?
            && !kept.is_gone
        {
            self.events.send(Event::Note(&format!("[{}] kept from an earlier run", step.name)));
            return self.accept(Finished::earlier(step, kept)).map(Begun::Kept);
        }
        let output = match &saved {
            Some(saved) => saved.clear()?,
            None => format!("{}/job{}-{round}", self.folder_for(step), step.position),
        };
        let mut job = self.plan.job(step, &self.scope, &self.locations, &output)?;
        if let Some(round) = place.round {
            job.properties.set(ROUND, round);
        }
        Ok(Begun::ToRun(Box::new(Launch { step, job, saved })))
    }

    fn folder_for(&self, step: &Step) -> &str {
        let WorkFolders { for_result, for_others } = &self.folders;
        if self.plan.schedule.may_give_result(step) { for_result } else { for_others }
    }

    fn saved(&self, step: &Step, round: u32, resume: &'a ResumeFolder<'a>) -> Result<SavedJob<'a>> {
        Ok(resume.saved(&step.name, round, fingerprint(self.plan, step, &self.scope, resume)?))
    }

    /// Only a job that runs alone can take a stream, or print while it runs.
    fn run_alone(&self, step: &Step, job: &mut Job) -> Result<Counters> {
        if self.extras.prints {
            printing::prepare(step, job, self.plan, &self.scope)?;
        }
        match stream_for(step, self.plan, &self.scope)? {
            Some(rest) => self.engine.run_on_stream(job, rest, self.events),
            None => self.engine.run(job, self.events),
        }
    }

    fn ensure_counters(&self, step: &Step, counters: &Counters) -> Result<()> {
        let are_lost = self.plan.request.storage.is_some() && counters.iter().next().is_none();
        ensure!(
            !are_lost || step.counters.is_empty(),
            "the pipeline needs the job's counters, but Hadoop gave none; \
             is its job history server running?"
        );
        reported::refuse_malformed(step, counters)
    }

    fn accept(&mut self, finished: Finished<'a>) -> Result<Finished<'a>> {
        self.keep(&finished.step.name, &finished)?;
        self.record(&finished)?;
        Ok(finished)
    }

    /// Makes the job's output and counters known, and tests its `fail-if`.
    fn record(&mut self, Finished { step, output, counters, .. }: &Finished) -> Result<()> {
        self.scope
            .set_counters(&step.name, &step.counters, |name| counters.named(name).to_string());
        self.scope.set_file(&step.name, output);
        self.reported.add(step, counters);
        for test in &step.fail_if {
            if values::holds(&self.scope, &test.condition)? {
                bail!(values::text(&self.scope, &test.message)?);
            }
        }
        Ok(())
    }

    /// Has an error name the user's job, files and steps, where a task knew only temporary paths.
    fn in_users_terms(&self, error: Error, step: &Step, round: Option<u32>) -> Error {
        let error = reworded(self.plan.inputs.name_originals(error), |message| {
            let mut renamed = self.plan.inputs.with_typed_names(message);
            for &name in self.givers.keys() {
                if let Some(Value::File(output)) = self.scope.get(name) {
                    let folder = output.source.trim_start_matches("file://");
                    let result = StepResult::in_message(name);
                    renamed = renamed.replace(&format!("{folder}/"), &format!("{result}, "));
                }
            }
            (renamed != message).then_some(renamed)
        });
        error.context(Detail(match round {
            Some(round) => format!("job `{}`, round {round}", step.name),
            None => format!("job `{}`", step.name),
        }))
    }

    fn write_name_tables(&mut self, step: &Step) -> Result<()> {
        let request = self.plan.request;
        let scheme = if request.storage.is_some() { "" } else { "file://" };
        for table in self.plan.name_tables(step, &self.scope, &self.locations, scheme) {
            let path = table.file.write_in(request.scratch)?;
            self.scope.set_file(&table.name, paths::text(&path)?);
        }
        Ok(())
    }

    fn announce<'s>(&'s self, step: &'s Step, place: InLoop<'s>) {
        let giver_of = |name: &'s str| self.givers.get(name).map_or(name, |giver| &giver.name);
        let needed = step.needs.iter().map(|need| giver_of(&need.job));
        let after: Vec<_> = needed.chain(place.after).collect();
        self.events.send(Event::StepReached { name: &step.name, after: &after });
    }
}
