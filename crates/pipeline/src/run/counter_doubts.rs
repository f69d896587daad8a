//! A counter that no task has reported is 0. This finds the cases in which that may hide a mistake.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use job::{Counters, traps};
use protocol::text::excerpt;

use crate::language::{PREVIOUS, Repeat, Step, THIS, is_slip_of};

/// Fails if a task has tried in vain to report a counter that the pipeline reads.
pub fn refuse_malformed(step: &Step, counters: &Counters) -> Result<()> {
    for (name, report) in counters.malformed() {
        if step.counters.iter().any(|read| read == name) {
            bail!("the pipeline reads the counter `{name}`, but {}", traps::in_counter(report));
        }
    }
    Ok(())
}

/// A warning for each counter that is read, but that tasks seem to report in another spelling.
/// Many a counter is rightly reported only when something happens, so no other gets one.
pub fn misspelt(owner: &str, read: &[String], counters: &Counters) -> Vec<String> {
    let reported = names(counters);
    let mut warnings = Vec::new();
    for name in read.iter().filter(|name| !reported.contains(name.as_str())) {
        let mut unread = reported.iter().filter(|other| read.iter().all(|name| name != *other));
        if let Some(meant) = unread.find(|other| is_slip_of(name, other)) {
            warnings.push(format!(
                "no task of `{owner}` has reported the counter `{name}`, so it is 0; \
                 did you mean {}?",
                excerpt(meant)
            ));
        }
    }
    warnings
}

/// The warnings for a loop that has ended. `counters` are those of all its rounds.
pub fn of_loop(repeat: &Repeat, steps: &[&Step], counters: &Counters) -> Vec<String> {
    let is_own = |owner: &str| {
        [THIS, PREVIOUS, &repeat.name].contains(&owner) || steps.iter().any(|job| job.name == owner)
    };
    let in_until = repeat.until.iter().flat_map(|until| until.names());
    let in_until = in_until.filter_map(|name| name.split_once('.'));
    let in_until: BTreeSet<_> =
        in_until.filter(|(owner, _)| is_own(owner)).map(|(_, counter)| counter).collect();

    let reported = names(counters);
    let mut warnings = Vec::new();
    for name in in_until.difference(&reported) {
        let list: Vec<_> = reported.iter().map(excerpt).collect();
        let others = if list.is_empty() { "none".to_owned() } else { list.join(", ") };
        warnings.push(format!(
            "the `until` of `{}` took the counter `{name}` for 0, since no task has reported it in \
             any round; they have reported {others}",
            repeat.name
        ));
    }
    if warnings.is_empty() {
        let read: BTreeSet<_> = steps.iter().flat_map(|job| job.counters.clone()).collect();
        warnings = misspelt(&repeat.name, &Vec::from_iter(read), counters);
    }
    warnings
}

fn names(counters: &Counters) -> BTreeSet<&str> {
    counters.of_tasks().map(|(_, name, _)| name).collect()
}
