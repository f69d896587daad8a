//! Hadoop's configuration properties, and the names that more than one crate uses.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Context, Result};
use protocol::text::excerpt;

pub const JOB_NAME: &str = "mapreduce.job.name";
pub const REDUCERS: &str = "mapreduce.job.reduces";
pub const MAPPERS: &str = "mapreduce.job.maps";
pub const MIN_SPLIT_SIZE: &str = "mapreduce.input.fileinputformat.split.minsize";
pub const LOCAL_BLOCK_SIZE: &str = "fs.local.block.size";
pub const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
pub const PARTITIONER_OPTIONS: &str = "mapreduce.partition.keypartitioner.options";
pub const MAP_OUTPUT: &str = "stream.map.output";
pub const REDUCE_INPUT: &str = "stream.reduce.input";
pub const REDUCE_OUTPUT: &str = "stream.reduce.output";

/// The value of the three `stream.*` properties above that makes the whole line the key.
pub const KEY_ONLY: &str = "keyonlytext";
pub const FIELD_PARTITIONER: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";

/// Properties by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(BTreeMap<String, String>);

impl Properties {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.to_owned(), value.to_string());
    }

    /// As in Hadoop, an empty value means that the property is not set.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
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

    /// Sets each of `other`'s properties.
    pub fn extend(&mut self, other: &Properties) {
        self.0.extend(other.0.clone());
    }
}
