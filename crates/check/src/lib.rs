//! Would this give the same answer on a cluster?
//!
//! A [`Subject`] is run on a sample, first plainly and then with each change that a cluster is free
//! to make. Only the final answer is compared, since a job may well leave it to the next to even
//! out a difference. If it differs, the change is made to ever more of the jobs from the last one
//! back, to find the one to blame.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod answer;
mod changes;
mod engine;
mod unshipped;

use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use job::Engine;
use local::{CommandFailed, SAMPLE_BYTES, SAMPLE_FILES, Settings, TRIAL_FOLDER};
use protocol::text::human_size;

use answer::Answer;
use changes::{CHANGES, Change, PLAIN, WITH_MENTIONED_FILES};
use engine::{Seen, TrialEngine};

/// Runs the jobs on an engine, with so many reducers where they pin none. It may write in the
/// folder that it is given, and returns that of its result.
pub type Subject<'a> = &'a mut dyn FnMut(&dyn Engine, u32, &Path) -> Result<PathBuf>;

pub struct Verdict {
    pub text: String,
    pub has_findings: bool,
}

struct Checker<'a> {
    scratch: &'a Path,
    home: &'a Path,
    settings: Settings,
    subject: Subject<'a>,
}

/// `home` is where the subject is written down, and so where files that it forgets to ship may lie.
pub fn run(scratch: &Path, home: &Path, settings: Settings, subject: Subject) -> Result<Verdict> {
    let mut checker = Checker { scratch, home, settings, subject };
    let (plain, seen) = checker.attempt(&PLAIN, 0)?;
    let plain = match plain {
        Ok(answer) => answer,
        Err(error) => return checker.explain_failure(error, &seen),
    };
    let (mut findings, mut passed, mut failed) = (seen.absolute_paths(), Vec::new(), Vec::new());
    for change in CHANGES.iter().filter(|change| (change.applies)(&seen)) {
        if change.is_implied_by.iter().any(|earlier| failed.contains(earlier)) {
            failed.push(change.name);
            continue;
        }
        match checker.find(change, &plain, &seen)? {
            Some(finding) => {
                findings.push(finding);
                failed.push(change.name);
            }
            None => passed.push(change.name),
        }
        // Nothing can be learned of an answer that changes by itself.
        if passed.is_empty() {
            break;
        }
    }
    let sample = match seen.is_cut {
        true => {
            format!("the first {} of up to {SAMPLE_FILES} files", human_size(SAMPLE_BYTES as u64))
        }
        false => "the whole input".to_owned(),
    };
    let has_findings = !findings.is_empty();
    let text = match passed.iter().map(|name| format!("\n  {name}")).collect::<String>() {
        _ if has_findings => findings.join("\n\n"),
        list if seen.is_estimate => format!(
            "The answer is an estimate, and so was not compared. On {sample}, nothing fails{list}"
        ),
        list if plain.len() == 1 => format!("On {sample}, the answer of 1 row is the same{list}"),
        list => format!("On {sample}, the answer of {} rows is the same{list}", plain.len()),
    };
    Ok(Verdict { text: text + "\n", has_findings })
}

impl Checker<'_> {
    /// Makes the change to all but the first `jobs` jobs.
    fn attempt(&mut self, change: &Change, jobs: usize) -> Result<(Result<Answer>, Seen)> {
        let folder = tempfile::TempDir::with_prefix_in(TRIAL_FOLDER, self.scratch)?;
        let engine = TrialEngine::new(self.scratch, self.home, &self.settings, change, jobs);
        let answer = (self.subject)(&engine, change.reducers, folder.path());
        Ok((answer.and_then(|result| Answer::read(&result)), engine.seen.into_inner()))
    }

    fn find(&mut self, change: &Change, plain: &Answer, seen: &Seen) -> Result<Option<String>> {
        let mut difference = |jobs| {
            anyhow::Ok(match self.attempt(change, jobs)?.0 {
                Ok(_) if seen.is_estimate => None,
                Ok(answer) => plain
                    .difference(&answer)
                    .map(|rows| format!("the answer changes {}{rows}", change.name)),
                Err(error) => {
                    Some(format!("the run fails {}\n  {}", change.name, job::message(&error)))
                }
            })
        };
        let Some(of_all) = difference(0)? else { return Ok(None) };
        let mut blamed = (0, of_all);
        for jobs in (1..seen.jobs.len()).rev() {
            if let Some(found) = difference(jobs)? {
                blamed = (jobs, found);
                break;
            }
        }
        // The plain run gives nothing away about which job is unsteady, but its outputs do.
        let job = &seen.jobs[if change.name == CHANGES[0].name {
            self.unsteady(seen)?.unwrap_or(blamed.0)
        } else {
            blamed.0
        }];
        Ok(Some(format!("job `{}`: {}\n  {}", job.name, blamed.1, (change.advice)(job))))
    }

    fn unsteady(&mut self, seen: &Seen) -> Result<Option<usize>> {
        let (_, again) = self.attempt(&PLAIN, 0)?;
        Ok(seen
            .jobs
            .iter()
            .zip(&again.jobs)
            .position(|(first, second)| first.digest != second.digest))
    }

    fn explain_failure(&mut self, error: Error, seen: &Seen) -> Result<Verdict> {
        let Some(job) = seen.jobs.last() else { return Err(error) };
        let failed = error.downcast_ref::<CommandFailed>();
        if seen.is_cut && failed.is_some_and(CommandFailed::is_built_in_reducer) {
            let text = format!(
                "job `{}` has no answer for the sample, so nothing was compared\n  {}\n",
                job.name,
                job::message(&error)
            );
            return Ok(Verdict { text, has_findings: false });
        }
        let mut text =
            format!("job `{}` fails on the sample\n  {}\n", job.name, job::message(&error));
        if !job.unshipped.is_empty() {
            let (answer, further) = self.attempt(&WITH_MENTIONED_FILES, 0)?;
            if answer.is_ok() || further.jobs.len() > seen.jobs.len() {
                text += &format!("  {}\n", (WITH_MENTIONED_FILES.advice)(job));
            }
        }
        Ok(Verdict { text, has_findings: true })
    }
}
