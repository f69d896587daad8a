//! Runs the jobs under check once, and collects their answer.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use job::{Engine, Events};

use super::changes::PLAIN;
use super::engine::{Recorder, TrialEngine};
use super::environment::Environment;
use super::seen::Seen;
use super::setting::{Setting, Variation};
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

pub struct Laboratory<'a> {
    pub setting: Setting<'a>,
    subject: Subject<'a>,
}

impl<'a> Laboratory<'a> {
    pub fn new(request: &'a Request<'a>, sample: Sample, subject: Subject<'a>) -> Laboratory<'a> {
        let environment = Environment::new(request);
        let setting = Setting {
            request,
            sample: Arc::new(sample),
            environment,
            ships_mentioned_files: false,
            imported: OnceCell::new(),
        };
        Laboratory { setting, subject }
    }

    /// The plain run, in which the experiments also examine each of the user's jobs.
    pub fn baseline(&mut self) -> Result<Attempt> {
        self.run(Variation::of(&PLAIN), true)
    }

    pub fn attempt(&mut self, variation: Variation) -> Result<Attempt> {
        self.run(variation, false)
    }

    /// Repeats an attempt that has failed with `message`. Returns that with the line or key to
    /// blame.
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
