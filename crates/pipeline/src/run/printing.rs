//! Tells the engine what will become of the parts of a job that are only to be printed.

use anyhow::{Context, Result};
use job::Job;
use job::properties::{MERGED, PRINTED, PRINTED_FORM};

use crate::language::Step;
use crate::plan::Plan;
use crate::values::Scope;

/// If the parts would only be copied to stdout, tasks may write there themselves. Otherwise they
/// are offered the form in which to stand in for the `print` command.
pub fn offer_to_tasks(step: &Step, job: &mut Job, plan: &Plan, scope: &Scope) -> Result<()> {
    let skip_print = plan.request.program.ending.skip_print.as_ref();
    if skip_print.is_some_and(|skip| step.is_mentioned_by(skip)) {
        return Ok(());
    }
    if matches!(plan.printer(scope), Ok(None)) {
        job.properties.set(PRINTED, true);
        return Ok(());
    }
    if plan.print_merges()? && job.reducers()? != 1 {
        if !plan.has_default_reducers(job) {
            return Ok(());
        }
        job.properties.set(MERGED, true);
    }
    if let Some(form) = plan.printed_form().context("task-print")? {
        job.properties.set(PRINTED_FORM, form);
    }
    Ok(())
}
