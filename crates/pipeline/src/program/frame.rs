//! Where one use of a pipeline stands among the others of a call, and which of its entries count.

use anyhow::Result;
use protocol::steps::Destination;

use crate::language::{Condition, Entry, SEPARATOR, own_name};
use crate::values::{self, Scope, Value};

#[derive(Clone)]
pub struct Frame {
    pub prefix: String,
    /// The positions of the steps that lead to it, each among those of its own file.
    pub positions: Vec<usize>,
    pub destination: Destination,
    /// Whether its own `print` is the one that runs, if its result is printed.
    pub is_printer: bool,
}

impl Frame {
    pub fn outermost(destination: Destination) -> Frame {
        Frame { prefix: String::new(), positions: Vec::new(), destination, is_printer: true }
    }

    /// The frame of one of its steps, given by its whole name, whose result goes to another.
    pub fn of_inner_step(&self, name: &str, position: usize) -> Frame {
        Frame {
            prefix: format!("{name}{SEPARATOR}"),
            positions: self.positions_of(position),
            destination: Destination::Step,
            is_printer: false,
        }
    }

    /// The frame of the step that gives its result, and so counts as written after all others.
    pub fn of_last_step(&self, name: &str) -> Frame {
        let inner = self.of_inner_step(name, usize::MAX);
        Frame { destination: self.destination, is_printer: self.is_printer, ..inner }
    }

    /// The key by which one of its entries is ordered among those of all pipelines.
    pub fn positions_of(&self, position: usize) -> Vec<usize> {
        [&self.positions[..], &[position]].concat()
    }

    pub fn whole_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }
}

/// Drops each `run` step whose `when` does not hold, and notes that in `scope`.
pub fn drop_skipped_steps(entries: &mut Vec<Entry>, scope: &mut Scope) -> Result<()> {
    let mut kept = Vec::new();
    for entry in entries.drain(..) {
        if let Entry::Run(step) = &entry
            && !step.is_wanted(|when| values::holds(scope, when))?
        {
            scope.set(&step.name, Value::NOTHING);
        } else {
            kept.push(entry);
        }
    }
    *entries = kept;
    Ok(())
}

/// The name of the `run` step that gives the result of these entries, unless a job does.
///
/// That must be certain now, since the step is planned for it.
pub fn last_run_step(entries: &[Entry], scope: &Scope) -> Result<Option<String>> {
    let steps = entries.iter().filter(|entry| entry.job().is_none());
    let Some(step) = steps.max_by_key(|step| step.position()) else { return Ok(None) };
    let mut doubtful = None;
    for job in entries.iter().filter_map(Entry::job).filter(|job| job.position > step.position()) {
        match &job.when {
            Some(when) if !names_only_params(when, entries, scope) => doubtful = Some(job),
            Some(when)
                if !values::holds(scope, when).map_err(|error| job.error("when", error))? => {}
            _ => return Ok(None),
        }
    }
    if let Some(job) = doubtful {
        let problem = format!(
            "only a run can tell whether this job or the step `{}` gives the result; \
             let this name only parameters, or end with a job that has no `when`",
            own_name(step.name())
        );
        return Err(job.error("when", problem));
    }
    Ok(Some(step.name().to_owned()))
}

fn names_only_params(when: &Condition, entries: &[Entry], scope: &Scope) -> bool {
    let names_entry = entries.iter().flat_map(Entry::names).any(|name| when.mentions_job(name));
    !names_entry && when.names().all(|name| scope.get(name).is_some())
}
