//! Tries each change on the jobs, and makes a finding of each that alters their answer.

use std::collections::BTreeSet;

use anyhow::Result;
use protocol::capabilities::Capability;

use crate::experiments::Examination;
use crate::findings::blame::{Baseline, Blamed, Effect};
use crate::findings::{Finding, Findings, diagnosis, inspection, needs};
use crate::request::Kind;
use crate::trials::changes::{CHANGES, Change, PLAIN, SEVERAL_REDUCERS};
use crate::trials::{Attempt, Laboratory, Seen, SeenJob, Trial, Variation};

pub struct Comparer<'c, 'a> {
    laboratory: &'c mut Laboratory<'a>,
    baseline: &'c Baseline,
    findings: &'c mut Findings,
    /// The jobs whose rows have changed while the answer has not.
    evened_out: BTreeSet<&'c str>,
}

impl<'c, 'a> Comparer<'c, 'a> {
    pub fn new(
        laboratory: &'c mut Laboratory<'a>,
        baseline: &'c Baseline,
        findings: &'c mut Findings,
    ) -> Self {
        Comparer { laboratory, baseline, findings, evened_out: BTreeSet::new() }
    }

    /// Returns the names of the changes that had no effect.
    pub fn try_changes(mut self) -> Result<Vec<&'static str>> {
        let seen = &self.baseline.seen;
        let mut passed = Vec::new();
        let mut failed = Vec::new();
        for change in CHANGES.into_iter().filter(|change| (change.applies)(seen)) {
            let is_implied = change.is_implied_by.iter().any(|earlier| failed.contains(earlier));
            if is_implied || !self.passes(change)? {
                failed.push(change.name);
            } else {
                passed.push(change.name);
            }
            // Nothing more can be learned of an answer that changes by itself.
            if self.findings.has_open_of(Kind::Chance) {
                break;
            }
        }
        if !self.findings.has_open_of(Kind::Reducers) {
            for note in seen.distinct_jobs().filter_map(inspection::note_on_state) {
                self.findings.note(note);
            }
        }
        Ok(passed)
    }

    fn passes(&mut self, change: &Change) -> Result<bool> {
        let attempt = self.laboratory.attempt(Variation::of(change))?;
        let Some(effect) = self.baseline.effect_in(&attempt) else {
            self.look_past_answer(change, &attempt.seen);
            return Ok(true);
        };
        // Two runs may have agreed by luck, so an effect must come again before a change is blamed.
        if !change.is_plain()
            && !self.findings.has_open()
            && !self.passes_again(change, &attempt)?
        {
            return Ok(false);
        }
        let blamed = self.baseline.blame(self.laboratory, change, attempt.seen, effect)?;
        if !self.is_explained(change, &blamed) {
            let finding = self.describe(change, &blamed)?;
            self.findings.add(finding);
        }
        Ok(false)
    }

    /// Whether the plain run and the changed one each give the same answer once more. If not, this
    /// adds the finding for that.
    fn passes_again(&mut self, change: &Change, first: &Attempt) -> Result<bool> {
        if !self.passes(&PLAIN)? {
            return Ok(false);
        }
        let second = self.laboratory.attempt(Variation::of(change))?;
        let (Ok(first_rows), Ok(second_rows)) = (&first.answer, &second.answer) else {
            return Ok(true);
        };
        let Some(difference) = self.baseline.difference(first_rows, second_rows) else {
            return Ok(true);
        };
        let rows_differ =
            |job: &&SeenJob| second.seen.counterpart(job).is_some_and(|it| it.rows != job.rows);
        let job = first.seen.jobs.iter().find(rows_differ).unwrap_or(&first.seen.jobs[0]);
        let mut finding =
            Finding::new(Kind::Chance, &job.name, &format!("the answer changes {}", PLAIN.name));
        finding.details = difference.show();
        self.findings.add(finding.with(diagnosis::CHANCE));
        Ok(false)
    }

    /// Says what a change has shown although the answer is the same.
    fn look_past_answer(&mut self, change: &Change, changed: &Seen) {
        if let Some((job, _)) = self.baseline.differing_jobs(changed).next()
            && self.evened_out.insert(&job.name)
        {
            self.findings.note(format!(
                "job `{}` is the first whose rows change {}, but later jobs even that out on this input",
                job.name, change.name
            ));
        }
        if change.name != SEVERAL_REDUCERS.name {
            return;
        }
        // The sample has had a key for each reducer, but another input or more reducers may not.
        for job in self.baseline.seen.distinct_jobs() {
            let has_several = changed.counterpart(job).is_some_and(|after| after.reducers() > 1);
            if has_several && job.examination.reducer.fails_on_nothing {
                let finding =
                    Finding::new(Kind::Reducers, &job.name, "it fails if a reducer gets no key");
                self.findings.add(finding.with(diagnosis::FAILS_ON_NOTHING));
            }
        }
    }

    /// Whether a finding that is there already has this effect too.
    fn is_explained(&self, change: &Change, blamed: &Blamed) -> bool {
        let is_open = |kind| self.findings.has_open_of(kind);
        if matches!(&blamed.effect, Effect::Rows(difference) if difference.is_rounding) {
            return is_open(Kind::Rounding);
        }
        let Examination { reducer, stray_lines, .. } = self.baseline.examination_of(blamed.before);
        // Each task may write a log line of its own.
        let logs =
            is_open(Kind::Stdout) && (!stray_lines.is_empty() || reducer.row_of_no_key.is_some());
        match change.kind {
            Some(Kind::Splits | Kind::Combiner) => logs,
            // Each reducer loses a key, and a combiner runs once for each reducer.
            Some(Kind::Reducers) => {
                let loses_keys = is_open(Kind::LastKey) && reducer.lost_last_key.is_some();
                logs || loses_keys || (is_open(Kind::Combiner) && blamed.before.has_combiner())
            }
            // What a reducer gets wrong at a new key depends on which value comes first.
            Some(Kind::Order) => is_open(Kind::Reducers) && reducer.carried_state.is_some(),
            _ => false,
        }
    }

    /// The finding for a change that has an effect: the job, the effect, and the likely bug.
    fn describe(&mut self, change: &Change, blamed: &Blamed) -> Result<Finding> {
        let name = &blamed.before.name;
        let finding = match &blamed.effect {
            Effect::Failure(message) => {
                Finding::new(change.kind, name, &format!("the run fails {}", change.name))
                    .with(message)
            }
            Effect::Rows(difference) => {
                let finding =
                    Finding::new(change.kind, name, &format!("the answer changes {}", change.name));
                let finding = Finding { details: difference.show(), ..finding };
                if difference.is_rounding && change.may_round() {
                    return Ok(
                        Finding { kind: Some(Kind::Rounding), ..finding }.with(diagnosis::ROUNDING)
                    );
                }
                finding
            }
        };
        Ok(finding.with(self.likely_bug(change, blamed)?))
    }

    fn likely_bug(&mut self, change: &Change, blamed: &Blamed) -> Result<String> {
        let baseline = self.baseline;
        let dialect = self.laboratory.setting.request.dialect;
        let job = blamed.before;
        let examination = baseline.examination_of(job);
        Ok(match change.kind {
            Some(Kind::Files) => needs::files_advice(job, dialect),
            Some(Kind::Environment) => {
                let has_effect = |attempt: &Attempt| baseline.effect_in(attempt).is_some();
                needs::variables_advice(self.laboratory, job, has_effect)?
            }
            Some(Kind::Combiner) => diagnosis::of_combiner(&examination.combiner),
            Some(Kind::Splits) => diagnosis::of_splits(blamed).to_owned(),
            Some(Kind::Reducers) => {
                diagnosis::of_reducers(blamed, examination, change.merges_reducers, dialect)
            }
            Some(Kind::Order) => diagnosis::of_order(dialect),
            Some(_) => diagnosis::CHANCE.to_owned(),
            None => self.false_capability(change, job)?,
        })
    }

    /// Switches the job's capabilities on one after another, and names the first with an effect.
    fn false_capability(&mut self, change: &Change, job: &SeenJob) -> Result<String> {
        for (index, capability) in Capability::ALL.iter().enumerate() {
            if !job.capabilities.contains(capability) {
                continue;
            }
            let trial = Trial { capabilities: &Capability::ALL[..=index], ..change.trial };
            let change = Change { trial, ..*change };
            let attempt = self
                .laboratory
                .attempt(Variation::of(&change).only_in(&job.name, &self.baseline.seen))?;
            if self.baseline.effect_in(&attempt).is_some() {
                return Ok(diagnosis::of_capability(*capability, job));
            }
        }
        Ok("It did not happen again. -D tabmill.capabilities=false avoids all of them.".to_owned())
    }
}
