//! Merges the files of a pipeline into one checked definition.

use anyhow::Result;
use indexmap::IndexMap;

use super::budget::Budget;
use super::declarations::Declarations;
use super::definition::{Ending, Entry, LocalCommand, Pipeline};
use super::document::{JobEntry, Kind};
use super::graph::Group;
use super::layers::{self, Layer};
use super::loop_checker::{self, Loop};
use super::references::Section;
use super::source::{Files, Place};
use super::step::Step;
use super::text_checker::{Site, TextChecker};
use super::{counters, graph, run_checker, step_checker, yielding};

/// The most that a pipeline may come to, with its bases, aliases and `every-job` written out.
const MAX_EXPANDED_MIB: usize = 4;

/// The name of the step under `store`. No name in a file can start as it does.
const STORE: &str = "_store";

/// Reads and checks the built-in pipeline of this name, or else the file at this path.
pub fn load(name: &str, files: &dyn Files) -> Result<Pipeline> {
    let mut budget = Budget::new(MAX_EXPANDED_MIB);
    let mut layers = layers::load(name, files, &mut budget)?;
    yielding::make_way(&mut layers);
    let declarations = Declarations::collect(&layers)?;
    let mut checker = Checker {
        texts: TextChecker::new(&layers, &declarations, budget),
        pipeline: Pipeline::default(),
        groups: IndexMap::new(),
    };
    for layer in &layers {
        checker.add_jobs(layer)?;
        checker.add_lets(layer)?;
        checker.add_uses(layer)?;
        checker.add_ending(layer)?;
    }
    checker.finish(layers.last().expect("a pipeline has a file of its own"))
}

/// Takes the layers from the bases upwards, so that a later entry replaces one of the same name.
struct Checker<'a> {
    texts: TextChecker<'a>,
    pipeline: Pipeline,
    /// In the order of the files. A job that replaces another takes its position.
    groups: IndexMap<String, Group>,
}

impl Checker<'_> {
    fn add_lets(&mut self, layer: &Layer) -> Result<()> {
        for (name, text) in &layer.document.lets {
            let site = Site { place: layer.place("let").child(name), section: Section::Let };
            let command = self.local_command(site, text)?;
            self.pipeline.lets.insert(name.clone(), command);
        }
        Ok(())
    }

    fn add_jobs(&mut self, layer: &Layer) -> Result<()> {
        for (name, written) in &layer.document.jobs {
            let place = layer.place("jobs").child(name);
            self.groups.shift_remove(&loop_checker::name_of_copy(name));
            let group = if let Some(run) = run_checker::run_entry(written, &place)? {
                let site = Site { place, section: Section::Run };
                Group::of(Entry::Run(run_checker::check(name, &run, site, &mut self.texts)?.into()))
            } else {
                // What a base says of its own jobs need not hold for this one.
                self.pipeline.uses = None;
                self.jobs_of(name, written, &place)?
            };
            self.groups.insert(name.clone(), group);
        }
        let names_beside = self.pipeline.ending.beside.values().flat_map(|text| text.names());
        let mut lets_beside = names_beside.filter_map(|name| Some(name.split_once('.')?.0));
        let describes_result = !layer.document.beside.is_empty()
            || lets_beside.any(|name| layer.document.lets.contains_key(name));
        for entry in entries_mut(&mut self.groups) {
            if let Entry::Job(step) = entry {
                step.is_planned_for |= describes_result;
            }
        }
        Ok(())
    }

    /// The job of an entry, or the jobs of a loop.
    fn jobs_of(&mut self, name: &str, written: &JobEntry, place: &Place) -> Result<Group> {
        let Loop { first_copy, jobs, needs } = match &written.repeat {
            Some(repeat) => loop_checker::check(name, written, repeat, place, &mut self.texts)?,
            None => {
                let job = step_checker::check(name, written, place, None, &mut self.texts)?;
                Loop { first_copy: None, jobs: vec![job], needs: Vec::new() }
            }
        };
        // A job that replaces another is taken to write what that one would have.
        let mut replaced = self.groups.get(name).into_iter().flat_map(|group| &group.entries);
        let is_planned_for = replaced.any(|old| old.job().is_some_and(|old| old.is_planned_for));
        if let Some(copy) = first_copy {
            let position = self.groups.get_index_of(name).unwrap_or(self.groups.len());
            let copy_name = copy.name.clone();
            self.groups.insert_before(position, copy_name, Group::of(Entry::Job(copy.into())));
        }
        let as_entry = |job| Entry::Job(Step { is_planned_for, ..job }.into());
        Ok(Group { entries: jobs.into_iter().map(as_entry).collect(), needs })
    }

    fn add_uses(&mut self, layer: &Layer) -> Result<()> {
        let Some(written) = &layer.document.uses else { return Ok(()) };
        let mut uses = IndexMap::new();
        for (name, text) in written {
            let site = Site { place: layer.place("uses").child(name), section: Section::Let };
            let param = self.texts.declarations.params.get(name);
            if !param.is_some_and(|param| param.kind == Kind::Path) {
                return Err(site.place.error("this must be a parameter of the type `path`"));
            }
            uses.insert(name.clone(), self.texts.template(&site, text)?);
        }
        self.pipeline.uses = Some(uses);
        Ok(())
    }

    /// Adds what the file says of the result to the pipeline, and to each `run` step so far.
    fn add_ending(&mut self, layer: &Layer) -> Result<()> {
        let ending = self.ending_of(layer)?;
        let is_declared_anew = |name: &str| layer.document.params.contains_key(name);
        self.pipeline.ending.drop_store_if(is_declared_anew);
        for entry in entries_mut(&mut self.groups) {
            if let Entry::Run(step) = entry {
                step.ending.drop_store_if(is_declared_anew);
                step.ending.overlay(ending.clone());
            }
        }
        self.pipeline.ending.overlay(ending);
        Ok(())
    }

    fn ending_of(&mut self, layer: &Layer) -> Result<Ending> {
        let document = &layer.document;
        let site = |key, section| Site { place: layer.place(key), section };
        let mut ending = Ending::default();
        for (name, text) in &document.beside {
            let site = site("beside", Section::AfterJobs).child(name);
            if !name.starts_with('_') || name.contains('/') || name == "_SUCCESS" {
                let problem = "the name must start with `_`, or it would be read as a part";
                return Err(site.place.error(problem));
            }
            ending.beside.insert(name.clone(), self.texts.template(&site, text)?);
        }
        if let Some(text) = &document.print {
            ending.print = Some(self.local_command(site("print", Section::Print), text)?);
        }
        if let Some(text) = &document.skip_print {
            let site = site("skip-print", Section::AfterJobs);
            ending.skip_print = Some(self.texts.condition(&site, text)?);
        }
        if let Some(text) = &document.print_merges {
            let site = site("print-merges", Section::Let);
            ending.print_merges = Some(self.texts.condition(&site, text)?);
        }
        for text in document.task_print.iter().flat_map(|list| &list.items) {
            ending.task_print.push(self.texts.template(&site("task-print", Section::Let), text)?);
        }
        for (name, value) in &document.on_terminal {
            if !self.texts.declarations.params.contains_key(name)
                && !layer.yielded.contains_key(name)
            {
                let place = layer.place("on-terminal").child(name);
                return Err(place.error("this must be a parameter"));
            }
            ending.on_terminal.insert(name.clone(), value.clone());
        }
        if let Some(entry) = &document.store {
            let site = site("store", Section::Store);
            ending.store = Some(run_checker::check(STORE, entry, site, &mut self.texts)?.into());
        }
        Ok(ending)
    }

    fn local_command(&mut self, site: Site, text: &str) -> Result<LocalCommand> {
        Ok(LocalCommand { words: self.texts.command(&site, text)?, place: site.place })
    }

    /// `top` is the file that the user named.
    fn finish(mut self, top: &Layer) -> Result<Pipeline> {
        if self.groups.is_empty() {
            return Err(top.place("jobs").error("a pipeline needs at least one job"));
        }
        let params = self.texts.declarations.params.clone();
        // A file that declares such a parameter anew has its own default in mind.
        let is_of_result = |name: &String| params.get(name).is_some_and(|param| param.of_result);
        self.pipeline.ending.on_terminal.retain(|name, _| is_of_result(name));
        let findings = self.texts.finish();
        let mut jobs = Vec::new();
        for (position, entry) in entries_mut(&mut self.groups).enumerate() {
            match entry {
                Entry::Run(step) => step.position = position,
                Entry::Job(step) => {
                    step.position = position;
                    jobs.push(&mut **step);
                }
            }
        }
        counters::assign(&mut jobs, &findings);
        Ok(Pipeline {
            name: top.source.name.clone(),
            about: top.document.about.clone(),
            examples: top.document.examples.items.clone(),
            params,
            needed_params: findings.needed_params,
            params_with_names: findings.params_with_names,
            entries: graph::in_running_order(self.groups)?,
            warnings: findings.warnings,
            ..self.pipeline
        })
    }
}

/// In the order of the files.
fn entries_mut(groups: &mut IndexMap<String, Group>) -> impl Iterator<Item = &mut Entry> {
    groups.values_mut().flat_map(|group| &mut group.entries)
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};
    use std::path::Path;

    use super::*;

    /// Has one file, under any name.
    struct OneFile(&'static str);

    impl Files for OneFile {
        fn open(&self, _: &Path) -> io::Result<Option<Box<dyn Read>>> {
            Ok(Some(Box::new(self.0.as_bytes())))
        }
    }

    #[test]
    fn jobs_keep_the_order_of_the_file_as_far_as_their_needs_allow() {
        let file = OneFile(
            "jobs:
               a: { input: [$(d), $(c)], mapper: cat }
               b: { input: x, mapper: cat }
               c: { input: x, mapper: cat }
               d: { input: x, mapper: cat, when: $(e.rows) > 0 }
               e: { input: x, mapper: cat }",
        );
        let pipeline = load("any.yaml", &file).unwrap();
        let order: String = pipeline.entries.iter().map(Entry::name).collect();
        assert_eq!(order, "edcab");
        assert_eq!(pipeline.jobs().next().unwrap().counters, ["rows"]);
    }
}
