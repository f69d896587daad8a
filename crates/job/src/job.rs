//! The job.

use std::path::{Component, Path};

use anyhow::{Result, ensure};

use crate::properties::{JOB_NAME, REDUCERS};
use crate::{Command, Properties};

/// What one `hadoop jar hadoop-streaming.jar` command line says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    /// Each is a comma-separated list of globs; see [`crate::paths`].
    pub inputs: Vec<String>,
    pub output: String,
    /// This and the next two may also name a Java class, as their only word.
    pub mapper: Option<Command>,
    pub combiner: Option<Command>,
    pub reducer: Option<Command>,
    /// This and the next two are names of Java classes.
    pub input_format: Option<String>,
    pub partitioner: Option<String>,
    pub output_format: Option<String>,
    /// Whether to leave out parts that have no record.
    pub lazy_output: bool,
    pub properties: Properties,
    /// Linked into every task's folder.
    pub files: Vec<Shipped>,
    /// Unpacked, and then linked likewise.
    pub archives: Vec<Shipped>,
    /// Set last in every task's environment. Hadoop cannot carry a value with a space here.
    pub env: Vec<(String, String)>,
}

/// A file or folder, and the name under which tasks find it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shipped {
    /// A path or a URI, not percent-encoded.
    pub source: String,
    pub link: String,
}

impl Job {
    /// What messages and reports call the job.
    pub fn name(&self) -> &str {
        self.properties.get(JOB_NAME).unwrap_or("streaming")
    }

    /// The number of reducers, which is 0 for a map-only job.
    pub fn reducers(&self) -> Result<u32> {
        Ok(self.properties.parsed(REDUCERS)?.unwrap_or(1))
    }

    /// Ships `file`, unless it is shipped already.
    pub fn ship(&mut self, file: Shipped) -> Result<()> {
        if self.is_new(&file)? {
            self.files.push(file);
        }
        Ok(())
    }

    pub fn ship_archive(&mut self, archive: Shipped) -> Result<()> {
        if self.is_new(&archive)? {
            self.archives.push(archive);
        }
        Ok(())
    }

    fn is_new(&self, Shipped { source, link }: &Shipped) -> Result<bool> {
        let stays_inside =
            Path::new(link).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(
            stays_inside && !link.is_empty(),
            "{source} cannot be shipped under the name `{link}`"
        );
        let Some(other) = self.shipped().find(|other| other.link == *link) else { return Ok(true) };
        ensure!(
            other.source == *source,
            "{} and {source} would both be shipped as {link}; rename one of them",
            other.source
        );
        Ok(false)
    }

    pub fn shipped(&self) -> impl Iterator<Item = &Shipped> {
        self.files.iter().chain(&self.archives)
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        [&self.mapper, &self.combiner, &self.reducer].into_iter().flatten()
    }
}
