//! Fills in a step's blanks, which makes it a job.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use job::properties::{
    self, FIELD_PARTITIONER, JOB_NAME, KEY_ONLY, MAP_OUTPUT, PARTITIONER_OPTIONS, REDUCE_INPUT,
    REDUCE_OUTPUT,
};
use job::{Command, Job, Properties, Shipped, paths};

use crate::Source;
use crate::definition::{REDUCERS, Step};
use crate::document::Shuffle;
use crate::params::Value;
use crate::template::{Template, Word};

/// What the names of a pipeline stand for in one run.
pub struct Scope<'a> {
    pub source: &'a Source,
    pub values: &'a IndexMap<String, Value>,
    /// Where each job writes.
    pub outputs: IndexMap<String, String>,
    /// For every job, below its own `conf`.
    pub defaults: Properties,
}

pub enum Input {
    /// Of an earlier job.
    Output(String),
    /// An INPUT, as the user wrote it.
    Path(PathBuf),
}

/// Gives a command access to a file, and returns the word that names it there.
pub type Provide<'a> = &'a mut dyn FnMut(Shipped) -> Result<String>;

impl Scope<'_> {
    /// The job, all but its inputs.
    pub fn job(&self, step: &Step) -> Result<Job> {
        let mut job = Job { output: self.outputs[&step.name].clone(), ..Job::default() };
        let mut files = Vec::new();
        let provide = &mut |file: Shipped| {
            files.push(file.clone());
            Ok(file.link)
        };
        let at =
            |key| move |error| self.source.error(&["jobs", &step.name, key], format!("{error:#}"));
        for template in &step.files {
            self.files(template)
                .map_err(at("files"))?
                .into_iter()
                .try_for_each(|file| provide(file).map(drop))?;
        }
        let mut command = |key, words: Option<&Vec<Word>>| {
            words.map(|words| self.command(words, provide).map_err(at(key))).transpose()
        };
        job.mapper = command("mapper", Some(&step.mapper))?;
        job.combiner = command("combiner", step.combiner.as_ref())?;
        job.reducer = command("reducer", step.reducer.as_ref())?;
        for (name, value) in &step.env {
            job.env.push((name.clone(), self.fill(value, provide).map_err(at("env"))?));
        }

        job.properties = self.defaults.clone();
        job.properties.set(JOB_NAME, &step.name);
        if step.shuffle == Shuffle::Lines {
            shuffle_lines(&mut job);
        }
        for (name, value) in &step.conf {
            job.properties.set(name, self.fill(value, provide).map_err(at("conf"))?);
        }
        match &step.reducers {
            _ if step.reducer.is_none() => job.properties.set(properties::REDUCERS, 0),
            Some(count) => job.properties.set(properties::REDUCERS, self.fill(count, provide)?),
            None => {}
        }
        ensure!(
            job.reducers()? > 0 || job.reducer.is_none(),
            "a job with a reducer cannot have 0 reducers"
        );
        files.into_iter().try_for_each(|file| job.ship(file)).map_err(at("files"))?;
        carry_awkward_env(&mut job);
        Ok(job)
    }

    pub fn command(&self, words: &[Word], provide: Provide) -> Result<Command> {
        let mut filled = Vec::new();
        for word in words {
            match word {
                Word::Template(template) => match template.lone_name() {
                    Some(name) => filled.extend(self.words_of(name, provide)?),
                    None => filled.push(self.fill(template, provide)?),
                },
                Word::Flag(name) => match self.values[name] {
                    Value::Flag(is_on) => filled.extend(is_on.then(|| format!("--{name}"))),
                    _ => filled.extend(
                        self.words_of(name, provide)?
                            .iter()
                            .map(|value| format!("--{name}={value}")),
                    ),
                },
            }
        }
        Command::new(filled).context("the command is empty")
    }

    pub fn inputs(&self, step: &Step) -> Result<Vec<Input>> {
        let mut inputs = Vec::new();
        for template in &step.input {
            match template.lone_name().and_then(|name| self.outputs.get(name)) {
                Some(output) => inputs.push(Input::Output(output.clone())),
                None => inputs.extend(self.paths(template)?.into_iter().map(Input::Path)),
            }
        }
        Ok(inputs)
    }

    /// The paths that an item of `input` or `files` stands for, unless it names a job.
    fn paths(&self, template: &Template) -> Result<Vec<PathBuf>> {
        if let Some(Value::Paths(paths)) =
            template.lone_name().and_then(|name| self.values.get(name))
        {
            return Ok(paths.clone());
        }
        let path = PathBuf::from(self.fill(template, &mut |file| Ok(file.source))?);
        Ok(vec![if template.starts_with_name() { path } else { self.source.resolve(&path) }])
    }

    fn files(&self, template: &Template) -> Result<Vec<Shipped>> {
        match template.lone_name().and_then(|name| self.output_of(name)) {
            Some(output) => Ok(vec![output]),
            None => self.paths(template)?.iter().map(|path| under_own_name(path)).collect(),
        }
    }

    fn output_of(&self, job: &str) -> Option<Shipped> {
        self.outputs.get(job).map(|output| Shipped { source: output.clone(), link: job.to_owned() })
    }

    fn fill(&self, template: &Template, provide: Provide) -> Result<String> {
        template.fill(|name| match <[String; 1]>::try_from(self.words_of(name, provide)?) {
            Ok([word]) => Ok(word),
            Err(words) => {
                bail!("`$({name})` is part of a word, so it takes one path, not {}", words.len())
            }
        })
    }

    fn words_of(&self, name: &str, provide: Provide) -> Result<Vec<String>> {
        Ok(match self.values.get(name) {
            Some(Value::Text(text)) => vec![text.clone()],
            Some(Value::Flag(is_on)) => vec![is_on.to_string()],
            Some(Value::Absent) => Vec::new(),
            Some(Value::Paths(paths)) => {
                paths.iter().map(|path| provide(under_own_name(path)?)).collect::<Result<_>>()?
            }
            None if name == REDUCERS => {
                vec![self.defaults.get(properties::REDUCERS).unwrap_or("1").to_owned()]
            }
            None => vec![provide(self.output_of(name).context("a checked name is unknown")?)?],
        })
    }
}

fn under_own_name(path: &Path) -> Result<Shipped> {
    let real = path.canonicalize().with_context(|| format!("cannot ship {}", path.display()))?;
    let link = paths::text(Path::new(path.file_name().or(real.file_name()).unwrap_or_default()))?
        .to_owned();
    Ok(Shipped { source: paths::text(&std::path::absolute(path)?)?.to_owned(), link })
}

fn shuffle_lines(job: &mut Job) {
    for stage in [MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT] {
        job.properties.set(stage, KEY_ONLY);
    }
    job.properties.set(PARTITIONER_OPTIONS, "-k1,1");
    job.partitioner = Some(FIELD_PARTITIONER.to_owned());
}

/// `-cmdenv` cuts a value at its spaces, so all but plain values go through `env` instead.
fn carry_awkward_env(job: &mut Job) {
    let is_awkward = |(_, value): &mut (String, String)| {
        !value.bytes().all(|b| b.is_ascii_graphic() && b != b'$')
    };
    let awkward: Vec<_> =
        job.env.extract_if(.., is_awkward).map(|(name, value)| format!("{name}={value}")).collect();
    for command in [&mut job.mapper, &mut job.combiner, &mut job.reducer]
        .into_iter()
        .filter(|_| !awkward.is_empty())
    {
        let Some(mut words) = command.as_ref().map(|command| command.words().to_vec()) else {
            continue;
        };
        if job.files.iter().any(|file| file.link == words[0]) {
            words[0].insert_str(0, "./");
        }
        *command = Command::new([&["env".to_owned()], &awkward[..], &words].concat());
    }
}
