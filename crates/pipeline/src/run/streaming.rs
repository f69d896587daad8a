//! Decides whether a job takes an input as it arrives. It does if it is the only job to read it.

use anyhow::Result;
use job::Stream;

use crate::language::Step;
use crate::plan::{self, Plan};
use crate::staging::Item;
use crate::values::Scope;

/// The rest of the step's only input, if the step is to take that as a stream. If the step needs
/// the input as a file, this waits until it has all been copied.
pub fn stream_for(step: &Step, plan: &Plan, scope: &Scope) -> Result<Option<Stream>> {
    let Some((index, arriving)) = plan.inputs.arriving() else { return Ok(None) };
    let reading = Reading::of(step, index, plan, scope)?;
    if reading == Reading::Not {
        return Ok(None);
    }
    let may_read_it =
        |later: &&Step| !matches!(Reading::of(later, index, plan, scope), Ok(Reading::Not));
    let is_read_again =
        step.repeat.is_some() || plan.schedule.may_run_after(step, scope).iter().any(may_read_it);
    if reading == Reading::Alone && !is_read_again {
        return Ok(arriving.take_rest());
    }
    arriving.copy_rest()?;
    Ok(None)
}

/// How a step reads one of the call's files.
#[derive(PartialEq)]
enum Reading {
    Not,
    Alone,
    WithOthers,
}

impl Reading {
    /// `index` is the file's position among those of the plan's inputs.
    fn of(step: &Step, index: usize, plan: &Plan, scope: &Scope) -> Result<Reading> {
        let mut sources = 0;
        let mut has_file = false;
        for item in plan::input_items(step, &scope.for_first_input_of(step))? {
            match item {
                Item::Output(_) => sources += 1,
                Item::Paths(paths) => {
                    sources += plan.inputs.members_of(&paths).count();
                    has_file |= plan.inputs.members_of(&paths).any(|member| member.index == index);
                }
            }
        }
        Ok(match (has_file, sources) {
            (false, _) => Reading::Not,
            (true, 1) => Reading::Alone,
            (true, _) => Reading::WithOthers,
        })
    }
}
