//! The job.

use anyhow::Result;

use crate::properties::REDUCERS;
use crate::{Command, Properties};

/// What one `hadoop jar hadoop-streaming.jar` command line says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    /// Each is a comma-separated list of globs; see [`crate::paths`].
    pub inputs: Vec<String>,
    pub output: String,
    pub mapper: Option<Command>,
    pub combiner: Option<Command>,
    pub reducer: Option<Command>,
    /// A Java class name.
    pub partitioner: Option<String>,
    pub properties: Properties,
    /// Linked into every task's folder.
    pub files: Vec<Shipped>,
    /// Set last in every task's environment. Hadoop cannot carry a value with a space here.
    pub env: Vec<(String, String)>,
}

/// A file or folder, and the name under which tasks find it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shipped {
    pub source: String,
    pub link: String,
}

impl Job {
    /// The number of reducers, which is 0 for a map-only job.
    pub fn reducers(&self) -> Result<u32> {
        Ok(self.properties.parsed(REDUCERS)?.unwrap_or(1))
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        [&self.mapper, &self.combiner, &self.reducer].into_iter().flatten()
    }
}
