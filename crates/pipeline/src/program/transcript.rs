//! Writes a Streaming job as a pipeline file of one job.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use job::implied::{CACHE_ARCHIVES, CACHE_FILES, REDUCER_CLASS};
use job::properties::{IDENTITY_MAPPER, IDENTITY_REDUCER, REDUCERS};
use job::{Command, Job, Shipped, paths};
use serde::Serialize;

use super::chain::{Chain, Link};
use super::yaml::{Param, literal};
use crate::files;
use crate::language::{Kind, POSITIONAL, Template};

/// The name of the pipeline, and of its job.
const NAME: &str = "streaming";

pub struct Transcript {
    /// Its paths are right for a file that is saved in the current folder.
    pub yaml: String,
    /// What the user of that file must know.
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct File {
    about: &'static str,
    params: IndexMap<&'static str, Param>,
    jobs: IndexMap<&'static str, Entry>,
}

#[derive(Serialize)]
struct Entry {
    input: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    inputformat: Option<String>,
    mapper: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    combiner: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partitioner: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reducer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reducers: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputformat: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    archives: Vec<String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    env: IndexMap<String, String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    conf: IndexMap<String, String>,
}

impl Transcript {
    /// The job's input becomes the default of the parameter `input`. Its output is left to `-o`.
    pub fn of(job: &Job) -> Result<Transcript> {
        let mut warnings = Vec::new();
        let input = Param { kind: Kind::Path, default: default_input(job, &mut warnings)? };
        if job.lazy_output {
            warnings.push("a pipeline has no -lazyOutput, so it keeps its empty parts".to_owned());
        }
        let file = File {
            about: "A Hadoop Streaming job.",
            params: IndexMap::from([(POSITIONAL, input)]),
            jobs: IndexMap::from([(NAME, Entry::of(job)?)]),
        };
        Ok(Transcript { yaml: serde_yaml::to_string(&file)?, warnings })
    }

    /// The pipeline, called on the job's own inputs.
    pub fn call(&self, job: &Job) -> Result<Chain> {
        let pipeline =
            files::load_text(NAME, &self.yaml).context("no pipeline can hold this job")?;
        let command = clap::Command::new(NAME).no_binary_name(true).args(pipeline.flags());
        let matches = command.try_get_matches_from([vec!["--"], inputs(job)?].concat())?;
        Ok(Chain { links: vec![Link::new(NAME.to_owned(), pipeline, &matches)] })
    }
}

impl Entry {
    fn of(job: &Job) -> Result<Entry> {
        let value = |text: &Option<String>| text.as_deref().map(Template::escape);
        let setting = |name: &str, value: &str| (name.to_owned(), Template::escape(value));
        let has_own_key = [REDUCERS, REDUCER_CLASS, CACHE_FILES, CACHE_ARCHIVES];
        let properties = job.properties.iter().filter(|(name, _)| !has_own_key.contains(name));
        let mut entry = Entry {
            input: format!("$({POSITIONAL})"),
            inputformat: value(&job.input_format),
            mapper: job.mapper.as_ref().map_or(IDENTITY_MAPPER.to_owned(), command),
            combiner: None,
            partitioner: value(&job.partitioner),
            reducer: None,
            reducers: None,
            outputformat: value(&job.output_format),
            files: job.files.iter().map(shipped).collect(),
            archives: job.archives.iter().map(shipped).collect(),
            env: job.env.iter().map(|(name, value)| setting(name, value)).collect(),
            conf: properties.map(|(name, value)| setting(name, value)).collect(),
        };
        // A pipeline's job that names no reducer is map-only, whereas Hadoop's sorts.
        if job.reducers()? > 0 {
            entry.combiner = job.combiner.as_ref().map(command);
            entry.reducer = Some(job.reducer.as_ref().map_or(IDENTITY_REDUCER.to_owned(), command));
            entry.reducers = Some(job.reducers()?);
        }
        Ok(entry)
    }
}

fn command(command: &Command) -> String {
    command.words().iter().map(|word| literal(word)).collect::<Vec<_>>().join(" ")
}

fn shipped(Shipped { source, link }: &Shipped) -> String {
    let has_own_name = source.rsplit('/').next() == Some(link);
    Template::escape(&if has_own_name { source.clone() } else { format!("{source}#{link}") })
}

/// Each glob of each `-input`, as a path or as the URI of a cluster.
fn inputs(job: &Job) -> Result<Vec<&str>> {
    let mut globs: Vec<&str> = Vec::new();
    for glob in job.inputs.iter().flat_map(|list| paths::split_list(list)) {
        let glob = if glob.starts_with("file:") { paths::local(glob)? } else { glob };
        let overlaps =
            |other: &&str| Path::new(glob).starts_with(other) || Path::new(other).starts_with(glob);
        ensure!(
            !globs.iter().any(overlaps),
            "{glob} is named twice, but a pipeline reads a file once"
        );
        globs.push(glob);
    }
    Ok(globs)
}

/// A parameter's default is one INPUT, so with several it has none.
fn default_input(job: &Job, warnings: &mut Vec<String>) -> Result<Option<String>> {
    let globs = inputs(job)?;
    if let [only] = globs[..] {
        return Ok(Some(only.to_owned()));
    }
    warnings.push(format!("give the pipeline its inputs when you run it: {}", globs.join(" ")));
    Ok(None)
}
