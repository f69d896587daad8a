//! What a change does to the answer, and which job is the first to blame for that.
//!
//! A job may rightly leave it to the next to even out a difference, as when each reducer keeps its
//! own top ten. So a job is to blame only if the answer changes when that job alone gets the change.

use anyhow::Result;

use crate::rows::{Difference, Rows};
use crate::trials::changes::Change;
use crate::trials::{Attempt, Laboratory, Seen, SeenJob, Variation};

/// The plain run, with which all others are compared.
pub struct Baseline {
    pub answer: Rows,
    pub seen: Seen,
    /// If not, only a failure counts as an effect.
    pub compares_rows: bool,
    pub allows_rounding: bool,
}

pub enum Effect {
    /// The message of the run's failure.
    Failure(String),
    Rows(Difference),
}

/// A job, and what the change has done from there on.
pub struct Blamed<'a> {
    /// The job in the plain run, in the first round that shows the effect.
    pub before: &'a SeenJob,
    /// The changed run.
    pub changed: Seen,
    /// If it is about rows, those are the job's own, as far as they were kept.
    pub effect: Effect,
}

impl Baseline {
    /// What sets the attempt's answer apart from this one.
    pub fn effect_in(&self, attempt: &Attempt) -> Option<Effect> {
        match &attempt.answer {
            Ok(answer) => self.difference(&self.answer, answer).map(Effect::Rows),
            Err(error) => Some(Effect::Failure(job::message(error))),
        }
    }

    pub fn difference(&self, before: &Rows, after: &Rows) -> Option<Difference> {
        let difference = Difference::between(before, after)?;
        let is_allowed = !self.compares_rows || (difference.is_rounding && self.allows_rounding);
        (!is_allowed).then_some(difference)
    }

    /// The user's jobs whose rows differ in the changed run, in order.
    pub fn differing_jobs<'a>(
        &'a self,
        changed: &Seen,
    ) -> impl Iterator<Item = (&'a SeenJob, Difference)> {
        self.seen.jobs.iter().filter_map(|before| {
            let after = changed.counterpart(before)?;
            Some((before, self.difference(before.rows.as_ref()?, after.rows.as_ref()?)?))
        })
    }

    /// `on_all` is the attempt in which every job got the change, and `effect` is what that did.
    pub fn blame(
        &self,
        laboratory: &mut Laboratory,
        change: &Change,
        on_all: Attempt,
        effect: Effect,
    ) -> Result<Blamed<'_>> {
        let jobs: Vec<_> = self.seen.distinct_jobs().collect();
        // A change that changes nothing cannot be made to one job alone.
        if jobs.len() > 1 && !change.is_plain() {
            for job in jobs.into_iter().filter(|job| self.may_be_affected(job, &on_all.seen)) {
                let only = Some((job.name.as_str(), &self.seen));
                let attempt = laboratory.attempt(Variation { only, ..Variation::of(change) })?;
                if let Some(effect) = self.effect_in(&attempt) {
                    return Ok(self.trace(Some(job), attempt.seen, effect));
                }
            }
        }
        Ok(self.trace(None, on_all.seen, effect))
    }

    /// Only a job outside of a loop can be cleared by its rows, since not all rounds are kept.
    fn may_be_affected(&self, job: &SeenJob, changed: &Seen) -> bool {
        let rows_after = changed.counterpart(job).and_then(|after| after.rows.as_ref());
        job.job.round().is_some() || job.rows.is_none() || job.rows.as_ref() != rows_after
    }

    /// Finds the effect in the output of the culprit. If none is known, that is the first job whose
    /// rows differ, or else the one with which the changed run has ended.
    fn trace<'a>(
        &'a self,
        culprit: Option<&'a SeenJob>,
        changed: Seen,
        effect: Effect,
    ) -> Blamed<'a> {
        let is_suspect = |job: &SeenJob| culprit.is_none_or(|culprit| culprit.name == job.name);
        let first_difference = self.differing_jobs(&changed).find(|(job, _)| is_suspect(job));
        if let Some((before, difference)) = first_difference {
            return Blamed { before, changed, effect: Effect::Rows(difference) };
        }
        let last = changed.jobs.last().and_then(|last| self.seen.first_round_of(&last.name));
        let before = culprit.or(last).unwrap_or(&self.seen.jobs[0]);
        Blamed { before, changed, effect }
    }
}
