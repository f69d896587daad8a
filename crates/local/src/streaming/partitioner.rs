//! Which reducer gets a key, by the hashes of Hadoop's `HashPartitioner` and
//! `KeyFieldBasedPartitioner`.

use anyhow::Result;
use job::Properties;
use job::properties::{FIELD_PARTITIONER, PARTITION_FIELDS, PARTITIONER_OPTIONS};
use protocol::hash;

use super::java;
use super::key_fields::{KeyFields, Spec};
use super::order::offset_of;
use super::support::unknown_class;

const HASH_PARTITIONER: &str = "org.apache.hadoop.mapred.lib.HashPartitioner";

pub struct Partitioner {
    hashed: Hashed,
    /// It is 0 only in a job without reducers, which partitions nothing.
    reducers: u32,
}

/// What is hashed. The last three belong to the key field partitioner. It works on the key as a
/// Java string, and so sees U+FFFD in place of any bytes that are not UTF-8.
enum Hashed {
    /// The bytes of the key.
    Key,
    /// The low 32 bits of a key that is a byte offset.
    Offset,
    /// The key up to its first tab. This is a fast path for `-k1,1`, which built-in jobs use.
    FirstField,
    /// The ranges of the `-k` options.
    Fields(Box<KeyFields>),
    /// The key's `String.hashCode`, on which the partitioner falls back without options.
    JavaString,
}

impl Partitioner {
    /// `class` is the job's `-partitioner`, if it has one.
    pub fn new(
        class: Option<&str>,
        properties: &Properties,
        reducers: u32,
        keys_are_offsets: bool,
    ) -> Result<Partitioner> {
        let hashed = match class.unwrap_or(HASH_PARTITIONER) {
            HASH_PARTITIONER if keys_are_offsets => Hashed::Offset,
            HASH_PARTITIONER => Hashed::Key,
            FIELD_PARTITIONER => match partition_fields(properties)? {
                Some(fields) if fields.is_first_field() => Hashed::FirstField,
                Some(fields) => Hashed::Fields(Box::new(fields)),
                None => Hashed::JavaString,
            },
            class => {
                let known = [HASH_PARTITIONER, FIELD_PARTITIONER];
                return Err(unknown_class("partitioner", class, &known));
            }
        };
        Ok(Partitioner { hashed, reducers })
    }

    /// Whether a task can pick the reducer itself, by [`hash::of_first_field`].
    pub fn is_by_first_field(&self) -> bool {
        matches!(self.hashed, Hashed::FirstField)
    }

    #[inline]
    pub fn partition(&self, key: &[u8]) -> u32 {
        if self.reducers == 1 {
            return 0;
        }
        let code = match &self.hashed {
            Hashed::Key => return hash::default_partition(key, self.reducers),
            Hashed::Offset => offset_of(key) as i32,
            Hashed::FirstField => hash::of_first_field(key),
            Hashed::Fields(fields) => hash_fields(fields, key),
            Hashed::JavaString => java::hash_code(&java::string(key)),
        };
        hash::partition(code, self.reducers)
    }
}

/// The ranges that the key field partitioner hashes. A number of fields overrides the options.
fn partition_fields(properties: &Properties) -> Result<Option<KeyFields>> {
    match properties.parsed(PARTITION_FIELDS)? {
        None => KeyFields::from_options(properties, PARTITIONER_OPTIONS),
        Some(0) => Ok(None),
        Some(count) => Ok(Some(KeyFields::new(properties, vec![Spec::first_fields(count)]))),
    }
}

/// Hashes the ranges one after another, and skips those that are missing.
#[inline]
fn hash_fields(fields: &KeyFields, key: &[u8]) -> i32 {
    let repaired = java::string(key);
    let key = repaired.as_bytes();
    let ranges = fields.specs.iter().filter_map(|spec| fields.range(key, spec));
    ranges.fold(0, |code, range| hash::fold(code, key.get(range).unwrap_or_default()))
}
