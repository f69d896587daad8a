//! Runs the jobs and loops of a plan, and finds out which gives the result.

use anyhow::{Context, Result, ensure};
use job::Event;

use super::jobs::{Finished, JobRunner};
use super::{rounds, side_by_side};
use crate::language::{Repeat, Step};
use crate::plan::{self, Turn};
use crate::values::Scope;

/// What the jobs of a run have come to.
pub struct Outcome<'a> {
    /// The step that gave the result.
    pub step: &'a Step,
    /// The path or URI of its output.
    pub output: String,
    /// The scope after the last job.
    pub scope: Scope,
}

pub fn run_all<'a>(mut jobs: JobRunner<'a>) -> Result<Outcome<'a>> {
    let schedule = &jobs.plan.schedule;
    let mut result: Option<Finished> = None;
    let mut on_finished = |jobs: &mut JobRunner<'a>, finished: Finished<'a>| {
        if finished.step.repeat.is_none() {
            warn_of_misspelt_counters(jobs, finished.step);
        }
        pass_on(jobs, &finished);
        let wins = |best: &Finished| schedule.wins_over(finished.step, best.step);
        if schedule.may_give_result(finished.step) && result.as_ref().is_none_or(wins) {
            result = Some(finished);
        }
    };
    let is_same_loop = |turn: &Turn, next: &Turn| turn.step.loop_name() == next.step.loop_name();
    for turns in schedule.turns().chunk_by(is_same_loop) {
        if let Some(repeat) = &turns[0].step.repeat {
            for finished in run_loop(&mut jobs, repeat, turns)? {
                on_finished(&mut jobs, finished);
            }
        } else {
            let steps: Vec<_> = turns.iter().map(|turn| turn.step).collect();
            side_by_side::run(&mut jobs, &steps, &mut on_finished)?;
        }
    }
    describe_kept_results(&jobs)?;
    if let Some(name) = &jobs.plan.request.program.until {
        ensure!(result.is_some(), "the job `{name}` of --until was skipped by its `when`");
    }
    let Finished { step, output, .. } = result.context("every job was skipped by its `when`")?;
    Ok(Outcome { step, output, scope: jobs.scope })
}

/// Returns the jobs of its last round.
fn run_loop<'a>(
    jobs: &mut JobRunner<'a>,
    repeat: &Repeat,
    turns: &[Turn<'a>],
) -> Result<Vec<Finished<'a>>> {
    if plan::is_wanted(turns[0].step, &jobs.scope)? {
        return rounds::run(jobs, repeat, turns);
    }
    turns.iter().for_each(|turn| jobs.scope.skip_with_loop(turn.step));
    Ok(Vec::new())
}

fn warn_of_misspelt_counters(jobs: &JobRunner, step: &Step) {
    for warning in jobs.reported.misspelt(step) {
        jobs.events.send(Event::Warning(&warning));
    }
}

/// Makes the job's output the result of each step or loop of which it is the last job so far.
fn pass_on<'a>(jobs: &mut JobRunner<'a>, finished: &Finished<'a>) {
    let step = finished.step;
    for result in jobs.plan.request.program.results_of(&step.name) {
        let giver = jobs.givers.entry(&result.name).or_insert(step);
        if giver.position <= step.position {
            *giver = step;
            jobs.scope.set_file(&result.name, &finished.output);
        }
    }
}

/// Makes the copy of each step's result an input like any other, with its own names.
fn describe_kept_results(jobs: &JobRunner) -> Result<()> {
    let Some(keeper) = jobs.extras.keeper else { return Ok(()) };
    for (result, giver) in &jobs.givers {
        keeper.describe(&giver.name, &jobs.plan.beside_result(result, &jobs.scope)?)?;
    }
    Ok(())
}
