//! Which steps of a call may run, and which of them may give the result.

use anyhow::{Result, bail};

use crate::language::{SEPARATOR, Step, Use, suggestion};
use crate::program::{Program, StepResult};
use crate::values::{Scope, holds};

/// A step that may run.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub step: &'a Step,
    /// Whether only a run can tell if it is skipped, as when its `when` names an earlier job.
    pub is_conditional: bool,
}

pub struct Schedule<'a> {
    program: &'a Program,
    /// In the order in which they run.
    turns: Vec<Turn<'a>>,
    /// The steps that may give the result because of `--until`. They are in the last block.
    until: Option<Vec<&'a Step>>,
    /// Whether `--until` left out a step that might have given the pipeline's own result.
    is_cut_short: bool,
}

impl<'a> Schedule<'a> {
    /// Leaves out each step whose `when` is already known not to hold, and notes that in `scope`.
    pub fn new(program: &'a Program, scope: &mut Scope) -> Result<Schedule<'a>> {
        let mut turns: Vec<Turn> = Vec::new();
        for step in &program.steps {
            let names_earlier_job = |when| turns.iter().any(|turn| turn.step.is_mentioned_by(when));
            let is_open = step.when.as_ref().is_some_and(names_earlier_job);
            if is_open || is_wanted(step, scope)? {
                turns.push(Turn { step, is_conditional: is_open || step.when_in_round.is_some() });
            } else {
                scope.skip_with_loop(step);
            }
        }
        Ok(Schedule { program, turns, until: None, is_cut_short: false })
    }

    /// Drops the steps after the job or loop of this name, for `--until`.
    pub fn stop_after(&mut self, name: &str) -> Result<()> {
        let named = self.jobs_named(name);
        let Some(&until) = named.iter().max_by_key(|step| step.position) else {
            let results = self.program.results.iter().map(|result| result.name.as_str());
            let outermost = results.filter(|name| !name.contains(SEPARATOR));
            let hint =
                suggestion(name, outermost.chain(self.steps().map(|step| step.name.as_str())));
            bail!("--until `{name}` names no job that runs{hint}");
        };
        let is_cut_short = self.steps().any(|step| step.position > until.position);
        self.is_cut_short = is_cut_short;
        self.until = Some(named);
        // A loop runs whole, even if only one of its jobs is named.
        let is_needed =
            |turn: &Turn| turn.step.name == until.name || turn.step.shares_loop_with(until);
        self.turns.truncate(self.turns.iter().rposition(is_needed).map_or(0, |last| last + 1));
        Ok(())
    }

    pub fn turns(&self) -> &[Turn<'a>] {
        &self.turns
    }

    /// The job of this name, or the jobs of the loop of this name.
    pub fn jobs_named(&self, name: &str) -> Vec<&'a Step> {
        self.steps().filter(|step| step.name == name || step.loop_name() == Some(name)).collect()
    }

    /// Each block is a job by itself, or all jobs of a loop.
    pub fn blocks(&self) -> impl Iterator<Item = &[Turn<'a>]> {
        self.turns.chunk_by(|turn, next| turn.step.shares_loop_with(next.step))
    }

    pub fn steps(&self) -> impl Iterator<Item = &'a Step> {
        self.turns.iter().map(|turn| turn.step)
    }

    /// Whether the result is not the one that `beside` and `print` are about.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    fn is_until(&self, step: &Step) -> bool {
        self.until.iter().flatten().any(|until| until.name == step.name)
    }

    /// Whether `step` takes the place of `other` as the result, if both run.
    pub fn wins_over(&self, step: &Step, other: &Step) -> bool {
        let rank = |step: &Step| (self.is_until(step), step.position);
        rank(step) > rank(other)
    }

    /// Whether there is a way for the run to go in which this step gives the result.
    pub fn may_give_result(&self, step: &Step) -> bool {
        if self.until.is_some() {
            return self.is_until(step);
        }
        self.givers_among(&self.program.last_jobs).iter().any(|turn| turn.step.name == step.name)
    }

    /// The turns that may give the result of a step. Of those that run, the last one here does.
    pub fn givers_of(&self, result: &StepResult) -> Vec<Turn<'a>> {
        self.givers_among(&result.jobs)
    }

    fn givers_among(&self, jobs: &[String]) -> Vec<Turn<'a>> {
        let mut turns = self.turns.clone();
        turns.retain(|turn| jobs.contains(&turn.step.name));
        turns.sort_by_key(|turn| turn.step.position);
        let last_sure_one = turns.iter().rposition(|turn| !turn.is_conditional);
        turns.split_off(last_sure_one.unwrap_or(0))
    }

    /// The names under which other jobs may get the step's output.
    pub fn names_of_output(&self, step: &'a Step) -> Vec<&'a str> {
        let may_give = |result: &&StepResult| {
            self.givers_of(result).iter().any(|turn| turn.step.name == step.name)
        };
        let results = self.program.results_of(&step.name).filter(may_give);
        results.map(|result| result.name.as_str()).chain([step.name.as_str()]).collect()
    }

    /// Whether `step` names `other`, or a result that that may give.
    pub fn needs(&self, step: &Step, other: &Step) -> bool {
        let results = self.program.results_of(&other.name).map(|result| result.name.as_str());
        results.chain([other.name.as_str()]).any(|name| {
            step.needs.iter().any(|need| need.job == name)
                || step.when.as_ref().is_some_and(|when| when.mentions_job(name))
        })
    }

    /// Whether it is certain, just before the step runs, that no job will run after it and that it
    /// will give the result.
    pub fn is_certainly_last(&self, step: &Step, scope: &Scope) -> bool {
        let later = self.steps().skip_while(|other| other.name != step.name).skip(1);
        let winners = self.steps().filter(|other| self.wins_over(other, step));
        let is_skipped = |other| is_sure_to_be_skipped(other, &[step], scope);
        step.repeat.is_none() && later.chain(winners).all(is_skipped)
    }

    /// The steps that may run after this one, as far as is known just before it runs.
    pub fn may_run_after(&self, step: &Step, scope: &Scope) -> Vec<&'a Step> {
        let to_come: Vec<_> = self.steps().skip_while(|other| other.name != step.name).collect();
        let later = to_come.iter().copied().skip(1);
        later.filter(|other| !is_sure_to_be_skipped(other, &to_come, scope)).collect()
    }

    /// The most that any job which may run does with the step's output.
    pub fn use_of(&self, step: &'a Step) -> Use {
        let most_of = |name| self.steps().map(|reader| reader.use_of(name)).max();
        self.names_of_output(step).into_iter().filter_map(most_of).max().unwrap_or_default()
    }
}

/// Whether the step's `when` does not hold, and names none of the jobs that are `to_come`.
fn is_sure_to_be_skipped(step: &Step, to_come: &[&Step], scope: &Scope) -> bool {
    let Some(when) = &step.when else { return false };
    let is_settled = !to_come.iter().any(|open| open.is_mentioned_by(when));
    is_settled && matches!(holds(scope, when), Ok(false))
}

/// Whether the step's `when` holds, or it has none.
pub fn is_wanted(step: &Step, scope: &Scope) -> Result<bool> {
    let Some(when) = &step.when else { return Ok(true) };
    holds(scope, when).map_err(|error| step.error("when", error))
}

/// The same for the `when` that a job of a loop has for each round.
pub fn is_wanted_in_round(step: &Step, scope: &Scope) -> Result<bool> {
    let Some(when) = &step.when_in_round else { return Ok(true) };
    holds(scope, when).map_err(|error| step.error("when", error))
}
