//! Runs the rounds of a loop.
//!
//! A long loop would fill the disk, so an output goes as soon as nothing can name it. That is when
//! the next round begins or, for the output that is then `$(previous)`, when that round is whole.

use anyhow::{Context, Result, bail};
use job::{Counters, Event};

use super::jobs::{Finished, InLoop, JobRunner};
use crate::language::{AtLimit, Repeat, Step, Use};
use crate::plan::{self, Turn};
use crate::values::{self, Value};

/// Returns the jobs of the last round.
pub fn run<'a>(
    jobs: &mut JobRunner<'a>,
    repeat: &Repeat,
    turns: &[Turn<'a>],
) -> Result<Vec<Finished<'a>>> {
    let limit = plan::rounds(repeat, &jobs.scope)?;
    jobs.scope.begin_loop(repeat);
    let mut looping = Looping { jobs, repeat, turns, limit };
    let mut round = match looping.recall_rounds()? {
        Some(recalled) => recalled,
        None => looping.run_round(None)?,
    };
    while looping.goes_on(&round)? {
        round = looping.run_round(Some(&round))?;
    }
    looping.finish(round)
}

/// A whole round.
#[derive(Clone)]
struct Round<'a> {
    number: u32,
    /// The jobs that ran, in the order of the file. There is at least one.
    jobs: Vec<Finished<'a>>,
}

impl<'a> Round<'a> {
    /// The job that gives its output.
    fn last(&self) -> &Finished<'a> {
        self.jobs.last().expect("a round has a job")
    }
}

struct Looping<'l, 'a> {
    jobs: &'l mut JobRunner<'a>,
    repeat: &'l Repeat,
    turns: &'l [Turn<'a>],
    limit: u32,
}

impl<'a> Looping<'_, 'a> {
    /// Whether another round is to follow this one, which must be the latest in the scope.
    fn goes_on(&self, round: &Round) -> Result<bool> {
        Ok(round.number < self.limit && self.has_converged()? != Some(true))
    }

    /// `None` if the loop has no `until`.
    fn has_converged(&self) -> Result<Option<bool>> {
        let Some(until) = &self.repeat.until else { return Ok(None) };
        let holds = values::holds(&self.jobs.scope, until);
        holds.map(Some).map_err(|error| self.repeat.place.child("until").error(error))
    }

    fn run_round(&mut self, before: Option<&Round<'a>>) -> Result<Round<'a>> {
        let (previous, spent) = before.and_then(|before| before.jobs.split_last()).unzip();
        spent.into_iter().flatten().for_each(|job| self.jobs.discard(job));
        let run = |jobs: &mut JobRunner<'a>, step: &'a Step, number| {
            let follows =
                step.use_of_previous != Use::Unread || step.loop_name() == Some(&step.name);
            let after = if follows { previous.map(|job| job.step.name.as_str()) } else { None };
            jobs.run(step, InLoop { round: Some(number), after }).map(Some)
        };
        let round = self.next_round(before, run)?.expect("each job was run");
        if let Some(job) = previous {
            self.jobs.discard(job);
        }
        Ok(round)
    }

    /// Follows the loop through what `--resume` has noted, as far as that goes. Returns the last
    /// round from which the loop can go on, and leaves the scope as it was after that round.
    fn recall_rounds(&mut self) -> Result<Option<Round<'a>>> {
        if self.jobs.extras.resume.is_none() {
            return Ok(None);
        }
        let mut best = None;
        let mut best_scope = self.jobs.scope.clone();
        let mut latest = None;
        while let Some(round) = self.next_round(latest.as_ref(), JobRunner::recall)? {
            let goes_on = self.goes_on(&round)?;
            let needed = if goes_on { std::slice::from_ref(round.last()) } else { &round.jobs };
            if needed.iter().all(|job| !job.is_gone) {
                best = Some(round.clone());
                best_scope = self.jobs.scope.clone();
            }
            if !goes_on {
                break;
            }
            latest = Some(round);
        }
        self.jobs.scope = best_scope;
        if let Some(Round { number, jobs }) = &best {
            let note = format!("[{}] round {number} is kept from an earlier run", self.repeat.name);
            self.jobs.events.send(Event::Note(&note));
            jobs.iter()
                .filter(|job| !job.is_gone)
                .try_for_each(|job| self.jobs.keep(&job.step.name, job))?;
        }
        Ok(best)
    }

    /// Has `get` give each job of the round after `before`. `None` if it cannot give one of them.
    fn next_round(
        &mut self,
        before: Option<&Round<'a>>,
        get: impl Fn(&mut JobRunner<'a>, &'a Step, u32) -> Result<Option<Finished<'a>>>,
    ) -> Result<Option<Round<'a>>> {
        let repeat = self.repeat;
        let number = before.map_or(1, |before| before.number + 1);
        if let Some(before) = before {
            self.jobs.scope.carry_over(repeat, &before.last().output);
        }
        self.jobs.scope.set_round(repeat, Value::word(number));

        let mut jobs = Vec::new();
        let mut counters = Counters::default();
        for &Turn { step, .. } in self.turns {
            if !plan::is_wanted_in_round(step, &self.jobs.scope)? {
                self.jobs.scope.skip(step);
                continue;
            }
            let Some(finished) = get(self.jobs, step, number)? else { return Ok(None) };
            counters.add_all(&finished.counters);
            jobs.push(finished);
        }
        jobs.sort_by_key(|job| job.step.position);
        let last = jobs.last().with_context(|| {
            format!(
                "in round {number}, each job of the loop `{}` is skipped by its `when`",
                repeat.name
            )
        })?;
        let scope = &mut self.jobs.scope;
        scope.set_counters(&repeat.name, &repeat.counters, |name| counters.named(name).to_string());
        scope.set_file(&repeat.name, &last.output);
        Ok(Some(Round { number, jobs }))
    }

    /// Says what is doubtful about the way in which the loop has ended with this round.
    fn finish(self, round: Round<'a>) -> Result<Vec<Finished<'a>>> {
        let Looping { repeat, limit, .. } = self;
        if round.last().step.name != repeat.name {
            self.jobs.keep(&repeat.name, round.last())?;
        }
        for warning in self.jobs.reported.of_loop(repeat, &self.jobs.plan.schedule, round.number) {
            self.jobs.events.send(Event::Warning(&warning));
        }
        if self.has_converged()? == Some(false) {
            let problem = format!("its `until` does not hold after the limit of {limit} rounds");
            if repeat.at_limit == AtLimit::Fail {
                bail!(
                    "the loop `{}` has failed: {problem}; raise `limit`, or set `at-limit: keep`",
                    repeat.name
                );
            }
            let note = format!("[{}] {problem}, and the last is kept", repeat.name);
            self.jobs.events.send(Event::Note(&note));
        }
        Ok(round.jobs)
    }
}
