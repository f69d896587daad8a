//! The properties that a job's result depends on, each with the value that Tabmill counts on.
//!
//! A cluster's site files may set any of them for all jobs. So a job names each one itself, unless
//! the user has. Nearly all the values are Hadoop's own defaults.

use std::path::Path;

use crate::properties::{
    COMPARATOR, IGNORE_KEY, KEY_FIELD_SEPARATOR, MAP_INPUT, MAP_OUTPUT, MAX_LINE_LENGTH,
    NO_LINE_LIMIT, RECURSIVE, REDUCE_INPUT, REDUCE_OUTPUT, TEXT_COMPARATOR, TRUNCATE_LIMIT,
};
use crate::{Command, Job};

/// A property's name and value.
pub type Pin = (&'static str, &'static str);

/// A site file may call its own value of these final. Only a node obeys that, and either the client
/// reads the property, or the wrong value fails a job and cannot change its rows.
pub const HARMLESS_IF_FINAL: [Pin; 7] = [
    // Several threads would list the inputs in any order, and so number the map tasks.
    ("mapreduce.input.fileinputformat.list-status.num-threads", "1"),
    (RECURSIVE, "false"),
    ("mapreduce.client.output.filter", "FAILED"),
    (MAP_INPUT, "text"),
    (REDUCE_INPUT, "text"),
    // One variable lists all inputs, and Linux starts no program with a variable of 128 KiB. The
    // limit counts characters, of up to three bytes each. Only a very low one does harm.
    (TRUNCATE_LIMIT, "40000"),
    // Such a job's tasks would share the container of its master, and not get their own memory.
    ("mapreduce.job.ubertask.enable", "false"),
];

/// A job must not run with any other value of these, unless the user asks for it.
pub const ESSENTIAL: [Pin; 17] = [
    // Each of these could let a job succeed without some of its records.
    (MAX_LINE_LENGTH, NO_LINE_LIMIT),
    ("mapreduce.map.failures.maxpercent", "0"),
    ("mapreduce.reduce.failures.maxpercent", "0"),
    ("mapreduce.map.skip.maxrecords", "0"),
    ("mapreduce.reduce.skip.maxgroups", "0"),
    ("stream.non.zero.exit.is.failure", "true"),
    // These say how lines are cut and joined.
    ("stream.map.input.field.separator", "\t"),
    ("stream.map.output.field.separator", "\t"),
    ("stream.reduce.input.field.separator", "\t"),
    ("stream.reduce.output.field.separator", "\t"),
    ("stream.num.map.output.key.fields", "1"),
    ("stream.num.reduce.output.key.fields", "1"),
    (KEY_FIELD_SEPARATOR, "\t"),
    ("mapreduce.output.textoutputformat.separator", "\t"),
    // The partitioner that `-partitioner` names takes the place of this one.
    ("mapred.partitioner.class", "org.apache.hadoop.mapred.lib.HashPartitioner"),
    ("stream.stderr.reporter.prefix", "reporter:"),
    ("mapreduce.fileoutputcommitter.marksuccessfuljobs", "true"),
];

/// The pins whose default follows from the job's classes, and that this job does not set itself.
pub fn of_job(job: &Job) -> Vec<Pin> {
    let is_program = |command: &Option<Command>| {
        command.as_ref().is_some_and(|command| !may_be_class(command, job))
    };
    let mut pins = Vec::new();
    if job.input_format.is_none() {
        pins.push((IGNORE_KEY, "true"));
    }
    if is_program(&job.mapper) {
        pins.push((MAP_OUTPUT, "text"));
    }
    if is_program(&job.reducer) {
        pins.push((REDUCE_OUTPUT, "text"));
    }
    let writes_text = job.properties.get(MAP_OUTPUT).is_none_or(|mode| mode.ends_with("text"));
    if is_program(&job.mapper) && job.reducer.is_some() && writes_text {
        pins.push((COMPARATOR, TEXT_COMPARATOR));
    }
    pins.retain(|(name, _)| job.properties.get(name).is_none());
    pins
}

/// Only the cluster knows its classes, so any lone word with a dot may be one, unless it is shipped.
fn may_be_class(command: &Command, job: &Job) -> bool {
    let [word] = command.words() else { return false };
    let is_qualified = word.contains('.') && !word.contains('/');
    command.is_aggregate() || (is_qualified && !job.provides(Path::new(word)))
}
