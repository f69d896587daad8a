//! The pipelines of one command line, with `--then` between them.

use std::path::Path;

use anyhow::Result;
use clap::ArgMatches;

use super::flat::Program;
use super::inliner::{Delivery, Inliner};
use crate::language::{Arguments, Pipeline, may_name_a_step};

/// It has at least one link.
pub struct Chain {
    pub links: Vec<Link>,
}

/// A pipeline with its arguments.
pub struct Link {
    /// The name of its step, by which a later link's arguments refer to its result.
    pub name: String,
    pub pipeline: Pipeline,
    pub(super) arguments: Arguments,
}

impl Link {
    /// `matches` comes from a command that has the pipeline's flags.
    pub fn new(name: String, pipeline: Pipeline, matches: &ArgMatches) -> Link {
        Link { name, arguments: pipeline.arguments(matches), pipeline }
    }

    /// A name for the step of this pipeline that none of the `earlier` ones has.
    pub fn name_for(pipeline: &Pipeline, earlier: &[Link]) -> String {
        let stem = Path::new(&pipeline.name).file_stem().unwrap_or_default().to_string_lossy();
        let mut word = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        if !may_name_a_step(&word) {
            word.insert_str(0, "step-");
        }
        let mut name = word.clone();
        let mut number = 1;
        while earlier.iter().any(|link| link.name == name) {
            number += 1;
            name = format!("{word}-{number}");
        }
        name
    }
}

impl Chain {
    /// The names of its pipelines, for a report.
    pub fn title(&self) -> String {
        let names: Vec<_> = self.links.iter().map(|link| link.pipeline.name.as_str()).collect();
        names.join(" --then ")
    }

    /// The folder of the first pipeline that is a file, and otherwise the current one.
    pub fn home(&self) -> &Path {
        let mut folders =
            self.links.iter().filter_map(|link| Path::new(&link.pipeline.name).parent());
        folders.find(|folder| *folder != "").unwrap_or("".as_ref())
    }

    /// The flags such as `--to`, which the last link holds for the whole chain.
    fn arguments_for_result(&self) -> Arguments {
        let last = self.links.last().expect("a chain has a link");
        last.arguments.only(|name| last.pipeline.has_result_param(name))
    }

    /// Inlines each link, and each pipeline that one of them runs.
    pub fn inline(mut self, delivery: Delivery) -> Result<Program> {
        let first = &self.links[0].pipeline;
        let name = first.name.clone();
        let about = if self.links.len() == 1 { first.about.clone() } else { self.title() };
        let mut inliner = Inliner::new(name, about, delivery);
        let outermost = inliner.outermost.clone();
        // A pipeline that stands alone is no step, so its jobs keep their own names.
        let stands_alone = self.links.len() == 1;
        if !stands_alone
            && let Some(last) = self.links.iter().position(|link| inliner.take_until(&link.name))
        {
            let for_result = self.arguments_for_result();
            self.links.truncate(last + 1);
            let Link { pipeline, arguments, .. } = &mut self.links[last];
            arguments.overlay(for_result.only(|name| pipeline.has_result_param(name)));
        }
        let last = self.links.pop().expect("a chain has a link");
        for (position, Link { name, pipeline, arguments }) in self.links.into_iter().enumerate() {
            let frame = outermost.of_inner_step(&name, position);
            let inlined = inliner.add(pipeline, &arguments, &frame)?;
            inliner.name_result(&name, &inlined);
        }
        let frame = if stands_alone { outermost } else { outermost.of_last_step(&last.name) };
        let inlined = inliner.add(last.pipeline, &last.arguments, &frame)?;
        inliner.finish(inlined)
    }
}
