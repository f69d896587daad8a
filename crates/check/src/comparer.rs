//! Tries each change on the jobs, and makes a finding of each that alters their answer.

use std::collections::BTreeSet;

use anyhow::Result;
use protocol::capabilities::Capability;

use crate::experiments::Examination;
use crate::findings::blame::{Baseline, Blamed, Effect};
use crate::findings::{Finding, Findings, diagnosis, inspection, needs};
use crate::request::Kind;
use crate::trials::changes::{CHANGES, Change, NO_COMBINER, PLAIN, SEVERAL_REDUCERS};
use crate::trials::{Attempt, Laboratory, Seen, SeenJob, Trial, Variation};

/// How often a run that shows an effect is repeated, to see whether that is by chance.
const REPEATS: usize = 2;

#[derive(Default)]
struct Tried {
    /// The names of the changes that had no effect.
    passed: Vec<&'static str>,
    /// The changes that were not made, since they include one that had an effect.
    skipped: Vec<&'static Change>,
}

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
        let Tried { mut passed, skipped } = self.try_each(CHANGES)?;
        // If nothing is open, these were skipped for a finding that the user has allowed.
        if !skipped.is_empty() && !self.findings.has_open() {
            let retried = self.retry_without_combiner(&skipped)?;
            for change in skipped.iter().filter(|change| !retried.contains(&change.name)) {
                self.findings
                    .note(format!("because of that, nothing is known of a run {}", change.name));
            }
            passed.extend(retried);
        }
        if !self.findings.has_open_of(Kind::Reducers) {
            for note in seen.distinct_jobs().filter_map(inspection::note_on_state) {
                self.findings.note(note);
            }
        }
        Ok(passed)
    }

    fn try_each(&mut self, changes: impl IntoIterator<Item = &'static Change>) -> Result<Tried> {
        let mut tried = Tried::default();
        let mut failed = Vec::new();
        for change in changes.into_iter().filter(|change| (change.applies)(&self.baseline.seen)) {
            if change.is_implied_by.iter().any(|earlier| failed.contains(earlier)) {
                tried.skipped.push(change);
                failed.push(change);
            } else if self.passes(change)? {
                tried.passed.push(change.name);
            } else {
                failed.push(change);
            }
            // Nothing more can be learned of an answer that changes by itself.
            if self.findings.has_open_of(Kind::Chance) {
                break;
            }
        }
        Ok(tried)
    }

    /// If the combiner may alter the answer, changes that leave it out are compared with a run that
    /// does so too. Returns the names of those that pass.
    fn retry_without_combiner(&mut self, skipped: &[&'static Change]) -> Result<Vec<&'static str>> {
        if !self.findings.allowed.contains(&Kind::Combiner) {
            return Ok(Vec::new());
        }
        let Attempt { answer: Ok(answer), seen } =
            self.laboratory.attempt(Variation::of(&NO_COMBINER))?
        else {
            return Ok(Vec::new());
        };
        let baseline = Baseline { answer, seen, ..*self.baseline };
        let changes = skipped.iter().copied().filter(|change| change.leaves_out_combiner());
        Ok(Comparer::new(self.laboratory, &baseline, self.findings).try_each(changes)?.passed)
    }

    /// Whether the change has no effect. If it has one, this adds the finding.
    fn passes(&mut self, change: &Change) -> Result<bool> {
        let attempt = self.laboratory.attempt(Variation::of(change))?;
        let Some(effect) = self.baseline.effect_in(&attempt, change) else {
            self.look_past_answer(change, &attempt.seen);
            return Ok(true);
        };
        // The first two runs may have agreed by luck, and chance must not be blamed on a change.
        if *change != PLAIN
            && !self.findings.has_open()
            && let Some(finding) = self.unsteadiness(change, &attempt)?
        {
            self.findings.add(finding);
            return Ok(false);
        }
        let blamed = self.baseline.blame(self.laboratory, change, attempt.seen, effect)?;
        if !self.is_explained(change, &blamed) {
            let finding = self.describe(change, &blamed)?;
            self.findings.add(finding);
        }
        Ok(false)
    }

    /// Repeats the run with a change, and returns a finding if that gives another answer than
    /// `first`.
    fn unsteadiness(&mut self, change: &Change, first: &Attempt) -> Result<Option<Finding>> {
        let Ok(first_rows) = &first.answer else { return Ok(None) };
        for _ in 0..REPEATS {
            let again = self.laboratory.attempt(Variation::of(change))?;
            let Ok(rows) = &again.answer else { continue };
            let Some(difference) = self.baseline.difference(first_rows, rows, &PLAIN) else {
                continue;
            };
            let rows_differ =
                |job: &&SeenJob| again.seen.counterpart(job).is_some_and(|it| it.rows != job.rows);
            let job = first.seen.jobs.iter().find(rows_differ).unwrap_or(&first.seen.jobs[0]);
            let finding = Finding::new(
                Kind::Chance,
                &job.name,
                &format!("the answer changes {}", PLAIN.name),
            );
            return Ok(Some(
                Finding { details: difference.show(), ..finding }.with(diagnosis::CHANCE),
            ));
        }
        Ok(None)
    }

    /// Says what a change has shown although the answer is the same.
    fn look_past_answer(&mut self, change: &Change, changed: &Seen) {
        if let Some((job, _)) = self.baseline.differing_jobs(changed, change).next()
            && self.evened_out.insert(&job.name)
        {
            self.findings.note(format!(
                "job `{}` is the first whose rows change {}, but later jobs even that out on this input",
                job.name, change.name
            ));
        }
        if *change != SEVERAL_REDUCERS {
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
            Some(Kind::Order) => {
                logs || (is_open(Kind::Reducers) && reducer.carried_state.is_some())
            }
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
                if difference.is_rounding {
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
                let has_effect = |attempt: &Attempt| baseline.effect_in(attempt, change).is_some();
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
            if self.baseline.effect_in(&attempt, &change).is_some() {
                return Ok(diagnosis::of_capability(*capability, job));
            }
        }
        Ok("It did not happen again. -D tabmill.capabilities=false avoids all of them.".to_owned())
    }
}
