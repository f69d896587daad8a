//! The order in which jobs run.

use anyhow::Result;

use crate::definition::Step;

/// Keeps the file's order as far as the names allow.
pub fn in_order(mut waiting: Vec<Step>) -> Result<Vec<Step>> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let blocker = |step: &Step| {
            step.after.iter().find_map(|(job, key)| {
                Some((waiting.iter().position(|s| s.name == *job)?, key.clone()))
            })
        };
        // Go from each job to one that it waits for, until one waits for none or we come round.
        let mut trail = vec![0];
        while let Some((next, key)) = blocker(&waiting[trail[trail.len() - 1]]) {
            if let Some(start) = trail.iter().position(|&index| index == next) {
                let cycle: Vec<_> = trail[start..]
                    .iter()
                    .chain([&next])
                    .map(|&index| &*waiting[index].name)
                    .collect();
                let problem =
                    format!("the jobs form a cycle, so none can start: {}", cycle.join(" needs "));
                return Err(waiting[trail[trail.len() - 1]]
                    .source
                    .error(&["jobs", cycle[cycle.len() - 2], &key], problem));
            }
            trail.push(next);
        }
        ordered.push(waiting.remove(trail[trail.len() - 1]));
    }
    Ok(ordered)
}
