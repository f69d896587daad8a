//! A program: the jobs and `let` commands of all the pipelines of one call, under whole names.

use super::unit::Unit;
use crate::language::{Ending, Step};
use crate::values::Scope;

#[derive(Default)]
pub struct Program {
    /// The name of the first pipeline, as the user typed it.
    pub name: String,
    pub about: String,
    /// In the order in which they run.
    pub(crate) steps: Vec<Step>,
    /// In the order in which they are planned, each after those whose results it reads.
    pub(crate) units: Vec<Unit>,
    pub(crate) results: Vec<StepResult>,
    /// The jobs that may give the result of the whole call.
    pub(crate) last_jobs: Vec<String>,
    pub(crate) ending: Ending,
    /// The job after which to stop. If `--until` names a whole step, the later ones are gone.
    pub(crate) until: Option<String>,
    /// The values of the parameters, and substitutes for all that the jobs will give.
    pub(crate) scope: Scope,
    /// The path parameters for which some job asks for the table `$(param.names)`.
    pub(crate) params_with_names: Vec<String>,
    /// The path parameters that have `reread`.
    pub(crate) reread_params: Vec<String>,
    /// What is likely to be a mistake in the commands.
    pub(crate) warnings: Vec<String>,
}

/// Rows that one of several jobs may give: those of a `run` step or of a loop over `jobs`. A job
/// that a `run` step names has one too.
pub struct StepResult {
    pub name: String,
    /// The jobs that may give them. Of those that run, the last one here does.
    pub jobs: Vec<String>,
    /// The place among the units of the one that describes them, if any does.
    pub maker: Option<usize>,
    /// Whether something takes them that does not say what it uses.
    pub is_used_whole: bool,
}

impl Program {
    pub(crate) fn result(&self, name: &str) -> Option<&StepResult> {
        self.results.iter().find(|result| result.name == name)
    }

    /// The results that this job may give, besides its own output.
    pub(crate) fn results_of<'a>(&'a self, job: &'a str) -> impl Iterator<Item = &'a StepResult> {
        let may_give = move |result: &&StepResult| {
            result.name != job && result.jobs.iter().any(|name| name == job)
        };
        self.results.iter().filter(may_give)
    }
}

/// The name of the result that `store` reads. No name in a file can start as it does.
pub(super) const TO_STORE: &str = "_result";

impl StepResult {
    /// What a message calls the result of this name.
    pub fn in_message(name: &str) -> String {
        if name == TO_STORE { "the result".to_owned() } else { format!("the result of `{name}`") }
    }
}
