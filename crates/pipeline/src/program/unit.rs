//! What the `let` commands of one use of a pipeline must know, and what they describe.

use indexmap::IndexMap;
use protocol::steps::Destination;

use crate::language::{Entry, Kind, LocalCommand, Pipeline, Step, Template};

pub struct Unit {
    /// It starts the names of its parameters and jobs.
    pub prefix: String,
    pub lets: IndexMap<String, LocalCommand>,
    pub path_params: Vec<String>,
    /// Those that its own jobs read or ship.
    pub used_params: Vec<String>,
    /// Those that are by themselves the input of a job, and so have a listing.
    pub input_params: Vec<String>,
    /// What its jobs use of those, if its file says so.
    pub uses: Option<IndexMap<String, Template>>,
    /// The files that describe the result of its own jobs.
    pub beside: IndexMap<String, Template>,
    pub destination: Destination,
    /// Whether its result comes from a job that a later file has added to those of the `let`s.
    pub is_extended: bool,
}

impl Unit {
    /// The pipeline's names must have their prefix already.
    pub(super) fn new(pipeline: &Pipeline, prefix: &str, destination: Destination) -> Unit {
        let paths = pipeline.params.iter().filter(|(_, param)| param.kind == Kind::Path);
        let paths_with = |is_used: fn(&Step, &str) -> bool| {
            let names = paths.clone().map(|(name, _)| name.clone());
            names.filter(|name| pipeline.jobs().any(|job| is_used(job, name))).collect()
        };
        let last_entry = pipeline.entries.iter().max_by_key(|entry| entry.position());
        Unit {
            prefix: prefix.to_owned(),
            lets: pipeline.lets.clone(),
            path_params: paths.clone().map(|(name, _)| name.clone()).collect(),
            used_params: paths_with(|job, param| job.use_of_param(param).is_some()),
            input_params: paths_with(Step::reads),
            uses: pipeline.uses.clone(),
            beside: pipeline.ending.beside.clone(),
            destination,
            is_extended: last_entry.and_then(Entry::job).is_some_and(|job| !job.is_planned_for),
        }
    }
}

/// Whether the pipeline's `beside` files are about the output of this job. They are unless a later
/// job that its `let` commands know of is sure to run.
pub(super) fn describes(pipeline: &Pipeline, job: &Step) -> bool {
    let supersedes = |other: &Step| {
        other.is_planned_for
            && other.when.is_none()
            && other.when_in_round.is_none()
            && other.position > job.position
    };
    job.is_planned_for && !pipeline.jobs().any(supersedes)
}
