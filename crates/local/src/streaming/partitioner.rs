//! Which reducer gets a key.

use anyhow::Result;
use job::Properties;
use job::properties::{FIELD_PARTITIONER, PARTITION_FIELDS, PARTITIONER_OPTIONS};
use protocol::{hash, split_key};

use super::key_fields::{KeyFields, Spec};
use super::order::offset_of;
use super::{java, unknown_class};

const HASH_PARTITIONER: &str = "org.apache.hadoop.mapred.lib.HashPartitioner";

pub struct Partitioner {
    hashed: Hashed,
    reducers: u32,
}

/// What is hashed. The key field partitioner works on the key as a Java string, so it sees U+FFFD
/// in place of any bytes that are not UTF-8.
enum Hashed {
    Key,
    Offset,
    FirstField,
    Fields(Box<KeyFields>),
    /// The key field partitioner without options falls back on `String.hashCode`.
    Utf16,
}

impl Partitioner {
    pub fn new(
        class: Option<&str>,
        properties: &Properties,
        reducers: u32,
        keys_are_offsets: bool,
    ) -> Result<Partitioner> {
        let hashed = match class.unwrap_or(HASH_PARTITIONER) {
            HASH_PARTITIONER if keys_are_offsets => Hashed::Offset,
            HASH_PARTITIONER => Hashed::Key,
            FIELD_PARTITIONER => {
                let fields = match properties.parsed(PARTITION_FIELDS)? {
                    Some(count) => (count > 0)
                        .then(|| KeyFields::new(properties, vec![Spec::first_fields(count)])),
                    None => KeyFields::from_options(properties, PARTITIONER_OPTIONS)?,
                };
                match fields {
                    Some(fields) if fields.is_first_field() => Hashed::FirstField,
                    Some(fields) => Hashed::Fields(Box::new(fields)),
                    None => Hashed::Utf16,
                }
            }
            class => {
                return Err(unknown_class(
                    "partitioner",
                    class,
                    &[HASH_PARTITIONER, FIELD_PARTITIONER],
                ));
            }
        };
        Ok(Partitioner { hashed, reducers })
    }

    #[inline]
    pub fn partition(&self, key: &[u8]) -> u32 {
        let code = match &self.hashed {
            _ if self.reducers == 1 => return 0,
            Hashed::Key => return hash::default_partition(key, self.reducers),
            Hashed::FirstField => {
                let field = key.iter().take_while(|&&byte| byte != b'\t');
                let step = |(code, all), &byte| (hash::fold(code, &[byte]), all | byte);
                match field.fold((0, 0u8), step) {
                    (code, all) if all.is_ascii() => code,
                    _ => hash::fold(0, java::string(split_key(key).0).as_bytes()),
                }
            }
            Hashed::Offset => offset_of(key) as i32,
            Hashed::Fields(fields) => {
                let key = java::string(key);
                let ranges =
                    fields.specs.iter().filter_map(|spec| fields.range(key.as_bytes(), spec));
                ranges.fold(0, |code, range| hash::fold(code, &key.as_bytes()[range]))
            }
            Hashed::Utf16 => java::string(key)
                .encode_utf16()
                .fold(0i32, |code, unit| code.wrapping_mul(31).wrapping_add(unit.into())),
        };
        hash::partition(code, self.reducers)
    }
}
