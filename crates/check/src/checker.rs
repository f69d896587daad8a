//! Would this give the same answer on a cluster? This is metamorphic testing.
//!
//! A [`Subject`] is run on a sample, first plainly and then with each change that must not alter
//! its answer. Only the final answer is compared, since a job may well leave it to the next to even
//! out a difference. If it differs, the change is made to ever more of the jobs from the last one
//! back, to find the one to blame.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use job::Engine;
use local::{CommandFailed, Role, Settings};
use protocol::capabilities::Capability;

use crate::answer::Answer;
use crate::changes::{self, Advice, CHANGES, Change, PLAIN, WITH_MENTIONED_FILES};
use crate::engine::TrialEngine;
use crate::sample;
use crate::seen::{Seen, SeenJob};
use crate::trial::Trial;

/// Runs the jobs on an engine, with so many reducers where they pin none. It may write in the
/// folder that it is given, and returns the folder of its result.
pub type Subject<'a> = &'a mut dyn FnMut(&dyn Engine, u32, &Path) -> Result<PathBuf>;

pub struct Verdict {
    pub text: String,
    pub has_findings: bool,
}

/// `home` is where the subject is written down, and so where files that it forgets to ship may lie.
pub fn run(scratch: &Path, home: &Path, settings: Settings, subject: Subject) -> Result<Verdict> {
    let mut checker = Checker { scratch, home, settings, subject };
    let Attempt { answer, seen } = checker.attempt(&PLAIN, 0)?;
    match answer {
        Ok(answer) => checker.try_changes(&Baseline { answer, seen }),
        Err(error) => checker.explain_failure(error, &seen),
    }
}

struct Checker<'a> {
    scratch: &'a Path,
    home: &'a Path,
    settings: Settings,
    subject: Subject<'a>,
}

/// One run of the subject.
struct Attempt {
    answer: Result<Answer>,
    seen: Seen,
}

/// The plain run, with which all others are compared.
struct Baseline {
    answer: Answer,
    seen: Seen,
}

/// The last job on which a change has an effect.
struct Blamed {
    /// Its place among the jobs, from 0.
    job: usize,
    effect: String,
}

impl Checker<'_> {
    /// Runs the subject with the change made to each job from the place `first_job` on.
    fn attempt(&mut self, change: &Change, first_job: usize) -> Result<Attempt> {
        let folder = tempfile::TempDir::with_prefix_in(sample::OUTPUT_PREFIX, self.scratch)?;
        let engine = TrialEngine::new(self.scratch, self.home, &self.settings, change, first_job);
        let result = (self.subject)(&engine, change.reducers, folder.path());
        let answer = result.and_then(|folder| Answer::read(&folder));
        Ok(Attempt { answer, seen: engine.into_seen() })
    }

    fn try_changes(&mut self, baseline: &Baseline) -> Result<Verdict> {
        let mut findings = baseline.seen.absolute_path_findings();
        let mut passed = Vec::new();
        let mut failed = Vec::new();
        for change in CHANGES.iter().filter(|change| (change.applies)(&baseline.seen)) {
            if change.is_implied_by.iter().any(|earlier| failed.contains(earlier)) {
                failed.push(change.name);
            } else if let Some(blamed) = self.blame_job(change, baseline)? {
                findings.push(self.describe(change, blamed, baseline)?);
                failed.push(change.name);
            } else {
                passed.push(change.name);
            }
            // Nothing more can be learned of an answer that changes by itself.
            if failed.contains(&PLAIN.name) {
                break;
            }
        }
        let has_findings = !findings.is_empty();
        let text = if has_findings { findings.join("\n\n") } else { all_clear(baseline, &passed) };
        Ok(Verdict { text: text + "\n", has_findings })
    }

    /// What the change does when it is made from `first_job` on, if anything.
    fn effect(
        &mut self,
        change: &Change,
        first_job: usize,
        baseline: &Baseline,
    ) -> Result<Option<String>> {
        let name = change.name;
        Ok(match self.attempt(change, first_job)?.answer {
            Ok(_) if baseline.seen.is_estimate => None,
            Ok(answer) => {
                let rows = baseline.answer.difference(&answer);
                rows.map(|rows| format!("the answer changes {name}{rows}"))
            }
            Err(error) => Some(format!("the run fails {name}\n  {}", job::message(&error))),
        })
    }

    /// `None` if the change has no effect.
    fn blame_job(&mut self, change: &Change, baseline: &Baseline) -> Result<Option<Blamed>> {
        let Some(effect_on_all) = self.effect(change, 0, baseline)? else { return Ok(None) };
        for job in (1..baseline.seen.jobs.len()).rev() {
            if let Some(effect) = self.effect(change, job, baseline)? {
                return Ok(Some(Blamed { job, effect }));
            }
        }
        Ok(Some(Blamed { job: 0, effect: effect_on_all }))
    }

    /// The finding for a change that has an effect: the job, the effect, and the way out.
    fn describe(&mut self, change: &Change, blamed: Blamed, baseline: &Baseline) -> Result<String> {
        // A change that changes nothing cannot point to a job, but the jobs' own outputs can.
        let place = if change.name == PLAIN.name {
            self.first_unsteady_job(&baseline.seen)?.unwrap_or(blamed.job)
        } else {
            blamed.job
        };
        let job = &baseline.seen.jobs[place];
        let advice = match change.advice {
            Advice::Text(text) => text.to_owned(),
            Advice::ShipFiles => changes::ship_files_advice(job),
            Advice::DropCapability => self.capability_advice(change, place, baseline)?,
        };
        Ok(format!("job `{}`: {}\n  {advice}", job.name, blamed.effect))
    }

    fn first_unsteady_job(&mut self, seen: &Seen) -> Result<Option<usize>> {
        let again = self.attempt(&PLAIN, 0)?.seen;
        let mut pairs = seen.jobs.iter().zip(&again.jobs);
        Ok(pairs.position(|(first, second)| first.digest != second.digest))
    }

    /// Switches the job's capabilities on one after another, and names the first with an effect.
    fn capability_advice(
        &mut self,
        change: &Change,
        place: usize,
        baseline: &Baseline,
    ) -> Result<String> {
        let job = &baseline.seen.jobs[place];
        for (index, capability) in Capability::ALL.iter().enumerate() {
            if !job.capabilities.contains(capability) {
                continue;
            }
            let trial = Trial { capabilities: &Capability::ALL[..=index], ..change.trial };
            if self.effect(&Change { trial, ..*change }, place, baseline)?.is_some() {
                return Ok(changes::false_capability_advice(*capability, job));
            }
        }
        Ok("It did not happen again. -D tabmill.capabilities=false avoids all of them.".to_owned())
    }

    /// The verdict when even the plain run fails. An error before any job ran is passed on.
    fn explain_failure(&mut self, error: Error, seen: &Seen) -> Result<Verdict> {
        let Some(job) = seen.jobs.last() else { return Err(error) };
        let message = job::message(&error);
        // A built-in reducer may need more rows than the sample has, as `kth` does.
        if let Some(failed) = error.downcast_ref::<CommandFailed>()
            && failed.is_built_in
            && failed.role == Role::Reducer
            && seen.is_cut
        {
            let text = format!(
                "job `{}` has no answer for the sample, so nothing was compared\n  {message}\n",
                job.name
            );
            return Ok(Verdict { text, has_findings: false });
        }
        let mut text = format!("job `{}` fails on the sample\n  {message}\n", job.name);
        if self.shipping_would_help(job, seen)? {
            text += &format!("  {}\n", changes::ship_files_advice(job));
        }
        Ok(Verdict { text, has_findings: true })
    }

    /// Whether the run gets past the job that failed if the files that it names are shipped.
    fn shipping_would_help(&mut self, failed: &SeenJob, seen: &Seen) -> Result<bool> {
        if failed.unshipped.is_empty() {
            return Ok(false);
        }
        let attempt = self.attempt(&WITH_MENTIONED_FILES, 0)?;
        Ok(attempt.answer.is_ok() || attempt.seen.jobs.len() > seen.jobs.len())
    }
}

/// The text of a verdict with no findings. It lists the changes that were tried.
fn all_clear(baseline: &Baseline, passed: &[&str]) -> String {
    let input = if baseline.seen.is_cut { sample::description() } else { "the whole input".into() };
    let list: String = passed.iter().map(|name| format!("\n  {name}")).collect();
    if baseline.seen.is_estimate {
        return format!(
            "The answer is an estimate, and so was not compared. On {input}, nothing fails{list}"
        );
    }
    match baseline.answer.len() {
        1 => format!("On {input}, the answer of 1 row is the same{list}"),
        rows => format!("On {input}, the answer of {rows} rows is the same{list}"),
    }
}
