//! From options to a job.

use std::path::Path;

use anyhow::{Context, Result, bail};
use percent_encoding::percent_decode_str;
use protocol::text::excerpt;

use super::options::Options;
use super::xml;
use crate::properties::{
    DEFAULT_FILE_SYSTEM, MAP_INPUT, MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT, REDUCERS,
};
use crate::{Command, Job, Properties, Shipped, traps};

#[derive(Debug)]
pub struct Parsed {
    pub job: Job,
    /// About what the flags said, but the job no longer shows.
    pub warnings: Vec<String>,
}

/// `None` if the flags ask for help.
pub fn parse(words: &[String]) -> Result<Option<Parsed>> {
    let options = Options::parse(words)?;
    if options.first("help").or(options.first("info")).is_some() {
        return Ok(None);
    }
    if let Some(reader) = options.first("inputreader") {
        bail!("-inputreader {} needs a Java class, which only Hadoop can run", excerpt(reader));
    }
    let mut parser = Parser { options, warnings: Vec::new() };
    let job = parser.job()?;
    for name in ["libjars", "mapdebug", "reducedebug"] {
        parser
            .warnings
            .extend(parser.options.first(name).map(|_| format!("-{name} has no effect here")));
    }
    for name in parser.options.overruled() {
        parser.warnings.push(format!("-{name} is given more than once, and the first counts"));
    }
    Ok(Some(Parsed { job, warnings: parser.warnings }))
}

struct Parser<'a> {
    options: Options<'a>,
    warnings: Vec<String>,
}

impl<'a> Parser<'a> {
    fn job(&mut self) -> Result<Job> {
        let properties = self.properties()?;
        let class = |name| self.options.first(name).map(str::to_owned);
        self.options.first("input").context("-input is missing")?;
        let mut job = Job {
            inputs: self.options.all("input").map(str::to_owned).collect(),
            output: self.options.first("output").context("-output is missing")?.to_owned(),
            input_format: class("inputformat"),
            output_format: class("outputformat"),
            partitioner: class("partitioner")
                .or(properties.get("mapred.partitioner.class").map(str::to_owned)),
            lazy_output: self.options.first("lazyOutput").is_some(),
            mapper: self.command("mapper", &properties)?,
            combiner: self.command("combiner", &properties)?,
            reducer: self.command("reducer", &properties)?,
            env: self.env(),
            properties,
            ..Job::default()
        };
        let listed = |generic, streaming| {
            self.options.first(generic).into_iter().chain(self.options.all(streaming))
        };
        for uri in listed("files", "cacheFile").flat_map(|list| list.split(',')) {
            job.ship(from_uri(uri)?)?;
        }
        for path in self.options.all("file") {
            job.ship(Shipped { source: path.to_owned(), link: base_name(path) })?;
        }
        for uri in listed("archives", "cacheArchive").flat_map(|list| list.split(',')) {
            job.ship_archive(from_uri(uri)?)?;
        }
        Ok(job)
    }

    /// From the weakest source to the strongest.
    fn properties(&mut self) -> Result<Properties> {
        let mut properties = Properties::default();
        let mut finals = Vec::new();
        for path in self.options.all("conf").chain(self.options.first("additionalconfspec")) {
            xml::read(path, &mut properties, &mut finals)
                .with_context(|| format!("cannot read the configuration {path}"))?;
        }
        if let Some(name) = self.options.first("dfs").or(self.options.first("fs")) {
            properties.set(DEFAULT_FILE_SYSTEM, name);
        }
        for setting in self.options.all("D").chain(self.options.all("jobconf")) {
            match setting.split_once('=') {
                Some((name, value)) => properties.set(name.trim(), value),
                None => self
                    .warnings
                    .push(format!("the property {} has no `=`, and is ignored", excerpt(setting))),
            }
        }
        if let Some(mode) = self.options.first("io") {
            [MAP_INPUT, MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT]
                .iter()
                .for_each(|stage| properties.set(stage, mode));
        }
        if let Some(count) = self.options.first("numReduceTasks") {
            let count: u32 = count.parse().ok().with_context(|| {
                format!("-numReduceTasks takes a whole number, not {}", excerpt(count))
            })?;
            properties.set(REDUCERS, count);
        }
        if self.options.first("reducer") == Some("NONE") {
            properties.set(REDUCERS, 0);
        }
        Ok(properties)
    }

    fn command(&mut self, role: &'a str, properties: &Properties) -> Result<Option<Command>> {
        let text = self.options.first(role).or(properties.get(&format!("mapred.{role}.class")));
        let Some(text) = text.filter(|&text| (role, text) != ("reducer", "NONE")) else {
            return Ok(None);
        };
        self.warnings.extend(traps::in_command(text));
        // A program that is the path of a `-file` stands for its link in the task's folder.
        let program = text.split(' ').next().unwrap_or(text);
        let real = |path: &str| Path::new(path).canonicalize().ok();
        let is_shipped = self
            .options
            .all("file")
            .any(|file| real(file).is_some() && real(file) == real(program));
        let text =
            if is_shipped { base_name(program) + &text[program.len()..] } else { text.to_owned() };
        Command::from_hadoop(&text).map(Some).with_context(|| format!("-{role} is empty"))
    }

    /// Hadoop joins all `-cmdenv` with spaces, and cuts them apart again at every space.
    fn env(&mut self) -> Vec<(String, String)> {
        for setting in self.options.all("cmdenv") {
            if setting.contains(' ') || !setting.contains('=') {
                self.warnings.push(format!(
                    "-cmdenv {} is cut at each space, and a piece with no `=` is dropped; a -D property keeps its spaces and reaches the environment too",
                    excerpt(setting)
                ));
            }
        }
        let pieces = self.options.all("cmdenv").flat_map(|setting| setting.split(' '));
        let pairs =
            pieces.filter_map(|piece| piece.split_once('=')).filter(|(name, _)| !name.is_empty());
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}

fn from_uri(uri: &str) -> Result<Shipped> {
    let decode = |text| {
        percent_decode_str(text)
            .decode_utf8()
            .with_context(|| format!("{uri} is not UTF-8 once decoded"))
    };
    let (source, link) = uri.split_once('#').unwrap_or((uri, ""));
    let (source, link) = (decode(source)?.into_owned(), decode(link)?.into_owned());
    Ok(Shipped { link: if link.is_empty() { base_name(&source) } else { link }, source })
}

fn base_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().display().to_string()
}
