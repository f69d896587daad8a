//! Tells the engine what will become of the parts of a job that are to be printed.

use anyhow::{Context, Result};
use job::Job;
use job::properties::{MERGED, PRINTED, PRINTED_FORM};

use crate::language::Step;
use crate::plan::Plan;
use crate::values::Scope;

/// Does nothing unless it is certain that the step's parts will be printed.
pub fn prepare(step: &Step, job: &mut Job, plan: &Plan, scope: &Scope) -> Result<()> {
    let request = plan.request;
    let skip_print = request.program.ending.skip_print.as_ref();
    let is_printed = request.options.output.is_none()
        && request.program.until.is_none()
        && request.storage.is_none()
        && plan.schedule.is_certainly_last(step, scope)
        && !skip_print.is_some_and(|skip| step.is_mentioned_by(skip));
    if !is_printed {
        return Ok(());
    }
    let is_only_copied = matches!(plan.printer(scope), Ok(None));
    if !is_only_copied && plan.print_merges()? && job.reducers()? != 1 {
        if !plan.has_default_reducers(job) {
            return Ok(());
        }
        job.properties.set(MERGED, true);
    }
    if request.options.keep.is_some() || request.options.resume {
        return Ok(());
    }
    // Tasks may write to stdout themselves, or else stand in for the `print` command.
    if is_only_copied {
        job.properties.set(PRINTED, true);
    } else if let Some(form) = plan.printed_form().context("task-print")? {
        job.properties.set(PRINTED_FORM, form);
    }
    Ok(())
}
