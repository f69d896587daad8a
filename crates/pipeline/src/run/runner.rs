//! Runs the steps of a plan in turn: their conditions, their rounds, and the tests after each.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Error, Result, bail, ensure};
use job::properties::{PRINTED, PRINTED_FORM};
use job::{Counters, Detail, Engine, Event, Events, Job, paths};

use super::fingerprint::fingerprint;
use super::resume::ResumeFolder;
use super::streaming::stream_for;
use crate::delivery::{Keeper, Output};
use crate::language::{PREVIOUS, Step};
use crate::plan::{self, Plan};
use crate::program::StepResult;
use crate::staging::Locations;
use crate::values::{self, Scope, Value};
use crate::wrong_call::reworded;

/// The paths or URIs under which jobs write their outputs.
#[derive(Clone, Copy)]
pub struct WorkFolders<'a> {
    /// For the jobs that may give the result.
    pub for_result: &'a str,
    pub for_others: &'a str,
}

impl<'a> WorkFolders<'a> {
    pub fn one(folder: &'a str) -> WorkFolders<'a> {
        WorkFolders { for_result: folder, for_others: folder }
    }
}

/// What the jobs of a run have come to.
pub struct Outcome<'a> {
    /// The step that gave the result.
    pub step: &'a Step,
    /// The path or URI of its output.
    pub output: String,
    /// The scope after the last job.
    pub scope: Scope,
}

/// One run of a step's job.
struct Round {
    output: String,
    counters: Counters,
}

pub struct Runner<'a> {
    plan: &'a Plan<'a>,
    engine: &'a dyn Engine,
    events: &'a dyn Events,
    locations: Locations<'a>,
    /// It gains the output and the counters of each job that has run.
    scope: Scope,
    /// For the result of each `run` step, the job that has given it so far.
    givers: HashMap<&'a str, &'a Step>,
    keeper: Option<&'a Keeper<'a>>,
    resume: Option<&'a ResumeFolder>,
    /// Whether the result goes to the user, unlike that of a rehearsal.
    prints: bool,
}

impl<'a> Runner<'a> {
    /// Makes the inputs readable by the engine's tasks.
    pub fn new(
        plan: &'a Plan<'a>,
        engine: &'a dyn Engine,
        events: &'a dyn Events,
    ) -> Result<Runner<'a>> {
        let files: Vec<_> = plan.inputs.files().cloned().collect();
        let locations = Locations::new(plan.inputs, engine.import(&files)?);
        let mut scope = plan.scope.clone();
        for result in &plan.request.program.results {
            scope.set(&result.name, Value::NOTHING);
        }
        Ok(Runner {
            plan,
            engine,
            events,
            locations,
            scope,
            givers: HashMap::new(),
            keeper: None,
            resume: None,
            prints: false,
        })
    }

    /// Makes this a run for the user, which keeps outputs as `--keep` and `--resume` ask.
    pub fn for_user(self, keeper: Option<&'a Keeper>, resume: Option<&'a ResumeFolder>) -> Self {
        Runner { keeper, resume, prints: true, ..self }
    }

    pub fn run(mut self, folders: WorkFolders) -> Result<Outcome<'a>> {
        let schedule = &self.plan.schedule;
        let mut result: Option<(&Step, String)> = None;
        for step in schedule.steps() {
            if !plan::is_wanted(step, &self.scope)? {
                let name = &step.name;
                ensure!(
                    !schedule.is_until(step),
                    "the job `{name}` of --until was skipped by its `when`"
                );
                self.scope.skip(step);
                continue;
            }
            let may_give_result = schedule.may_give_result(step);
            let folder = if may_give_result { folders.for_result } else { folders.for_others };
            let output = self
                .run_step(step, folder)
                .map_err(|error| self.in_users_terms(error))
                .with_context(|| Detail(format!("job `{}`", step.name)))?;
            self.pass_on(step, &output);
            if may_give_result
                && result.as_ref().is_none_or(|(best, _)| schedule.wins_over(step, best))
            {
                result = Some((step, output));
            }
        }
        self.describe_kept_results()?;
        let (step, output) = result.context("every job was skipped by its `when`")?;
        Ok(Outcome { step, output, scope: self.scope })
    }

    /// Has an error name the user's files and steps, where a task knew only temporary paths.
    fn in_users_terms(&self, error: Error) -> Error {
        reworded(self.plan.inputs.name_originals(error), |message| {
            let mut renamed = self.plan.inputs.with_typed_names(message);
            for &name in self.givers.keys() {
                if let Some(Value::File(output)) = self.scope.get(name) {
                    let folder = output.source.trim_start_matches("file://");
                    let result = StepResult::in_message(name);
                    renamed = renamed.replace(&format!("{folder}/"), &format!("{result}, "));
                }
            }
            (renamed != message).then_some(renamed)
        })
    }

    /// Makes the job's output the result of each `run` step of which it is the last job so far.
    fn pass_on(&mut self, step: &'a Step, output: &str) {
        for result in self.plan.request.program.results_of(&step.name) {
            let giver = self.givers.entry(&result.name).or_insert(step);
            if giver.position <= step.position {
                *giver = step;
                self.scope.set_file(&result.name, output);
            }
        }
    }

    /// Makes the copy of each step's result an input like any other, with its own names.
    fn describe_kept_results(&self) -> Result<()> {
        let Some(keeper) = self.keeper else { return Ok(()) };
        for (result, giver) in &self.givers {
            keeper.describe(&giver.name, &self.plan.beside_result(result, &self.scope)?)?;
        }
        Ok(())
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

    /// Runs the rounds of a step within `folder`, and returns the output of the last.
    fn run_step(&mut self, step: &Step, folder: &str) -> Result<String> {
        let limit = plan::rounds(step, &self.scope)?;
        let until = step.repeat.as_ref().and_then(|repeat| repeat.until.as_ref());
        let output_of = |number| format!("{folder}/job{}-{number}", step.position);
        self.scope.begin_rounds(step);
        self.write_name_tables(step)?;
        for number in 1..=limit {
            self.announce(step, number);
            let round = match self.resume {
                Some(resume) => self.resume_round(step, number, resume)?,
                None => self.run_round(step, output_of(number))?,
            };
            if number > 1 && self.plan.request.storage.is_none() {
                // Nothing can name the round before any more, and a long loop would fill the disk.
                let _ = fs::remove_dir_all(output_of(number - 1));
            }
            self.record(step, &round)?;
            self.test_fail_if(step)?;
            let is_done = match until {
                Some(until) => values::holds(&self.scope, until)?,
                None => number == limit,
            };
            if is_done {
                return Ok(round.output);
            }
        }
        bail!("its `until` does not hold after the limit of {limit} rounds")
    }

    fn announce<'s>(&'s self, step: &'s Step, round: u32) {
        let giver_of = |name: &'s str| self.givers.get(name).map_or(name, |giver| &giver.name);
        let mut after: Vec<_> = step.needs.iter().map(|need| giver_of(&need.job)).collect();
        if round > 1 {
            after.push(&step.name);
        }
        self.events.send(Event::StepReached { name: &step.name, after: &after });
    }

    fn run_round(&self, step: &Step, output: String) -> Result<Round> {
        let mut job = self.plan.job(step, &self.scope, &self.locations, &output)?;
        if self.is_only_printed(step) {
            self.let_tasks_print(step, &mut job)?;
        }
        let counters = match stream_for(step, self.plan, &self.scope)? {
            Some(rest) => self.engine.run_on_stream(&job, rest, self.events)?,
            None => self.engine.run(&job, self.events)?,
        };
        Ok(Round { counters, output })
    }

    /// Takes the round from an earlier run if nothing that it depends on has changed.
    fn resume_round(&self, step: &Step, number: u32, resume: &ResumeFolder) -> Result<Round> {
        let fingerprint = fingerprint(self.plan, step, &self.scope, resume)?;
        let saved = resume.saved(&step.name, number, fingerprint);
        let output = paths::text(saved.output())?.to_owned();
        if let Some(counters) = saved.counters_if_done() {
            self.events.send(Event::Note(&format!("[{}] kept from an earlier run", step.name)));
            return Ok(Round { output, counters });
        }
        saved.clear()?;
        let round = self.run_round(step, output)?;
        saved.mark_done(&round.counters)?;
        Ok(round)
    }

    /// Whether it is certain that the step's parts will be printed, and used for no more.
    fn is_only_printed(&self, step: &Step) -> bool {
        let request = self.plan.request;
        let options = &request.options;
        let is_plain_run = options.output.is_none()
            && options.keep.is_none()
            && request.program.until.is_none()
            && !options.resume
            && request.storage.is_none();
        self.prints && is_plain_run && self.plan.schedule.is_certainly_last(step, &self.scope)
    }

    /// Tells the engine if the parts would only be copied to stdout, so that tasks may write there
    /// themselves. Otherwise it offers them the form in which to stand in for the `print` command.
    fn let_tasks_print(&self, step: &Step, job: &mut Job) -> Result<()> {
        let skip_print = self.plan.request.program.ending.skip_print.as_ref();
        if skip_print.is_some_and(|skip| skip.mentions_job(&step.name)) {
            return Ok(());
        }
        if matches!(self.plan.printer(&self.scope), Ok(None)) {
            job.properties.set(PRINTED, true);
        } else if let Some(form) = self.plan.printed_form().context("task-print")? {
            job.properties.set(PRINTED_FORM, form);
        }
        Ok(())
    }

    /// Makes the round's output and counters known to what follows.
    fn record(&mut self, step: &Step, round: &Round) -> Result<()> {
        let storage = self.plan.request.storage;
        let are_counters_lost = storage.is_some() && round.counters.iter().next().is_none();
        ensure!(
            !are_counters_lost || step.counters.is_empty(),
            "the pipeline needs the job's counters, but Hadoop gave none; \
             is its job history server running?"
        );
        if let Some(keeper) = self.keeper {
            keeper.keep(&step.name, Output { location: &round.output, storage })?;
        }
        self.scope.set_counters(step, |name| round.counters.named(name).to_string());
        self.scope.set_file(&step.name, &round.output);
        self.scope.set_file(PREVIOUS, &round.output);
        Ok(())
    }

    fn test_fail_if(&self, step: &Step) -> Result<()> {
        for test in &step.fail_if {
            if values::holds(&self.scope, &test.comparison)? {
                bail!(values::text(&self.scope, &test.message)?);
            }
        }
        Ok(())
    }
}
