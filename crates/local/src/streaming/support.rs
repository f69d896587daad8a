//! What a job may not ask for: Java classes that we have no stand-in for, and what Hadoop's own
//! types forbid.

use anyhow::{Error, Result, anyhow, bail, ensure};
use host::codec;
use job::properties::{DEFAULT_FILE_SYSTEM, MAP_OUTPUT, REDUCE_OUTPUT};
use job::{Job, Properties, paths};
use protocol::compression::Compression;

use super::{Class, Stage, Step};

const TEXT_OUTPUT: &str = "org.apache.hadoop.mapred.TextOutputFormat";

/// Each of these would change a job's result on Hadoop, in a way that we cannot follow.
const UNSUPPORTED: [&str; 14] = [
    "mapred.map.runner.class",
    "mapred.output.committer.class",
    "mapreduce.input.linerecordreader.line.maxlength",
    "mapreduce.input.pathFilter.class",
    "mapreduce.job.combine.class",
    "mapreduce.job.combiner.group.comparator.class",
    "mapreduce.job.inputformat.class",
    "mapreduce.job.map.class",
    "mapreduce.job.output.group.comparator.class",
    "mapreduce.job.outputformat.class",
    "mapreduce.job.partitioner.class",
    "mapreduce.job.reduce.class",
    "stream.io.identifier.resolver.class",
    "stream.recordreader.class",
];
const KEY_CLASSES: [&str; 2] = ["mapreduce.map.output.key.class", "mapreduce.job.output.key.class"];
const VALUE_CLASSES: [&str; 2] =
    ["mapreduce.map.output.value.class", "mapreduce.job.output.value.class"];
const TEXT: &str = "org.apache.hadoop.io.Text";
const LONG: &str = "org.apache.hadoop.io.LongWritable";

pub fn unknown_class(what: &str, class: &str, known: &[&str]) -> Error {
    anyhow!(
        "the {what} {class} is a Java class that tabmill cannot run; it has {}",
        known.join(", ")
    )
}

pub fn refuse_unsupported(job: &Job, properties: &Properties) -> Result<()> {
    if let Some((name, value)) = properties.iter().find(|(name, _)| UNSUPPORTED.contains(name)) {
        bail!("{name}={value} is not supported, and ignoring it could change the result");
    }
    for name in KEY_CLASSES.iter().chain(&VALUE_CLASSES) {
        if let Some(class) = properties.get(name).filter(|class| ![TEXT, LONG].contains(class)) {
            return Err(unknown_class(name, class, &[TEXT, LONG]));
        }
    }
    for (name, option) in [
        ("mapred.input.format.class", "-inputformat"),
        ("mapred.output.format.class", "-outputformat"),
    ] {
        ensure!(properties.get(name).is_none(), "{name} is not supported; use {option}");
    }
    if let Some(class) = job.output_format.as_deref().filter(|&class| class != TEXT_OUTPUT) {
        return Err(unknown_class("output format", class, &[TEXT_OUTPUT]));
    }
    properties
        .get(DEFAULT_FILE_SYSTEM)
        .filter(|&name| name != "local")
        .map(paths::local)
        .transpose()?;
    Ok(())
}

pub fn output_codec(properties: &Properties) -> Result<Option<Compression>> {
    if properties.flag("mapreduce.output.fileoutputformat.compress") != Some(true) {
        return Ok(None);
    }
    let Some(class) = properties.get("mapreduce.output.fileoutputformat.compress.codec") else {
        return Ok(Some(Compression::Deflate));
    };
    let supported = Compression::ALL.into_iter().filter(|&format| codec::is_supported(format));
    let found = supported.clone().find(|format| format.hadoop_classes().contains(&class.trim()));
    found.map(Some).ok_or_else(|| {
        let classes: Vec<_> = supported.flat_map(Compression::hadoop_classes).copied().collect();
        unknown_class("codec", class.trim(), &classes)
    })
}

/// Hadoop's shuffle is typed, and fails on the first pair whose types are not the declared ones.
pub fn check_types(
    properties: &Properties,
    mapper: &Stage,
    combiner: Option<&Stage>,
    reducer: &Stage,
    keys_are_offsets: bool,
) -> Result<()> {
    let maps_by_command = mapper.step.command().is_some();
    let declares_text = maps_by_command
        || reducer.step.command().is_some()
        || [MAP_OUTPUT, REDUCE_OUTPUT].iter().any(|stage| properties.get(stage).is_some())
        || KEY_CLASSES.iter().find_map(|name| properties.get(name)) == Some(TEXT);
    let needs_text = |step: &Step| !matches!(step, Step::Class(Class::Identity));
    if keys_are_offsets {
        ensure!(
            !declares_text
                && !needs_text(&reducer.step)
                && !combiner.is_some_and(|stage| needs_text(&stage.step)),
            "type mismatch in the mapper's keys: the identity mapper passes byte offsets, but the job needs text; \
             use -mapper cat, or -inputformat KeyValueTextInputFormat"
        );
    } else {
        ensure!(
            declares_text,
            "type mismatch in the mapper's keys: they are text, but Hadoop expects offsets; add -D {}={TEXT}",
            KEY_CLASSES[0]
        );
    }
    let declares_null =
        if maps_by_command || properties.get(MAP_OUTPUT).is_some() { mapper } else { reducer }
            .output
            .is_key_only();
    let writes_null = |stage: &Stage| stage.step.command().is_some() && stage.output.is_key_only();
    if let Some(stage) = [Some(mapper), combiner]
        .into_iter()
        .flatten()
        .find(|stage| writes_null(stage) != declares_null)
    {
        bail!(
            "type mismatch in the {}'s values: keyonlytext must hold for all of {MAP_OUTPUT}, stream.reduce.input and {REDUCE_OUTPUT} or for none, and only for commands",
            stage.role
        );
    }
    Ok(())
}
