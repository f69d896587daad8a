//! One call of a pipeline: checked first, and then run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ArgMatches;
use indexmap::IndexMap;
use job::properties::{LOCAL_BLOCK_SIZE, MAPPERS, MIN_SPLIT_SIZE, REDUCERS};
use job::{Codec, Engine, Event, Events, InputFile, Properties, paths};

use crate::definition::{RESULT, Step};
use crate::destination::Destination;
use crate::lower::{Input, Scope};
use crate::params::Value;
use crate::{Pipeline, inputs, print};

/// How much text a compressed byte is taken for, when task counts are chosen.
const COMPRESSION_RATIO: u64 = 4;

#[derive(Default)]
pub struct Options {
    /// Without it, the rows are printed.
    pub output: Option<PathBuf>,
    pub overwrite: bool,
    pub reducers: Option<u32>,
    pub split_size: Option<usize>,
    /// A folder of executables that the `print` command finds before those on `PATH`.
    pub tools: Option<PathBuf>,
}

pub struct Call<'a> {
    pipeline: &'a Pipeline,
    values: IndexMap<String, Value>,
    options: Options,
    /// The files of each INPUT that some job reads.
    inputs: IndexMap<PathBuf, Vec<InputFile>>,
    destination: Option<Destination>,
}

impl<'a> Call<'a> {
    /// Finds what is wrong with a call before anything runs. `matches` holds the pipeline's flags.
    pub fn new(
        pipeline: &'a Pipeline,
        matches: &ArgMatches,
        options: Options,
        engine: &dyn Engine,
    ) -> Result<Call<'a>> {
        let values = pipeline.values(matches);
        let mut call =
            Call { pipeline, values, options, inputs: IndexMap::new(), destination: None };
        let (scope, mut inputs) =
            (call.scope(Path::new("/"), Properties::default())?, IndexMap::new());
        for step in &pipeline.steps {
            let checked = engine.check(&scope.job(step)?);
            checked.map_err(|error| {
                pipeline.source.error(&["jobs", &step.name], format!("{error:#}"))
            })?;
            for input in scope.inputs(step)? {
                if let Input::Path(path) = input {
                    inputs.insert(path.clone(), inputs::find(&path)?);
                }
            }
        }
        if let (Some(words), None) = (&pipeline.print, &call.options.output) {
            let checked = print::check(&scope, words, call.options.tools.as_deref());
            checked.map_err(|error| pipeline.source.error(&["print"], error))?;
        }
        let destination = |folder: &PathBuf| {
            Destination::new(folder, call.options.overwrite, inputs.values().flatten())
        };
        call.destination = call.options.output.as_ref().map(destination).transpose()?;
        call.inputs = inputs;
        Ok(call)
    }

    /// Runs the jobs, and then prints or commits the result. `scratch` is a private folder.
    pub fn run(self, engine: &dyn Engine, scratch: &Path, events: &dyn Events) -> Result<()> {
        let (mut imported, mut input_bytes) = (IndexMap::new(), 0);
        self.pipeline.warnings.iter().for_each(|warning| events.send(Event::Warning(warning)));
        for (path, files) in &self.inputs {
            if files.is_empty() {
                events
                    .send(Event::Warning(&format!("the input {} holds no files", path.display())));
            }
            let files = files
                .iter()
                .map(|file| inputs::stage(file, scratch))
                .collect::<Result<Vec<_>>>()?;
            input_bytes += files.iter().map(text_bytes).sum::<u64>();
            imported.insert(
                path,
                engine.import(&files.into_iter().map(|file| file.path).collect::<Vec<_>>())?,
            );
        }
        let scope = self.scope(scratch, engine.defaults(input_bytes))?;
        for step in &self.pipeline.steps {
            let mut job = scope.job(step)?;
            for input in scope.inputs(step)? {
                match input {
                    Input::Output(output) => job.inputs.push(paths::literal(&output)),
                    Input::Path(path) => job.inputs.extend_from_slice(&imported[&path]),
                }
            }
            engine.run(&job, events).with_context(|| format!("job `{}`", step.name))?;
        }
        if let Some(destination) = self.destination {
            return destination.commit();
        }
        print::print(&scope, self.pipeline.print.as_deref(), self.options.tools.as_deref())
    }

    fn scope(&self, scratch: &Path, mut defaults: Properties) -> Result<Scope<'_>> {
        if let Some(reducers) = self.options.reducers {
            defaults.set(REDUCERS, reducers);
        }
        if let Some(bytes) = self.options.split_size {
            // Hadoop has no one property for this. The first is a floor, and the others push
            // the size down to it: on a cluster, and on a local file system.
            defaults.set(MIN_SPLIT_SIZE, bytes);
            defaults.set(MAPPERS, 1_000_000);
            defaults.set(LOCAL_BLOCK_SIZE, bytes);
        }
        let output = |step: &Step| {
            let path = match &self.destination {
                Some(destination) if step.name == self.pipeline.result => destination.path(),
                _ => scratch.join(format!("output-{}", step.name)),
            };
            Ok((step.name.clone(), paths::text(&path)?.to_owned()))
        };
        let mut outputs: IndexMap<_, _> =
            self.pipeline.steps.iter().map(output).collect::<Result<_>>()?;
        outputs.insert(RESULT.to_owned(), outputs[&self.pipeline.result].clone());
        Ok(Scope { source: &self.pipeline.source, values: &self.values, outputs, defaults })
    }
}

fn text_bytes(file: &InputFile) -> u64 {
    file.len * if Codec::of(&file.path).is_some() { COMPRESSION_RATIO } else { 1 }
}
