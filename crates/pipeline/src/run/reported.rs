//! A counter that no task has reported is 0. This finds the cases in which that may hide a mistake.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail};
use job::{Counters, traps};
use protocol::text::excerpt;

use crate::language::{Repeat, Step, is_slip_of, own_name};
use crate::plan::{Schedule, UntilCounter};

/// Fails if a task has tried in vain to report a counter that the pipeline reads.
pub fn refuse_malformed(step: &Step, counters: &Counters) -> Result<()> {
    for (name, report) in counters.malformed() {
        if step.counters.iter().any(|read| read == name) {
            bail!("the pipeline reads the counter `{name}`, but {}", traps::in_counter(report));
        }
    }
    Ok(())
}

/// For each job that has run, the names of the counters that its tasks have reported in any round.
#[derive(Default)]
pub struct Reported {
    by_job: HashMap<String, BTreeSet<String>>,
}

impl Reported {
    pub fn add(&mut self, step: &Step, counters: &Counters) {
        let names = counters.of_tasks().map(|(_, name, _)| name.to_owned());
        self.by_job.entry(step.name.clone()).or_default().extend(names);
    }

    fn of<'a>(&'a self, jobs: &'a [&Step]) -> BTreeSet<&'a str> {
        let names = jobs.iter().filter_map(|job| self.by_job.get(&job.name)).flatten();
        names.map(String::as_str).collect()
    }

    /// A warning for each counter of the job that is read, but seems to be reported in another
    /// spelling. Many a counter is rightly reported only when something happens, so no other gets
    /// one.
    pub fn misspelt(&self, step: &Step) -> Vec<String> {
        let Some(reported) = self.by_job.get(&step.name) else { return Vec::new() };
        let mut warnings = Vec::new();
        let is_reported = |name: &str| reported.contains(&*Counters::kept_name(name));
        for name in step.counters.iter().filter(|name| !is_reported(name)) {
            // A counter is named without its group, and without a job that is not its owner.
            let last_word = name.rsplit(['.', ':', ',']).next().unwrap_or(name);
            let is_meant = |other: &&String| {
                *other == last_word || (is_slip_of(name, other) && !step.counters.contains(other))
            };
            if let Some(meant) = reported.iter().find(is_meant) {
                warnings.push(format!(
                    "no task of `{}` has reported the counter `{name}`, so it is 0; did you mean {}?",
                    step.name,
                    excerpt(meant)
                ));
            }
        }
        warnings
    }

    /// The warnings for a loop that has ended after so many rounds.
    pub fn of_loop(&self, repeat: &Repeat, schedule: &Schedule, rounds: u32) -> Vec<String> {
        let members = schedule.jobs_named(&repeat.name);
        let mut warnings = Vec::new();
        for counter in schedule.counters_of_until(repeat) {
            let UntilCounter { name, jobs, is_previous, .. } = &counter;
            // A job that was skipped could not report anything.
            let has_run = jobs.iter().any(|job| self.by_job.contains_key(&job.name));
            let start = repeat.first_job().map(|job| schedule.jobs_named(job)).unwrap_or_default();
            let kept_name = &*Counters::kept_name(name);
            if has_run && !self.of(jobs).contains(kept_name) {
                let listed = self.listed(&[&jobs[..], &members].concat());
                warnings.push(format!("{}. {listed}", counter.warning(repeat)));
            } else if *is_previous && rounds == 1 && !self.of(&start).contains(kept_name) {
                warnings.push(format!(
                    "the loop `{}` has ended in its first round, where `$(previous.{name})` is 0; \
                     `$(this.{name})` is the counter of the round that has just run",
                    repeat.name
                ));
            }
        }
        if warnings.is_empty() {
            warnings.extend(members.iter().flat_map(|job| self.misspelt(job)));
        }
        warnings
    }

    /// A sentence that names all that these jobs have reported.
    fn listed(&self, jobs: &[&Step]) -> String {
        let mut names = BTreeSet::new();
        for job in jobs {
            let counters = self.by_job.get(&job.name).into_iter().flatten();
            names.extend(counters.map(|name| excerpt(format!("{}.{name}", own_name(&job.name)))));
        }
        if names.is_empty() {
            return "Its tasks have reported no counter".to_owned();
        }
        format!("Tasks have reported {}", Vec::from_iter(names).join(", "))
    }
}
