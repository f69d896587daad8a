//! Reads the pipelines of a command line, with `--then` between them, and the flags of the run.

use std::ffi::OsString;

use anyhow::{Context, Result, bail};
use clap::Command;
use pipeline::{Chain, Link, POSITIONAL, Pipeline};

use crate::correction;
use crate::help::{self, THEN};
use crate::words::{self, Item};

/// The words of one pipeline.
struct Segment {
    pipeline: Pipeline,
    /// It has the pipeline's flags and those of the run.
    command: Command,
    items: Vec<Item>,
}

/// `words` are all that follow the subcommand, of which the first pipeline's name is at `start`.
pub fn parse<F: clap::Args>(
    subcommand: &str,
    mut words: Vec<OsString>,
    start: usize,
) -> Result<(Chain, F)> {
    let of_run =
        F::augment_args(Command::new(format!("tabmill {subcommand}")).no_binary_name(true));
    // Flags may stand on both sides of the pipeline's name.
    let mut run_words: Vec<_> = words.drain(..start).collect();
    let mut name = words.remove(0);
    let mut segments = Vec::new();
    loop {
        let (segment, next_name) = take_segment(&name.to_string_lossy(), &mut words, &of_run)?;
        segments.push(segment);
        let Some(next_name) = next_name else { break };
        name = next_name;
    }
    move_result_flags(&mut segments);

    let mut links: Vec<Link> = Vec::new();
    for Segment { pipeline, command, mut items } in segments {
        // A pipeline may have had a parameter before `check` gained a flag of the same name.
        let is_ours =
            |flag: &String| words::find(&of_run, flag).is_some() && !pipeline.has_param(flag);
        let is_of_run = |item: &mut Item| item.flag.as_ref().is_some_and(is_ours);
        run_words.extend(items.extract_if(.., is_of_run).flat_map(|item| item.words));
        let earlier = links.last().map(|link| link.name.as_str());
        let result_word =
            earlier.map(|step| word_for_result(step, &pipeline, &items)).transpose()?;
        let own_words = items.into_iter().flat_map(|item| item.words);
        let all_words: Vec<_> = result_word.into_iter().chain(own_words).collect();
        let matches = correction::matches(command, &all_words);
        links.push(Link::new(Link::name_for(&pipeline, &links), pipeline, &matches));
    }
    let flags = F::from_arg_matches(&correction::matches(of_run, &run_words))?;
    Ok((Chain { links }, flags))
}

/// Takes the words of the pipeline `name` off the front, and also the name after any `--then`.
fn take_segment(
    name: &str,
    words: &mut Vec<OsString>,
    of_run: &Command,
) -> Result<(Segment, Option<OsString>)> {
    let pipeline = pipeline::load(name)?;
    let command = help::command(&pipeline, of_run);
    let mut items = Vec::new();
    let mut next_name = None;
    while let Some(item) = words::take_item(words, &command) {
        if item.flag.as_deref() == Some(THEN) && !pipeline.has_param(THEN) {
            next_name = Some(name_after_then(&item)?);
            break;
        }
        items.push(item);
    }
    Ok((Segment { pipeline, command, items }, next_name))
}

fn name_after_then(then: &Item) -> Result<OsString> {
    let joined = then.words[0].to_str().and_then(|word| word.split_once('='));
    let name = joined.map(|(_, name)| name.into()).or(then.words.get(1).cloned());
    name.filter(|name| !name.is_empty() && !name.as_encoded_bytes().starts_with(b"-"))
        .context("--then needs the name of a pipeline, as in `--then topk --by count`")
}

/// Flags such as `--to` are about the result, and so go to the last step wherever they stand.
fn move_result_flags(segments: &mut [Segment]) {
    let Some((last, earlier)) = segments.split_last_mut() else { return };
    let mut moved = Vec::new();
    for Segment { pipeline, command, items } in earlier {
        let is_only_of_last =
            |flag: &str| !pipeline.has_param(flag) && last.pipeline.has_result_param(flag);
        // Without those flags, this step could not tell which words are their values.
        let of_last = last.command.get_arguments();
        let of_last = of_last.filter(|flag| flag.get_long().is_some_and(is_only_of_last));
        let command = command.clone().args(of_last);
        let mut words = items.drain(..).flat_map(|item| item.words).collect();
        while let Some(item) = words::take_item(&mut words, &command) {
            match &item.flag {
                Some(flag) if pipeline.has_result_param(flag) || is_only_of_last(flag) => {
                    moved.push(item);
                }
                _ => items.push(item),
            }
        }
    }
    last.items.splice(..0, moved);
}

/// The word that gives a pipeline the result of the `earlier` step: as its INPUT, or else as the
/// first path that its own words leave out.
fn word_for_result(earlier: &str, pipeline: &Pipeline, items: &[Item]) -> Result<OsString> {
    let is_given = |name: &&str| items.iter().any(|item| item.flag.as_deref() == Some(name));
    let result = pipeline::result_word(earlier);
    match pipeline.receiving_params().into_iter().find(|name| !is_given(name)) {
        Some(POSITIONAL) => Ok(result.into()),
        Some(name) => Ok(format!("--{name}={result}").into()),
        None => bail!(
            "{} has no input left for the result of `{earlier}`; \
             a step after --then must leave out one of its paths",
            pipeline.name
        ),
    }
}
