//! Fills in a step's blanks, which makes it a job.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use job::properties::{
    self, FIELD_PARTITIONER, JOB_NAME, KEY_ONLY, MAP_OUTPUT, MIN_SPLIT_SIZE, PARTITIONER_OPTIONS,
    REDUCE_INPUT, REDUCE_OUTPUT,
};
use job::{Command, Job, Shipped};

use crate::definition::Step;
use crate::document::Shuffle;
use crate::scope::{Scope, Value, under_own_name};
use crate::template::{Template, Word};

/// An item of a job's `input` or `files`.
pub enum Item {
    /// Of an earlier job.
    Output(Shipped),
    /// INPUTs, as the user wrote them.
    Paths(Vec<PathBuf>),
}

impl Step {
    /// The job, all but its inputs.
    pub fn job(&self, scope: &Scope, output: &str) -> Result<Job> {
        let mut job = Job { output: output.to_owned(), ..Job::default() };
        let mut files = Vec::new();
        let at =
            |key| move |error| self.source.error(&["jobs", &self.name, key], format!("{error:#}"));
        for item in self.items(&self.files, scope).map_err(at("files"))? {
            match item {
                Item::Output(output) => files.push(output),
                Item::Paths(paths) => {
                    for path in paths {
                        files.push(under_own_name(&path).map_err(at("files"))?);
                    }
                }
            }
        }
        let provide = &mut |file: Shipped| {
            files.push(file.clone());
            Ok(file.link)
        };
        let mut command = |key, words: Option<&Vec<Word>>| {
            words.map(|words| scope.command(words, provide).map_err(at(key))).transpose()
        };
        job.mapper = command("mapper", Some(&self.mapper))?;
        job.combiner = command("combiner", self.combiner.as_ref())?;
        job.reducer = command("reducer", self.reducer.as_ref())?;
        for (name, value) in &self.env {
            let value = scope.at_most_one(value, provide).map_err(at("env"))?;
            job.env.extend(value.map(|value| (name.clone(), value)));
        }

        job.properties = scope.defaults.clone();
        job.properties.set(JOB_NAME, &self.name);
        if self.shuffle == Shuffle::Lines {
            shuffle_lines(&mut job);
        }
        for (name, value) in &self.conf {
            let Some(value) = scope.at_most_one(value, provide).map_err(at("conf"))? else {
                continue;
            };
            // Of two floors, the higher holds.
            let floor = job.properties.parsed::<u64>(MIN_SPLIT_SIZE)?;
            if name != MIN_SPLIT_SIZE
                || value.parse().ok().zip(floor).is_none_or(|(own, floor): (u64, _)| own > floor)
            {
                job.properties.set(name, value);
            }
        }
        let pinned = self.reducers.as_ref().map(|count| scope.at_most_one(count, provide));
        match pinned.transpose().map_err(at("reducers"))?.flatten() {
            _ if self.reducer.is_none() => job.properties.set(properties::REDUCERS, 0),
            Some(count) => job.properties.set(properties::REDUCERS, count),
            None => {}
        }
        ensure!(
            job.reducer.is_none() || job.properties.get(properties::REDUCERS) != Some("0"),
            "a job with a reducer cannot have 0 reducers"
        );
        files.into_iter().try_for_each(|file| job.ship(file)).map_err(at("files"))?;
        carry_awkward_env(&mut job);
        Ok(job)
    }

    pub fn items(&self, templates: &[Template], scope: &Scope) -> Result<Vec<Item>> {
        let item = |template: &Template| match template.lone_name().and_then(|name| scope.get(name))
        {
            Some(Value::File(output)) => Ok(Item::Output(output.clone())),
            Some(Value::Paths(paths)) => Ok(Item::Paths(paths.clone())),
            _ => {
                let paths = scope.fill(template, &mut |file| Ok(file.source))?.into_iter();
                let resolve = |path: PathBuf| {
                    if template.starts_with_name() { path } else { self.source.resolve(&path) }
                };
                Ok(Item::Paths(paths.map(PathBuf::from).map(resolve).collect()))
            }
        };
        templates.iter().map(item).collect()
    }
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
