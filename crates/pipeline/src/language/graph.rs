//! The order in which jobs run: a topological sort by depth-first search.

use anyhow::{Error, Result};
use indexmap::{IndexMap, IndexSet};

use super::definition::{Entry, Need};

/// Puts each step after those that it needs, and otherwise keeps the order of the file.
pub fn in_running_order(steps: IndexMap<String, Entry>) -> Result<Vec<Entry>> {
    let mut ordered = IndexSet::new();
    for first in steps.keys() {
        // Each job on the trail waits for the one after it.
        let mut trail = IndexSet::from([first.as_str()]);
        while let Some(&job) = trail.last() {
            let step = &steps[job];
            match step.needs().iter().find(|need| !ordered.contains(need.job.as_str())) {
                None => {
                    ordered.insert(job);
                    trail.pop();
                }
                Some(need) if trail.contains(need.job.as_str()) => {
                    return Err(cycle_error(&trail, step, need));
                }
                Some(need) => {
                    trail.insert(&need.job);
                }
            }
        }
    }
    let turns: Vec<_> = steps.keys().map(|job| ordered.get_index_of(job.as_str())).collect();
    let mut steps: Vec<Entry> = steps.into_values().collect();
    steps.sort_by_key(|step| turns[step.position()]);
    Ok(steps)
}

/// `step` is the last job on the trail, and `need` leads back to an earlier one.
fn cycle_error(trail: &IndexSet<&str>, step: &Entry, need: &Need) -> Error {
    let mut cycle: Vec<&str> = trail.iter().copied().skip_while(|job| *job != need.job).collect();
    cycle.push(&need.job);
    let cycle = cycle.join(" needs ");
    step.place().child(need.key).error(format!("the jobs form a cycle, so none can start: {cycle}"))
}
