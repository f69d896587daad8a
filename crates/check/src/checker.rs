//! Would this give the same answer on a cluster? This is metamorphic testing.
//!
//! The jobs are run on a sample, with no more than a cluster would give them. That plain run is the
//! baseline. They are then run again with each change that must not alter their answer.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Error, Result};
use job::properties::ALLOWED;
use local::{CommandFailed, Role};

use crate::comparer::Comparer;
use crate::findings::blame::Baseline;
use crate::findings::{Finding, Findings, Verdict, diagnosis, inspection, needs};
use crate::request::{Kind, Request};
use crate::rows::Rows;
use crate::sample::Sample;
use crate::trials::changes::{PLAIN, WITH_MENTIONED_FILES, WITH_OWN_VARIABLES};
use crate::trials::{Attempt, Laboratory, Seen, SeenJob, Subject, Variation};

const DEFAULT_SAMPLE_BYTES: u64 = 4 << 20;
/// The size of a second sample, for jobs that fail or give no rows on the first.
const LARGER_SAMPLE_BYTES: u64 = 64 << 20;

const SAMPLE_HINT: &str = "The sample leaves rows out. If the job needs them, raise --sample.";

pub fn run(request: &Request, subject: Subject) -> Result<Verdict> {
    let size = request.choices.sample.map_or(DEFAULT_SAMPLE_BYTES, |bytes| bytes as u64);
    let laboratory = Laboratory::new(request, Sample::new(request.scratch, size)?, subject);
    let mut checker = Checker { laboratory, findings: Findings::default() };
    checker.allow(request.choices.allow.iter().copied());

    let Attempt { answer, seen } = checker.plain_run()?;
    inspection::inspect(&seen, &mut checker.findings);
    let error = match answer {
        Ok(answer) => {
            let all_clear = checker.compare(answer, seen)?;
            return Ok(checker.findings.into_verdict(all_clear));
        }
        Err(error) => error,
    };
    // An error from before the first job is about the call.
    let Some(job) = seen.jobs.last() else { return Err(error) };
    let message = job::message(&error);
    if !checker.lacks_rows(&error) {
        checker.explain_failure(&message, job, &seen)?;
    }
    let name = &job.name;
    let no_answer =
        format!("job `{name}` has no answer for the sample, so nothing was compared\n  {message}");
    Ok(checker.findings.into_verdict(no_answer))
}

struct Checker<'a> {
    laboratory: Laboratory<'a>,
    findings: Findings,
}

impl Checker<'_> {
    /// Returns whether that changes what tasks are given.
    fn allow(&mut self, kinds: impl IntoIterator<Item = Kind>) -> bool {
        let setting = &mut self.laboratory.setting;
        let mut changes_setting = false;
        for kind in kinds.into_iter().filter(|&kind| self.findings.allowed.insert(kind)) {
            match kind {
                Kind::Environment => setting.environment.withhold_nothing(),
                Kind::Files => setting.ships_mentioned_files = true,
                _ => continue,
            }
            changes_setting = true;
        }
        changes_setting
    }

    fn plain_run(&mut self) -> Result<Attempt> {
        let mut attempt = self.laboratory.baseline()?;
        // A job's own list of what it allows is known only once the job is.
        if self.allow(allowed_by_jobs(&attempt.seen)?) {
            attempt = self.laboratory.baseline()?;
        }
        let has_rows = attempt.answer.as_ref().is_ok_and(|rows| !rows.is_empty());
        let is_size_chosen = self.laboratory.setting.request.choices.sample.is_some();
        if has_rows || !self.is_cut() || is_size_chosen {
            return Ok(attempt);
        }
        self.try_larger_sample(attempt)
    }

    /// Goes on with a larger sample, unless the jobs fail on both.
    fn try_larger_sample(&mut self, first: Attempt) -> Result<Attempt> {
        let setting = &mut self.laboratory.setting;
        let larger = Arc::new(Sample::new(setting.request.scratch, LARGER_SAMPLE_BYTES)?);
        let smaller = std::mem::replace(&mut setting.sample, larger);
        let second = self.laboratory.baseline()?;
        if second.answer.is_err() && first.answer.is_err() {
            self.laboratory.setting.sample = smaller;
            return Ok(first);
        }
        Ok(second)
    }

    fn is_cut(&self) -> bool {
        self.laboratory.setting.sample.is_cut()
    }

    /// Tries every change, and returns what to say if none has an effect.
    fn compare(&mut self, answer: Rows, seen: Seen) -> Result<String> {
        let allowed = &self.findings.allowed;
        let baseline = Baseline {
            compares_rows: !seen.is_estimate() && !allowed.contains(&Kind::Chance),
            allows_rounding: allowed.contains(&Kind::Rounding),
            answer,
            seen,
        };
        if baseline.seen.any(SeenJob::is_users) {
            wait_for_next_second();
        }
        let passed =
            Comparer::new(&mut self.laboratory, &baseline, &mut self.findings).try_changes()?;
        // Any other finding is more likely to be the cause.
        if !self.findings.has_open()
            && let Some(finding) = inspection::no_rows(&baseline.seen, &baseline.answer)
        {
            self.findings.add(if self.is_cut() { finding.with(SAMPLE_HINT) } else { finding });
        }

        if let Some(note) = inspection::note_on_empty_side(&baseline.seen) {
            self.findings.note(note);
        }

        let input = self.laboratory.setting.sample.description();
        let list: String = passed.iter().map(|name| format!("\n  {name}")).collect();
        Ok(match baseline.answer.len() {
            _ if !baseline.compares_rows => {
                format!(
                    "The answer may vary, and so was not compared. On {input}, nothing fails{list}"
                )
            }
            1 => format!("On {input}, the answer of 1 row is the same{list}"),
            rows => format!("On {input}, the answer of {rows} rows is the same{list}"),
        })
    }

    /// A built-in reducer may need more rows than the sample has, as `kth` does.
    fn lacks_rows(&self, error: &Error) -> bool {
        let failed = error.downcast_ref::<CommandFailed>();
        self.is_cut()
            && failed.is_some_and(|failed| failed.is_built_in && failed.role == Role::Reducer)
    }

    /// Adds the finding for a job that fails even in the plain run.
    fn explain_failure(&mut self, message: &str, job: &SeenJob, seen: &Seen) -> Result<()> {
        let message = self.laboratory.search(Variation::of(&PLAIN), message)?;
        let title = format!("job `{}` fails on the sample", job.name);
        let mut finding = Finding { kind: None, title, details: String::new() }.with(&message);
        match self.advice_on_needs(&message, job, seen)? {
            Some(advice) => finding = finding.with(advice),
            None if self.is_cut() => finding = finding.with(SAMPLE_HINT),
            None => {}
        }
        self.findings.add(finding);
        Ok(())
    }

    /// Finds out whether the run gets past the job that failed with more of what this machine has.
    fn advice_on_needs(
        &mut self,
        message: &str,
        job: &SeenJob,
        seen: &Seen,
    ) -> Result<Option<String>> {
        let laboratory = &mut self.laboratory;
        let dialect = laboratory.setting.request.dialect;
        let gets_further =
            |attempt: &Attempt| attempt.answer.is_ok() || attempt.seen.jobs.len() > seen.jobs.len();
        if !job.mentioned.relative.is_empty()
            && gets_further(&laboratory.attempt(Variation::of(&WITH_MENTIONED_FILES))?)
        {
            return Ok(Some(needs::files_advice(job, dialect)));
        }
        if job.is_users() && gets_further(&laboratory.attempt(Variation::of(&WITH_OWN_VARIABLES))?)
        {
            return needs::variables_advice(laboratory, job, gets_further).map(Some);
        }
        let on_grep = diagnosis::of_failed_grep(job).map(str::to_owned);
        Ok(needs::advice_from_message(message, job, dialect).or(on_grep))
    }
}

fn allowed_by_jobs(seen: &Seen) -> Result<Vec<Kind>> {
    let lists = seen.jobs.iter().filter_map(|seen| seen.job.properties.get(ALLOWED));
    let kinds: Result<_> = lists.flat_map(|list| list.split(',')).map(Kind::parse).collect();
    kinds.context(ALLOWED)
}

/// A job that writes the time, or seeds a generator with it, then differs in the very next run.
fn wait_for_next_second() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    // The clock that C's `time` reads may lag by a tick of the kernel.
    let lag = Duration::from_millis(10);
    thread::sleep(Duration::from_secs(now.as_secs() + 1) - now + lag);
}
