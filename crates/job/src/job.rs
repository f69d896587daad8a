//! A job: everything that one Streaming command line says.

use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use crate::command::Command;
use crate::properties::{JOB_NAME, Properties, REDUCERS, ROUND};

/// What one `hadoop jar hadoop-streaming.jar` command line says.
///
/// A mapper, combiner or reducer may also be a Java class, whose name is then its only word.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    /// Each is a comma-separated list of globs; see [`crate::paths`].
    pub inputs: Vec<String>,
    pub output: String,
    pub mapper: Option<Command>,
    pub combiner: Option<Command>,
    pub reducer: Option<Command>,
    /// The name of a Java class.
    pub input_format: Option<String>,
    /// The name of a Java class.
    pub partitioner: Option<String>,
    /// The name of a Java class.
    pub output_format: Option<String>,
    /// Whether to leave out parts that have no record.
    pub lazy_output: bool,
    pub properties: Properties,
    /// Files and folders that are linked into every task's folder.
    pub files: Vec<Shipped>,
    /// Archives that are unpacked, and then linked into every task's folder.
    pub archives: Vec<Shipped>,
    /// Names and values that are set last in every task's environment. Hadoop cannot carry a value
    /// with a space here.
    pub env: Vec<(String, String)>,
}

/// A file or folder, and the name under which tasks find it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shipped {
    /// A path or a URI, not percent-encoded.
    pub source: String,
    /// A relative path that stays inside the task's folder.
    pub link: String,
}

impl Shipped {
    /// Reads `SOURCE` or `SOURCE#LINK`, in which both parts are percent-encoded.
    pub fn from_uri(uri: &str) -> Result<Shipped> {
        let decode = |text| -> Result<String> {
            let decoded = percent_decode_str(text).decode_utf8();
            Ok(decoded.with_context(|| format!("{uri} is not UTF-8 once decoded"))?.into_owned())
        };
        let (source, link) = uri.split_once('#').unwrap_or((uri, ""));
        let source = decode(source)?;
        let link = if link.is_empty() { base_name(&source) } else { decode(link)? };
        Ok(Shipped { source, link })
    }
}

pub(crate) fn base_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().display().to_string()
}

impl Job {
    /// What messages and reports call the job.
    pub fn name(&self) -> &str {
        self.properties.get(JOB_NAME).unwrap_or("streaming")
    }

    /// The number of its round, if it is a job of a loop.
    pub fn round(&self) -> Option<u32> {
        self.properties.get(ROUND)?.parse().ok()
    }

    /// Its name and any round, such as `assign, round 3`.
    pub fn title(&self) -> String {
        match self.round() {
            Some(round) => format!("{}, round {round}", self.name()),
            None => self.name().to_owned(),
        }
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

    /// As [`Job::ship`], for an archive that is to be unpacked.
    pub fn ship_archive(&mut self, archive: Shipped) -> Result<()> {
        if self.is_new(&archive)? {
            self.archives.push(archive);
        }
        Ok(())
    }

    /// Fails if the link would lie outside the task's folder, or is taken by another source.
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

    /// The files, and then the archives.
    pub fn shipped(&self) -> impl Iterator<Item = &Shipped> {
        self.files.iter().chain(&self.archives)
    }

    /// Whether a path in a task's folder is something shipped, or lies inside something shipped.
    pub fn provides(&self, path: &Path) -> bool {
        self.shipped().any(|item| path.starts_with(&item.link))
    }

    /// Those of the mapper, the combiner and the reducer that the job has.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        [&self.mapper, &self.combiner, &self.reducer].into_iter().flatten()
    }

    pub fn commands_mut(&mut self) -> impl Iterator<Item = &mut Command> {
        [&mut self.mapper, &mut self.combiner, &mut self.reducer].into_iter().flatten()
    }
}
