//! What a change does to the answer, and which job is the first to blame for that.
//!
//! A job may rightly leave it to the next to even out a difference, as when each reducer keeps its
//! own top ten. So a job is to blame only if the answer changes when that job alone gets the change.

use anyhow::Result;

use crate::experiments::Examination;
use crate::rows::{Difference, Rows};
use crate::trials::changes::{Change, PLAIN};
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
    /// What sets the answer of an attempt with this change apart from this one.
    pub fn effect_in(&self, attempt: &Attempt, change: &Change) -> Option<Effect> {
        match &attempt.answer {
            Ok(answer) => self.difference(&self.answer, answer, change).map(Effect::Rows),
            Err(error) => Some(Effect::Failure(job::message(error))),
        }
    }

    pub fn difference(&self, before: &Rows, after: &Rows, change: &Change) -> Option<Difference> {
        let mut difference = Difference::between(before, after)?;
        difference.is_rounding &= change.may_round();
        let is_allowed = !self.compares_rows || (difference.is_rounding && self.allows_rounding);
        (!is_allowed).then_some(difference)
    }

    /// The user's jobs whose rows differ in the changed run, in order.
    pub fn differing_jobs<'a>(
        &'a self,
        changed: &Seen,
        change: &Change,
    ) -> impl Iterator<Item = (&'a SeenJob, Difference)> {
        self.seen.jobs.iter().filter_map(|before| {
            let after = changed.counterpart(before)?;
            Some((before, self.difference(before.rows.as_ref()?, after.rows.as_ref()?, change)?))
        })
    }

    /// The experiments look at a job only in its first round.
    pub fn examination_of<'a>(&'a self, job: &'a SeenJob) -> &'a Examination {
        &self.seen.first_round_of(&job.name).unwrap_or(job).examination
    }

    /// `on_all` is the run in which every job got the change, and `effect` is what that did.
    pub fn blame(
        &self,
        laboratory: &mut Laboratory,
        change: &Change,
        on_all: Seen,
        effect: Effect,
    ) -> Result<Blamed<'_>> {
        let mut variation = Variation::of(change);
        let mut blamed = match self.isolate(laboratory, change, &on_all)? {
            Some(alone) => {
                variation = variation.only_in(&alone.before.name, &self.seen);
                self.trace(Some(alone.before), change, alone.changed, alone.effect)
            }
            None => self.trace(None, change, on_all, effect),
        };
        if let Effect::Failure(message) = &mut blamed.effect {
            *message = laboratory.search(variation, message)?;
        }
        Ok(blamed)
    }

    /// The first job that alters the answer when it alone gets the change.
    fn isolate(
        &self,
        laboratory: &mut Laboratory,
        change: &Change,
        on_all: &Seen,
    ) -> Result<Option<Blamed<'_>>> {
        // A change that changes nothing cannot be made to one job alone.
        if self.seen.distinct_jobs().count() == 1 || *change == PLAIN {
            return Ok(None);
        }
        for job in self.seen.distinct_jobs().filter(|job| self.may_be_affected(job, on_all)) {
            let attempt =
                laboratory.attempt(Variation::of(change).only_in(&job.name, &self.seen))?;
            if let Some(effect) = self.effect_in(&attempt, change) {
                return Ok(Some(Blamed { before: job, changed: attempt.seen, effect }));
            }
        }
        Ok(None)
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
        change: &Change,
        changed: Seen,
        effect: Effect,
    ) -> Blamed<'a> {
        // A job that is not the user's is taken to be right. It has only handed on other parts.
        let users_culprit = culprit.filter(|job| job.is_users());
        let is_suspect =
            |job: &SeenJob| users_culprit.is_none_or(|culprit| culprit.name == job.name);
        let first_difference =
            self.differing_jobs(&changed, change).find(|(job, _)| is_suspect(job));
        if let Some((before, difference)) = first_difference {
            return Blamed { before, changed, effect: Effect::Rows(difference) };
        }
        let last = changed.jobs.last().and_then(|last| self.seen.first_round_of(&last.name));
        let before = match effect {
            Effect::Failure(_) => users_culprit.or(last),
            Effect::Rows(_) => culprit.or(last),
        };
        let before = before.unwrap_or(&self.seen.jobs[0]);
        Blamed { before, changed, effect }
    }
}
