//! Runs the jobs and loops of a plan in turn, and finds out which gives the result.

use anyhow::{Context, Result, ensure};
use job::Event;

use super::jobs::{Finished, InLoop, JobRunner};
use super::rounds;
use crate::language::Step;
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

pub fn run_all(mut jobs: JobRunner) -> Result<Outcome> {
    let schedule = &jobs.plan.schedule;
    let mut result: Option<Finished> = None;
    for block in schedule.blocks() {
        for finished in run_block(&mut jobs, block)? {
            pass_on(&mut jobs, &finished);
            let wins = |best: &Finished| schedule.wins_over(finished.step, best.step);
            if schedule.may_give_result(finished.step) && result.as_ref().is_none_or(wins) {
                result = Some(finished);
            }
        }
    }
    describe_kept_results(&jobs)?;
    if let Some(name) = &jobs.plan.request.program.until {
        ensure!(result.is_some(), "the job `{name}` of --until was skipped by its `when`");
    }
    let Finished { step, output, .. } = result.context("every job was skipped by its `when`")?;
    Ok(Outcome { step, output, scope: jobs.scope })
}

/// Returns the jobs that have run. Of a loop, these are those of its last round.
fn run_block<'a>(jobs: &mut JobRunner<'a>, block: &[Turn<'a>]) -> Result<Vec<Finished<'a>>> {
    let step = block[0].step;
    if !plan::is_wanted(step, &jobs.scope)? {
        block.iter().for_each(|turn| jobs.scope.skip_with_loop(turn.step));
        return Ok(Vec::new());
    }
    if let Some(repeat) = &step.repeat {
        return rounds::run(jobs, repeat, block);
    }
    let finished = jobs.run(step, InLoop::default())?;
    for warning in jobs.reported.misspelt(step) {
        jobs.events.send(Event::Warning(&warning));
    }
    Ok(vec![finished])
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
