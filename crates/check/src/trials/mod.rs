//! Runs the jobs under check on the sample, again and again, each time with one change.

pub mod changes;
mod engine;
mod environment;
mod hooks;
mod seen;
mod unshipped;

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use job::{Engine, Events};

use self::changes::{Change, PLAIN};
use self::engine::{Recorder, TrialEngine};
pub use self::environment::{Environment, Variable};
pub use self::hooks::Trial;
pub use self::seen::{Seen, SeenJob};
use crate::request::Request;
use crate::rows::Rows;
use crate::sample::Sample;

/// What the jobs under check are given for one run.
pub struct Rehearsal<'a> {
    pub engine: &'a dyn Engine,
    pub events: &'a dyn Events,
    /// The number of reducers for jobs that pin none.
    pub reducers: u32,
    /// An empty folder for the outputs.
    pub folder: &'a Path,
}

/// Runs the jobs under check, and returns the folder of their result.
pub type Subject<'a> = &'a mut dyn FnMut(Rehearsal) -> Result<PathBuf>;

/// One run of the subject.
pub struct Attempt {
    pub answer: Result<Rows>,
    pub seen: Seen,
}

/// How one attempt differs from the plain run.
#[derive(Clone, Copy)]
pub struct Variation<'a> {
    change: &'a Change,
    /// The one job that gets the change, if not all do, and the plain run that the others follow.
    only: Option<(&'a str, &'a Seen)>,
    /// Those of the user's own variables that the change lets through, if not all.
    variables: Option<&'a [Variable]>,
    /// Whether a command that fails has its input searched, which may take a minute.
    searches: bool,
}

impl<'a> Variation<'a> {
    pub fn of(change: &'a Change) -> Variation<'a> {
        Variation { change, only: None, variables: None, searches: false }
    }

    /// `plain` is the run that all other jobs follow.
    pub fn only_in(self, job: &'a str, plain: &'a Seen) -> Variation<'a> {
        Variation { only: Some((job, plain)), ..self }
    }

    pub fn with_variables(self, variables: &'a [Variable]) -> Variation<'a> {
        Variation { variables: Some(variables), ..self }
    }
}

/// What all attempts have in common.
pub struct Setting<'a> {
    pub request: &'a Request<'a>,
    pub sample: Arc<Sample>,
    pub environment: Environment,
    /// The URIs of the user's files. Some are links, whose names must not change between attempts.
    imported: OnceCell<Vec<String>>,
}

pub struct Laboratory<'a> {
    pub setting: Setting<'a>,
    subject: Subject<'a>,
}

impl<'a> Laboratory<'a> {
    pub fn new(request: &'a Request<'a>, sample: Sample, subject: Subject<'a>) -> Laboratory<'a> {
        let environment = Environment::new(request);
        let setting =
            Setting { request, sample: Arc::new(sample), environment, imported: OnceCell::new() };
        Laboratory { setting, subject }
    }

    /// The plain run, in which the probes also examine each of the user's jobs.
    pub fn baseline(&mut self) -> Result<Attempt> {
        self.run(Variation::of(&PLAIN), true)
    }

    pub fn attempt(&mut self, variation: Variation) -> Result<Attempt> {
        self.run(variation, false)
    }

    /// Repeats an attempt that has failed with `message`. Returns that with the line or key to blame.
    pub fn search(&mut self, variation: Variation, message: &str) -> Result<String> {
        let attempt = self.attempt(Variation { searches: true, ..variation })?;
        Ok(attempt.answer.err().map_or(message.to_owned(), |error| job::message(&error)))
    }

    fn run(&mut self, variation: Variation, examines: bool) -> Result<Attempt> {
        // The path is the same in each attempt, since a mapper may write the name of its file.
        let folder = self.setting.request.scratch.join("trial");
        fs::create_dir(&folder)?;
        let recorder = Recorder::default();
        let engine = TrialEngine::new(&self.setting, variation, examines, &recorder);
        let reducers = variation.change.reducers;
        let result = (self.subject)(Rehearsal {
            engine: &engine,
            events: &recorder,
            reducers,
            folder: &folder,
        });
        let answer = result.and_then(|folder| Rows::read(&folder));
        fs::remove_dir_all(&folder)?;
        Ok(Attempt { answer, seen: engine.into_seen() })
    }
}
