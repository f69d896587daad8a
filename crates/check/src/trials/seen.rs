//! What one run of the subject shows of its jobs, apart from the answer.

use std::collections::BTreeSet;

use job::properties::ESTIMATE;
use job::{Command, Counters, Job};
use local::Role;
use protocol::capabilities::Capability;

use super::unshipped::Mentioned;
use crate::experiments::Examination;
use crate::rows::Rows;

#[derive(Default)]
pub struct Seen {
    /// In the order in which they began. A job of a loop has an entry for each round.
    pub jobs: Vec<SeenJob>,
    /// What the pipeline has warned of before its first job.
    pub early_warnings: Vec<String>,
    /// What it has warned of since, which is all about counters.
    pub late_warnings: Vec<String>,
}

pub struct SeenJob {
    /// Its name in the pipeline.
    pub name: String,
    /// As it was given, before any change.
    pub job: Job,
    /// The capabilities that a real run of it would use.
    pub capabilities: BTreeSet<Capability>,
    pub mentioned: Mentioned,
    /// `None` if it has failed.
    pub counters: Option<Counters>,
    /// They are kept for the user's own jobs, and in a loop only for the first rounds.
    pub rows: Option<Rows>,
    /// It is empty unless this is the plain run, and the job's first round in it.
    pub examination: Examination,
}

impl Seen {
    /// Whether some job says that its answer may vary.
    pub fn is_estimate(&self) -> bool {
        let says_so =
            |job: &Job| job.properties.get(ESTIMATE).is_some_and(|value| value != "false");
        self.jobs.iter().any(|seen| says_so(&seen.job))
    }

    /// Each job once, in the first round in which it ran.
    pub fn distinct_jobs(&self) -> impl Iterator<Item = &SeenJob> {
        let mut names = BTreeSet::new();
        self.jobs.iter().filter(move |seen| names.insert(&seen.name))
    }

    pub fn first_round_of(&self, name: &str) -> Option<&SeenJob> {
        self.jobs.iter().find(|seen| seen.name == name)
    }

    /// The job in this run that is the same one as `other`, in the same round.
    pub fn counterpart(&self, other: &SeenJob) -> Option<&SeenJob> {
        self.jobs
            .iter()
            .find(|seen| seen.name == other.name && seen.job.round() == other.job.round())
    }

    pub fn any(&self, test: impl Fn(&SeenJob) -> bool) -> bool {
        self.jobs.iter().any(test)
    }
}

impl SeenJob {
    /// Whether one of its commands is the user's own.
    pub fn is_users(&self) -> bool {
        !users_roles(&self.job).is_empty()
    }

    pub fn reducers(&self) -> u32 {
        self.job.reducers().unwrap_or(0)
    }

    pub fn has_combiner(&self) -> bool {
        self.job.combiner.is_some() && self.reducers() > 0
    }

    pub fn records_in(&self, role: Role) -> u64 {
        self.counters.as_ref().map_or(0, |counters| counters.of_engine(&role.counter("input")))
    }

    pub fn records_out(&self, role: Role) -> u64 {
        self.counters.as_ref().map_or(0, |counters| counters.of_engine(&role.counter("output")))
    }

    pub fn map_tasks(&self) -> i64 {
        let mut counters = self.counters.iter().flat_map(Counters::iter);
        counters.find(|&(_, name, _)| name == Counters::MAP_TASKS).map_or(0, |(.., total)| total)
    }

    /// Whether it has read records, and written none.
    pub fn gives_no_rows(&self) -> bool {
        let last = if self.reducers() == 0 { Role::Mapper } else { Role::Reducer };
        self.records_in(Role::Mapper) > 0 && self.records_out(last) == 0
    }
}

/// The roles whose commands are neither Tabmill's, nor Hadoop's, nor a plain `cat`.
pub fn users_roles(job: &Job) -> Vec<Role> {
    let is_users = |command: &Command| {
        let is_known =
            command.is_hadoop_class() || command.is_aggregate() || command.words() == ["cat"];
        !is_known && !host::programs::is_built_in(command.program())
    };
    let commands = [
        (Role::Mapper, &job.mapper),
        (Role::Combiner, &job.combiner),
        (Role::Reducer, &job.reducer),
    ];
    let of_user =
        commands.into_iter().filter(|(_, command)| command.as_ref().is_some_and(is_users));
    of_user.map(|(role, _)| role).collect()
}
