//! Would this give the same answer on a cluster? This is metamorphic testing.
//!
//! The jobs are run on a sample, with no more than a cluster would give them. That plain run is the
//! baseline. They are then run again with each change that must not alter their answer.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Error, Result, anyhow};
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
    let all_clear = match answer {
        Ok(answer) => checker.compare(answer, seen)?,
        Err(error) => checker.explain_failure(error, &seen)?,
    };
    Ok(checker.findings.into_verdict(all_clear))
}

struct Checker<'a> {
    laboratory: Laboratory<'a>,
    findings: Findings,
}

impl Checker<'_> {
    fn allow(&mut self, kinds: impl IntoIterator<Item = Kind>) {
        self.findings.allowed.extend(kinds);
        if self.findings.allowed.contains(&Kind::Environment) {
            self.laboratory.setting.environment.withhold_nothing();
        }
    }

    fn plain_run(&mut self) -> Result<Attempt> {
        let mut attempt = self.laboratory.baseline()?;
        // A job's own list of what it allows is known only once the job is.
        for list in attempt.seen.jobs.iter().filter_map(|seen| seen.job.properties.get(ALLOWED)) {
            self.allow(Kind::parse_list(list).map_err(|problem| {
                anyhow!("{ALLOWED}: {problem}; see --allow in `tabmill check --help`")
            })?);
        }
        let request = self.laboratory.setting.request;
        if self.findings.allowed.contains(&Kind::Environment)
            && !request.choices.allow.contains(&Kind::Environment)
        {
            attempt = self.laboratory.baseline()?;
        }
        let has_rows = attempt.answer.as_ref().is_ok_and(|rows| !rows.is_empty());
        if has_rows || !self.is_cut() || request.choices.sample.is_some() {
            return Ok(attempt);
        }
        let larger = Arc::new(Sample::new(request.scratch, LARGER_SAMPLE_BYTES)?);
        let smaller = std::mem::replace(&mut self.laboratory.setting.sample, larger);
        let second = self.laboratory.baseline()?;
        if second.answer.is_err() && attempt.answer.is_err() {
            self.laboratory.setting.sample = smaller;
            return Ok(attempt);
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

    /// For when even the plain run fails. An error before any job ran is passed on.
    fn explain_failure(&mut self, error: Error, seen: &Seen) -> Result<String> {
        let Some(job) = seen.jobs.last() else { return Err(error) };
        let message = job::message(&error);
        // A built-in reducer may need more rows than the sample has, as `kth` does.
        if let Some(failed) = error.downcast_ref::<CommandFailed>()
            && failed.is_built_in
            && failed.role == Role::Reducer
            && self.is_cut()
        {
            let name = &job.name;
            return Ok(format!(
                "job `{name}` has no answer for the sample, so nothing was compared\n  {message}"
            ));
        }
        let message = self.laboratory.search(Variation::of(&PLAIN), &message)?;
        let title = format!("job `{}` fails on the sample", job.name);
        let mut finding = Finding { kind: None, title, details: String::new() }.with(&message);
        match self.advice_on_needs(&message, job, seen)? {
            Some(advice) => finding = finding.with(advice),
            None if self.is_cut() => finding = finding.with(SAMPLE_HINT),
            None => {}
        }
        self.findings.add(finding);
        Ok(String::new())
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

/// A job that writes the time, or seeds a generator with it, then differs in the very next run.
fn wait_for_next_second() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    // The clock that C's `time` reads may lag by a tick of the kernel.
    let lag = Duration::from_millis(10);
    thread::sleep(Duration::from_secs(now.as_secs() + 1) - now + lag);
}
