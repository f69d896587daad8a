//! Which of its counters each job must make known, because some text of the pipeline names them.

use std::collections::{BTreeMap, BTreeSet};

use super::step::Step;
use super::text_checker::Findings;

pub fn assign(jobs: &mut [&mut Step], findings: &Findings) {
    let mut named = findings.counters.clone();
    // `$(previous.counter)` is a counter of the loop, and in the first round one of its `from`.
    for repeat in jobs.iter().filter_map(|job| job.repeat.as_ref()) {
        for owner in [repeat.name.as_str()].into_iter().chain(repeat.first_job()) {
            let counters = of(&findings.previous_counters, &repeat.name);
            named.entry(owner.to_owned()).or_default().extend(counters);
        }
    }
    for job in jobs {
        let mut counters: BTreeSet<_> = of(&named, &job.name).collect();
        if let Some(repeat) = &mut job.repeat {
            repeat.counters = of(&named, &repeat.name).collect();
            repeat.previous_counters = of(&findings.previous_counters, &repeat.name).collect();
            // A counter of a loop is the sum of those of its jobs.
            counters.extend(repeat.counters.iter().cloned());
        }
        job.counters = counters.into_iter().collect();
    }
}

fn of(named: &BTreeMap<String, BTreeSet<String>>, owner: &str) -> impl Iterator<Item = String> {
    named.get(owner).into_iter().flatten().cloned()
}
