//! The check of one Streaming job, as opposed to a pipeline.

use std::path::Path;

use anyhow::Result;
use job::properties::REDUCERS;
use job::{Engine, Job, Silent, paths};
use local::Settings;

use crate::checker::{self, Verdict};

/// The job's own output is left alone. Files that it forgets to ship may lie in the current folder.
pub fn run_job(scratch: &Path, settings: Settings, job: &Job) -> Result<Verdict> {
    // A job that asks for several reducers must work with any number of them.
    let pins_reducers = matches!(job.properties.parsed(REDUCERS)?, Some(0u32 | 1));
    let mut subject = |engine: &dyn Engine, reducers, folder: &Path| {
        let output = folder.join("output");
        let mut trial = Job { output: paths::text(&output)?.to_owned(), ..job.clone() };
        if !pins_reducers {
            trial.properties.set(REDUCERS, reducers);
        }
        engine.run(&trial, &Silent)?;
        Ok(output)
    };
    checker::run(scratch, ".".as_ref(), settings, &mut subject)
}
