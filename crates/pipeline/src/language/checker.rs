//! Merges the files of a pipeline into one checked definition.

use anyhow::Result;
use indexmap::IndexMap;

use super::budget::Budget;
use super::declarations::Declarations;
use super::definition::{LocalCommand, Pipeline, Step};
use super::layers::{self, Layer};
use super::references::Section;
use super::source::Files;
use super::text_checker::{Site, TextChecker};
use super::{graph, step_checker, yielding};

/// The most that a pipeline may come to, with its bases, aliases and `every-job` written out.
const MAX_EXPANDED_MIB: usize = 4;

/// Reads and checks the built-in pipeline of this name, or else the file at this path.
pub fn load(name: &str, files: &dyn Files) -> Result<Pipeline> {
    let mut budget = Budget::new(MAX_EXPANDED_MIB);
    let mut layers = layers::load(name, files, &mut budget)?;
    yielding::make_way(&mut layers);
    let declarations = Declarations::collect(&layers)?;
    let mut checker = Checker {
        texts: TextChecker::new(&layers, &declarations, budget),
        pipeline: Pipeline::default(),
        steps: IndexMap::new(),
    };
    for layer in &layers {
        checker.add_lets(layer)?;
        checker.add_jobs(layer)?;
        checker.add_beside(layer)?;
        checker.add_printing(layer)?;
    }
    checker.finish(layers.last().expect("a pipeline has a file of its own"))
}

/// Takes the layers from the bases upwards, so that a later entry replaces one of the same name.
struct Checker<'a> {
    texts: TextChecker<'a>,
    pipeline: Pipeline,
    /// In the order of the files. A job that replaces another takes its position.
    steps: IndexMap<String, Step>,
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
        for (name, entry) in &layer.document.jobs {
            let step = step_checker::check(name, entry, layer, &mut self.texts)?;
            self.steps.insert(name.clone(), step);
        }
        Ok(())
    }

    fn add_beside(&mut self, layer: &Layer) -> Result<()> {
        for (name, text) in &layer.document.beside {
            let place = layer.place("beside").child(name);
            if !name.starts_with('_') || name.contains('/') || name == "_SUCCESS" {
                let problem = "the name must start with `_`, or it would be read as a part";
                return Err(place.error(problem));
            }
            let template =
                self.texts.template(&Site { place, section: Section::AfterJobs }, text)?;
            self.pipeline.beside.insert(name.clone(), template);
        }
        Ok(())
    }

    fn add_printing(&mut self, layer: &Layer) -> Result<()> {
        if let Some(text) = &layer.document.print {
            let site = Site { place: layer.place("print"), section: Section::Print };
            self.pipeline.print = Some(self.local_command(site, text)?);
            // A base's `skip-print` is about the command that this one replaces.
            self.pipeline.skip_print = None;
        }
        if let Some(text) = &layer.document.skip_print {
            let site = Site { place: layer.place("skip-print"), section: Section::AfterJobs };
            self.pipeline.skip_print = Some(self.texts.comparison(&site, text)?);
        }
        // A base's `task-print` stands for its own command, and for the files that that reads.
        if layer.document.print.is_some() || !layer.document.beside.is_empty() {
            self.pipeline.task_print.clear();
        }
        if let Some(list) = &layer.document.task_print {
            let site = Site { place: layer.place("task-print"), section: Section::Let };
            let templates = list.items.iter().map(|text| self.texts.template(&site, text));
            self.pipeline.task_print = templates.collect::<Result<_>>()?;
        }
        Ok(())
    }

    fn local_command(&mut self, site: Site, text: &str) -> Result<LocalCommand> {
        Ok(LocalCommand { words: self.texts.command(&site, text)?, place: site.place })
    }

    /// `top` is the file that the user named.
    fn finish(mut self, top: &Layer) -> Result<Pipeline> {
        if self.steps.is_empty() {
            return Err(top.place("jobs").error("a pipeline needs at least one job"));
        }
        let params = self.texts.declarations.params.clone();
        let mut findings = self.texts.finish();
        for (position, step) in self.steps.values_mut().enumerate() {
            step.position = position;
            step.counters.extend(findings.counters.remove(&step.name).unwrap_or_default());
        }
        Ok(Pipeline {
            name: top.source.name.clone(),
            about: top.document.about.clone(),
            params,
            needed_params: findings.needed_params,
            params_with_names: findings.params_with_names,
            steps: graph::in_running_order(self.steps)?,
            warnings: findings.warnings,
            ..self.pipeline
        })
    }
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
        let order: String = pipeline.steps.iter().map(|step| step.name.as_str()).collect();
        assert_eq!(order, "edcab");
        assert_eq!(pipeline.steps[0].counters, ["rows"]);
    }
}
