//! The properties that change a job's result in a way that only Hadoop can follow.
//!
//! Most of Hadoop's properties only tune it, and are ignored. A job that has one of these is
//! refused, by the local engine and by a script of pipes alike.

use anyhow::{Result, bail};

use crate::properties::{INPUT_FOLDERS, MAX_LINE_LENGTH, NO_LINE_LIMIT, Properties};

const WITHOUT_SUBSTITUTE: [&str; 13] = [
    "mapred.map.runner.class",
    "mapred.output.committer.class",
    "mapreduce.input.pathFilter.class",
    "mapreduce.job.combine.class",
    "mapreduce.job.combiner.group.comparator.class",
    "mapreduce.job.inputformat.class",
    "mapreduce.job.map.class",
    "mapreduce.job.output.group.comparator.class",
    "mapreduce.job.outputformat.class",
    "mapreduce.job.partitioner.class",
    "mapreduce.job.reduce.class",
    "mapreduce.job.working.dir",
    "stream.io.identifier.resolver.class",
];

/// These change nothing while they are false.
const SWITCHES: [&str; 2] = ["mapred.mapper.new-api", "mapred.reducer.new-api"];

/// Each of these comes with the flag that does its work. A pipeline has a key of the same name.
const WITH_FLAG: [(&str, &str); 5] = [
    ("mapred.input.format.class", "inputformat"),
    ("mapred.output.format.class", "outputformat"),
    (INPUT_FOLDERS, "input"),
    ("tmparchives", "archives"),
    ("tmpfiles", "files"),
];

pub fn refuse(properties: &Properties) -> Result<()> {
    for (name, value) in properties.iter().filter(|(_, value)| !value.is_empty()) {
        let is_switched_on = SWITCHES.contains(&name) && properties.flag(name) == Some(true);
        let skips_lines = name == MAX_LINE_LENGTH && value.trim() != NO_LINE_LIMIT;
        if is_switched_on || skips_lines || WITHOUT_SUBSTITUTE.contains(&name) {
            bail!("{name}={value} is not supported, and ignoring it could change the result");
        }
        if let Some((_, flag)) = WITH_FLAG.iter().find(|(property, _)| *property == name) {
            bail!("{name} is not supported; use -{flag}, or in a pipeline the key `{flag}`");
        }
    }
    Ok(())
}
