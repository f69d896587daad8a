//! The check of one Streaming job, as opposed to a pipeline.

use std::path::Path;

use anyhow::Result;
use job::properties::REDUCERS;
use job::{Job, paths};
use local::Settings;

use crate::checker;
use crate::findings::Verdict;
use crate::request::{Choices, Dialect, Request};
use crate::trials::Rehearsal;

/// The job's own output is left alone. Files that it forgets to ship may lie in the current folder.
pub fn run_job(scratch: &Path, settings: Settings, choices: Choices, job: &Job) -> Result<Verdict> {
    // A job that asks for several reducers must work with any number of them.
    let pins_reducers = matches!(job.properties.parsed(REDUCERS)?, Some(0u32 | 1));
    let mut subject = |Rehearsal { engine, events, reducers, folder }: Rehearsal| {
        let output = folder.join("output");
        let mut trial = Job { output: paths::text(&output)?.to_owned(), ..job.clone() };
        if !pins_reducers {
            trial.properties.set(REDUCERS, reducers);
        }
        engine.run(&trial, events)?;
        Ok(output)
    };
    let request =
        Request { scratch, home: ".".as_ref(), settings, dialect: Dialect::Streaming, choices };
    checker::run(&request, &mut subject)
}
