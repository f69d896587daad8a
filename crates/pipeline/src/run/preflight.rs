//! Finds what is wrong with a call before its first job starts, so that no work is wasted.

use std::path::{self, Path};

use anyhow::{Result, ensure};
use job::Engine;

use crate::delivery::{Destination, Keeper};
use crate::language::{LocalCommand, RESULT, Step};
use crate::plan::{self, Plan, Request};
use crate::values::Value;

pub fn check(
    plan: &Plan,
    destination: Option<&Destination>,
    keeper: Option<&Keeper>,
    engine: &dyn Engine,
) -> Result<()> {
    plan.ensure_has_jobs()?;
    check_options(plan.request)?;
    for step in plan.schedule.steps() {
        check_job(plan, step, destination, engine)?;
        if let Some(repeat) = &step.repeat {
            plan::rounds(repeat, &plan.scope)?;
        }
        if let Some(keeper) = keeper {
            keeper.check(&step.name)?;
            step.loop_name().map_or(Ok(()), |name| keeper.check(name))?;
        }
        check_picked_inputs(plan, step)?;
    }
    if destination.is_none()
        && let Some(printer) = &plan.request.program.ending.print
    {
        check_printer(plan, printer).map_err(|error| printer.place.error(error))?;
    }
    plan.beside(&plan.scope).map(drop)
}

fn check_options(Request { options, .. }: &Request) -> Result<()> {
    if let (Some(keep), Some(output)) = (&options.keep, &options.output) {
        let is_inside = path::absolute(keep)?.starts_with(path::absolute(output)?);
        ensure!(!is_inside, "--keep must name a folder outside that of -o");
    }
    Ok(())
}

fn check_job(
    plan: &Plan,
    step: &Step,
    destination: Option<&Destination>,
    engine: &dyn Engine,
) -> Result<()> {
    let job = plan.outline(step, &plan.scope)?;
    if let Some(destination) = destination {
        job.shipped().try_for_each(|file| destination.spare(Path::new(&file.source)))?;
    }
    engine.check(&job).map_err(|error| step.place.error(error))
}

/// An input that a `let` picks must be one whose files were found.
fn check_picked_inputs(plan: &Plan, step: &Step) -> Result<()> {
    for name in step.input.iter().filter_map(|template| template.lone_dotted_name()) {
        if !matches!(plan.scope.get(name), Some(Value::Paths(_) | Value::Results(_))) {
            let problem =
                format!("`$({name})` must be the listing of a parameter that some job reads");
            return Err(step.error("input", problem));
        }
    }
    Ok(())
}

fn check_printer(plan: &Plan, printer: &LocalCommand) -> Result<()> {
    let command = plan::print_command(printer, &plan.scope, RESULT)?;
    plan::ensure_found(printer, &command, &plan.request.options.tools)
}
