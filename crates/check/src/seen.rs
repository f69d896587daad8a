//! What one run of the subject shows of its jobs, apart from the answer.

use std::collections::BTreeSet;

use job::Shipped;
use local::shown;
use protocol::capabilities::Capability;

#[derive(Default)]
pub struct Seen {
    /// In the order in which they began, with the rounds of a loop as one.
    pub jobs: Vec<SeenJob>,
    /// Whether the sample is less than the input.
    pub is_cut: bool,
    /// Whether some job says that its answer may vary.
    pub is_estimate: bool,
}

pub struct SeenJob {
    pub name: String,
    pub has_combiner: bool,
    pub has_reducer: bool,
    /// The capabilities that a real run of it would use.
    pub capabilities: BTreeSet<Capability>,
    /// Those that its properties promise. The others are declared by its commands.
    pub promised: BTreeSet<Capability>,
    /// The files that it names by a relative path, but does not ship.
    pub unshipped: Vec<Shipped>,
    /// The files that it names by an absolute path.
    pub absolute_paths: Vec<String>,
    /// A hash of its rows, if it has succeeded.
    pub digest: Option<u64>,
}

impl Seen {
    /// An absolute path works here whatever we change, so only a look at the job can find it.
    pub fn absolute_path_findings(&self) -> Vec<String> {
        let mut findings = Vec::new();
        for job in &self.jobs {
            for path in &job.absolute_paths {
                findings.push(format!(
                    "job `{}`: it names {}, which is not shipped\n  \
                     A cluster's nodes will not have it. Ship it, and use its base name.",
                    job.name,
                    shown(path)
                ));
            }
        }
        findings
    }
}
