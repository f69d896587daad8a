//! The YAML as it is written. Nothing here has been checked but its shape.

use std::fmt;

use indexmap::IndexMap;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a pipeline: a map with the key `jobs`")]
pub struct Document {
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub params: IndexMap<String, Param>,
    pub jobs: IndexMap<String, JobEntry>,
    pub print: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a parameter, such as `{ type: int, default: 10 }`")]
pub struct Param {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(default)]
    pub help: String,
    pub default: Option<String>,
    #[serde(default)]
    pub choices: Vec<String>,
    pub min: Option<i64>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Path,
    Text,
    Int,
    Flag,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a job: a map with the keys `input` and `mapper`")]
pub struct JobEntry {
    pub input: List,
    pub mapper: String,
    pub combiner: Option<String>,
    pub reducer: Option<String>,
    pub reducers: Option<String>,
    #[serde(default)]
    pub files: List,
    #[serde(default)]
    pub env: IndexMap<String, String>,
    #[serde(default)]
    pub conf: IndexMap<String, String>,
    #[serde(default)]
    pub shuffle: Shuffle,
}

#[derive(Deserialize, Clone, Copy, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Shuffle {
    /// By the text before the first tab, as Hadoop does by default.
    #[default]
    Keys,
    /// By whole lines, as `LC_ALL=C sort` does.
    Lines,
}

/// A list, which may be written as its only item.
#[derive(Default)]
pub struct List(pub Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<List, D::Error> {
        deserializer.deserialize_any(List::default())
    }
}

impl<'de> Visitor<'de> for List {
    type Value = List;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a path or a list of paths")
    }

    fn visit_str<E>(self, item: &str) -> Result<List, E> {
        Ok(List(vec![item.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<List, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(List)
    }
}
