//! Checks an entry that has `run`, which calls another pipeline.

use anyhow::Result;

use super::definition::{Ending, RunStep};
use super::document::{JobEntry, RunEntry};
use super::references::Section;
use super::source::Place;
use super::text_checker::{Site, TextChecker};

/// The entry under `jobs` as one that runs a pipeline, if it has `run`.
pub fn run_entry(entry: &JobEntry, place: &Place) -> Result<Option<RunEntry>> {
    let Some(run) = entry.run.clone() else { return Ok(None) };
    if let Some(key) = entry.first_key_of_a_job().or(entry.repeat.as_ref().map(|_| "repeat")) {
        let problem = "a step with `run` takes only `when` besides; \
                       give its inputs and flags in `run`, or move this to a job of its own";
        return Err(place.child(key).error(problem));
    }
    Ok(Some(RunEntry { run, when: entry.when.clone() }))
}

/// The step's `position` and `ending` depend on the rest of the pipeline, and are left for the caller.
pub fn check(
    name: &str,
    entry: &RunEntry,
    Site { place, section }: Site,
    texts: &mut TextChecker,
) -> Result<RunStep> {
    let site = Site { place: place.child("run"), section };
    let mut arguments = texts.command(&site, &entry.run)?;
    let first_word = arguments.drain(..arguments.len().min(1)).next();
    let Some(pipeline) = first_word.as_ref().and_then(|word| word.literal()) else {
        return Err(site.place.error("the first word must be a pipeline's name, written out"));
    };
    let when_site = Site { place: place.child("when"), section: Section::BeforeLets };
    let when = entry.when.as_ref().map(|text| texts.condition(&when_site, text)).transpose()?;
    Ok(RunStep {
        name: name.to_owned(),
        pipeline: place.source.name_of_pipeline(pipeline),
        place,
        position: 0,
        arguments,
        when,
        needs: texts.finish_job().needs,
        ending: Ending::default(),
    })
}
