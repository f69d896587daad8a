//! Hadoop's configuration properties, and the names that more than one crate uses.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use protocol::text::excerpt;

use crate::old_names::current_name;

pub const JOB_NAME: &str = "mapreduce.job.name";
pub const REDUCERS: &str = "mapreduce.job.reduces";
pub const TIMEOUT: &str = "mapreduce.task.timeout";
/// Tells `tabmill check` that the answer may vary.
pub const ESTIMATE: &str = "tabmill.output.estimate";
/// Set by a pipeline on a job whose parts it will print as they are, and use for nothing else.
pub const PRINTED: &str = "tabmill.output.printed";
pub const MAPPERS: &str = "mapreduce.job.maps";
pub const MIN_SPLIT_SIZE: &str = "mapreduce.input.fileinputformat.split.minsize";
pub const LOCAL_BLOCK_SIZE: &str = "fs.local.block.size";
pub const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
pub const PARTITIONER_OPTIONS: &str = "mapreduce.partition.keypartitioner.options";
pub const COMPARATOR: &str = "mapreduce.job.output.key.comparator.class";
pub const COMPARATOR_OPTIONS: &str = "mapreduce.partition.keycomparator.options";
pub const PARTITION_FIELDS: &str = "num.key.fields.for.partition";
pub const DEFAULT_FILE_SYSTEM: &str = "fs.defaultFS";
pub const MAP_INPUT: &str = "stream.map.input";
pub const MAP_OUTPUT: &str = "stream.map.output";
pub const REDUCE_INPUT: &str = "stream.reduce.input";
pub const REDUCE_OUTPUT: &str = "stream.reduce.output";

/// The value of the four `stream.*` properties above that makes the whole line the key.
pub const KEY_ONLY: &str = "keyonlytext";
pub const FIELD_PARTITIONER: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";

/// Hadoop's own limit on `${...}` in one value.
const MAX_SUBSTITUTIONS: usize = 20;

/// Properties by name. An old name stands for the one that replaced it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(BTreeMap<String, String>);

impl Properties {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(current_name(name).to_owned(), value.to_string());
    }

    /// As in Hadoop, an empty value means that the property is not set.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(current_name(name)).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse = |value: &str| {
            value.trim().parse().ok().with_context(|| {
                format!("the property {name} must be a whole number from 0, not {}", excerpt(value))
            })
        };
        self.get(name).map(parse).transpose()
    }

    /// As in Hadoop, anything but `true` and `false` means that the property is not set.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.trim().to_ascii_lowercase().parse().ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The properties that are set, with each `${name}` filled in.
    pub fn expanded(&self) -> Result<Properties> {
        let set = self.iter().filter(|(_, value)| !value.is_empty());
        let expand = |(name, value): (&str, &str)| Ok((name.to_owned(), self.expand(name, value)?));
        set.map(expand).collect::<Result<_>>().map(Properties)
    }

    /// As in Hadoop, this stops at the first name that has no value.
    fn expand(&self, name: &str, value: &str) -> Result<String> {
        let mut value = value.to_owned();
        for _ in 0..=MAX_SUBSTITUTIONS {
            let found = value.match_indices("${").find_map(|(start, _)| {
                let rest = &value[start + 2..];
                let len = rest
                    .find(['}', '$', ' '])
                    .filter(|&len| len > 0 && rest[len..].starts_with('}'))?;
                Some((start..start + len + 3, &rest[..len]))
            });
            let replacement = found.and_then(|(range, inner)| Some((range, self.variable(inner)?)));
            match replacement {
                Some((range, text)) if !text.contains(&value[range.clone()]) => {
                    value.replace_range(range, &text)
                }
                _ => return Ok(value),
            }
        }
        bail!(
            "the property {name} takes more than {MAX_SUBSTITUTIONS} substitutions; do some refer to each other?"
        )
    }

    fn variable(&self, name: &str) -> Option<String> {
        let from_environment = |name| std::env::var(name).ok();
        match name.strip_prefix("env.") {
            Some(variable) => match variable.split_once('-') {
                None => from_environment(variable),
                Some((variable, default)) => from_environment(variable.trim_end_matches(':'))
                    .filter(|value| !value.is_empty() || !variable.ends_with(':'))
                    .or(Some(default.to_owned())),
            },
            None if name == "user.name" => from_environment("USER"),
            None if name == "user.home" => from_environment("HOME"),
            None => self.0.get(current_name(name)).cloned(),
        }
    }

    /// Hadoop has no one property for this. The first is a floor, and the others push the size
    /// down to it: on a cluster, and on a local file system.
    pub fn set_split_size(&mut self, bytes: u64) {
        self.set(MIN_SPLIT_SIZE, bytes);
        self.set(MAPPERS, 1_000_000);
        self.set(LOCAL_BLOCK_SIZE, bytes.min(1 << 30));
    }

    /// Sets each of `other`'s properties.
    pub fn extend(&mut self, other: &Properties) {
        self.0.extend(other.0.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_expand_until_a_name_is_unknown() {
        let mut properties = Properties::default();
        properties.set("mapred.job.name", "mill");
        properties.set(
            "a",
            "${ x} ${mapred.job.name} ${env.TABMILL_UNSET:-none} ${a} ${mapred.job.name}",
        );
        let expanded = properties.expanded().unwrap();
        assert_eq!(expanded.get("a"), Some("${ x} mill none ${a} ${mapred.job.name}"));
        properties.set("b", "${c}");
        properties.set("c", "${b}");
        assert!(properties.expanded().is_err());
    }
}
