//! Builds a job from the options of a command line, with Hadoop's rules for which one wins.

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;

use super::files::Files;
use super::options::Options;
use super::xml::Configuration;
use crate::command::Command;
use crate::job::{Job, Shipped, base_name};
use crate::properties::{
    DEFAULT_FILE_SYSTEM, MAP_INPUT, MAP_OUTPUT, Properties, READER_FORMAT, RECORD_READER,
    REDUCE_INPUT, REDUCE_OUTPUT, REDUCERS, short_format_name,
};
use crate::{implied, traps};

/// The value of `-reducer` that asks for a map-only job.
const NO_REDUCER: &str = "NONE";

#[derive(Debug)]
pub struct Parsed {
    pub job: Job,
    /// Warnings about flags that left no trace in the job.
    pub warnings: Vec<String>,
    /// The items of `-cacheFile` and `-cacheArchive`, and of their properties. A plain path there is
    /// on the default file system, whereas one in `-files` or `-archives` is on this machine.
    pub cached: Vec<Shipped>,
}

/// Returns `None` if the flags ask for help.
pub fn parse(words: &[String], files: &dyn Files) -> Result<Option<Parsed>> {
    let options = Options::parse(words)?;
    if options.has("help") || options.has("info") {
        return Ok(None);
    }
    let mut parser = Parser { options, files, warnings: Vec::new() };
    let mut job = parser.job()?;
    implied::take_classes(&mut job);
    let cached = [parser.cached()?, implied::ship_cached(&mut job)?].concat();
    parser.warn_of_ignored_options();
    Ok(Some(Parsed { job, cached, warnings: parser.warnings }))
}

/// For Hadoop's other tools: the properties that the generic options set, and the words after them.
pub fn parse_generic<'a>(
    words: &'a [String],
    files: &'a dyn Files,
) -> Result<(Properties, &'a [String])> {
    let (options, rest) = Options::parse_generic(words)?;
    let properties = Parser { options, files, warnings: Vec::new() }.properties()?;
    Ok((properties, rest))
}

struct Parser<'a> {
    options: Options<'a>,
    files: &'a dyn Files,
    warnings: Vec<String>,
}

impl<'a> Parser<'a> {
    fn job(&mut self) -> Result<Job> {
        let properties = self.properties()?;
        ensure!(self.options.has("input"), "-input is missing");
        let output = self.options.first("output").context("-output is missing")?;
        let mut job = Job {
            inputs: self.options.all("input").map(str::to_owned).collect(),
            output: output.to_owned(),
            input_format: self.options.first("inputformat").map(str::to_owned),
            output_format: self.options.first("outputformat").map(str::to_owned),
            partitioner: self.options.first("partitioner").map(str::to_owned),
            lazy_output: self.options.has("lazyOutput"),
            mapper: self.command("mapper")?,
            combiner: self.command("combiner")?,
            reducer: self.command("reducer")?,
            env: self.env(),
            properties,
            ..Job::default()
        };
        self.ship_files(&mut job)?;
        self.set_reader(&mut job);
        Ok(job)
    }

    /// Reads the sources of properties from the weakest to the strongest.
    fn properties(&mut self) -> Result<Properties> {
        let mut properties = self.configured_properties()?;
        if let Some(name) = self.options.first("dfs").or(self.options.first("fs")) {
            properties.set(DEFAULT_FILE_SYSTEM, name);
        }
        for setting in self.options.all("D").chain(self.options.all("jobconf")) {
            if let Some((name, value)) = setting.split_once('=') {
                properties.set(name.trim(), value);
            } else {
                let setting = excerpt(setting);
                self.warnings.push(format!("the property {setting} has no `=`, and is ignored"));
            }
        }
        if let Some(mode) = self.options.first("io") {
            for stream in [MAP_INPUT, MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT] {
                properties.set(stream, mode);
            }
        }
        if let Some(text) = self.options.first("numReduceTasks") {
            let Ok(count) = text.parse::<u32>() else {
                bail!("-numReduceTasks takes a whole number, not {}", excerpt(text));
            };
            properties.set(REDUCERS, count);
        }
        if self.options.first("reducer") == Some(NO_REDUCER) {
            properties.set(REDUCERS, 0);
        }
        Ok(properties)
    }

    fn configured_properties(&self) -> Result<Properties> {
        let mut configuration = Configuration::default();
        for path in self.options.all("conf").chain(self.options.first("additionalconfspec")) {
            self.files
                .read_configuration(path)
                .and_then(|xml| configuration.add(&xml))
                .with_context(|| format!("cannot read the configuration {path}"))?;
        }
        Ok(configuration.properties)
    }

    /// `role` is `mapper`, `combiner` or `reducer`.
    fn command(&mut self, role: &'a str) -> Result<Option<Command>> {
        let Some(text) = self.options.first(role) else { return Ok(None) };
        if role == "reducer" && text == NO_REDUCER {
            return Ok(None);
        }
        if let Some(warning) = traps::in_command(text) {
            self.warnings.push(warning);
        }
        let command = Command::from_hadoop(&self.with_linked_program(text))
            .with_context(|| format!("-{role} is empty"))?;
        Ok(Some(command))
    }

    /// If a command's program is a file that `-file` ships, Hadoop runs it by its base name, which
    /// is that of its link in the task's folder.
    fn with_linked_program(&self, command: &str) -> String {
        let (program, arguments) = command.split_at(command.find(' ').unwrap_or(command.len()));
        if self.options.all("file").any(|file| self.files.are_same(file, program)) {
            base_name(program) + arguments
        } else {
            command.to_owned()
        }
    }

    /// Hadoop joins all `-cmdenv` with spaces, and cuts them apart again at every space.
    fn env(&mut self) -> Vec<(String, String)> {
        let mut env = Vec::new();
        for setting in self.options.all("cmdenv") {
            if setting.contains(' ') || !setting.contains('=') {
                self.warnings.push(format!(
                    "-cmdenv {} is cut at each space, and a piece with no `=` is dropped; \
                     a -D property keeps its spaces and reaches the environment too",
                    excerpt(setting)
                ));
            }
            for piece in setting.split(' ') {
                if let Some((name, value)) = piece.split_once('=')
                    && !name.is_empty()
                {
                    env.push((name.to_owned(), value.to_owned()));
                }
            }
        }
        env
    }

    fn ship_files(&self, job: &mut Job) -> Result<()> {
        for uri in self.listed_uris("files", "cacheFile") {
            job.ship(Shipped::from_uri(uri)?)?;
        }
        for path in self.options.all("file") {
            job.ship(Shipped { source: path.to_owned(), link: base_name(path) })?;
        }
        for uri in self.listed_uris("archives", "cacheArchive") {
            job.ship_archive(Shipped::from_uri(uri)?)?;
        }
        Ok(())
    }

    fn cached(&self) -> Result<Vec<Shipped>> {
        let lists = self.options.all("cacheFile").chain(self.options.all("cacheArchive"));
        lists.flat_map(|list| list.split(',')).map(Shipped::from_uri).collect()
    }

    /// `-inputreader CLASS,NAME=VALUE,...` is short for an input format and some properties.
    fn set_reader(&mut self, job: &mut Job) {
        let Some(reader) = self.options.first("inputreader") else { return };
        let mut pieces = reader.split(',');
        let class = pieces.next().unwrap_or_default();
        // Only the option takes a class by its short name. The property does not.
        let package = if class.contains('.') { "" } else { "org.apache.hadoop.streaming." };
        job.properties.set(RECORD_READER, format!("{package}{class}"));
        for piece in pieces {
            let (name, value) = piece.split_once('=').unwrap_or((piece, ""));
            job.properties.set(&format!("stream.recordreader.{name}"), value);
        }
        let format = job.input_format.as_deref();
        match format.map(short_format_name) {
            None | Some("KeyValueTextInputFormat" | "SequenceFileInputFormat") => {
                job.input_format = Some(READER_FORMAT.to_owned());
            }
            Some(class) if class.ends_with("StreamInputFormat") => {}
            Some(class) => {
                self.warnings.push(format!("-inputreader does nothing with -inputformat {class}"));
            }
        }
    }

    /// The items of the comma-separated lists of a generic option and of its older equivalent.
    fn listed_uris(&self, generic: &'a str, older: &'a str) -> impl Iterator<Item = &'a str> {
        let lists = self.options.first(generic).into_iter().chain(self.options.all(older));
        lists.flat_map(|list| list.split(','))
    }

    fn warn_of_ignored_options(&mut self) {
        for name in ["libjars", "mapdebug", "reducedebug"] {
            if self.options.has(name) {
                self.warnings.push(format!("-{name} has no effect here"));
            }
        }
        for name in self.options.overruled() {
            self.warnings.push(format!("-{name} is given more than once, and the first counts"));
        }
    }
}
