//! Decides whether a job takes an input as it arrives. It does if it is the only job to read it.

use anyhow::Result;
use job::Stream;

use crate::language::Step;
use crate::plan::{self, Plan, Scope};
use crate::staging::Item;

/// The rest of the step's only input, if the step is to take that as a stream. If the step needs
/// the input as a file, this waits until it has all been copied.
pub fn stream_for(step: &Step, plan: &Plan, scope: &Scope) -> Result<Option<Stream>> {
    let Some((index, arriving)) = plan.inputs.arriving() else { return Ok(None) };
    let files_of = |step: &Step| -> Result<Vec<Option<usize>>> {
        let mut files = Vec::new();
        for item in plan::input_items(step, scope)? {
            match item {
                Item::Output(_) => files.push(None),
                Item::Paths(paths) => {
                    files.extend(plan.inputs.members_of(&paths).map(|member| Some(member.index)));
                }
            }
        }
        Ok(files)
    };
    let files = files_of(step)?;
    if !files.contains(&Some(index)) {
        return Ok(None);
    }
    let may_read_it =
        |later: &Step| files_of(later).map_or(true, |files| files.contains(&Some(index)));
    let is_read_again =
        step.repeat.is_some() || plan.schedule.may_run_after(step, scope).any(may_read_it);
    if files.len() == 1 && !is_read_again {
        return Ok(arriving.take_rest());
    }
    arriving.copy_rest()?;
    Ok(None)
}
