//! The order of keys in a job's shuffle.
//!
//! The shuffle compares only bytes. For any other order, each pair gets a sort key whose bytes are
//! in that order, which is known as key normalization. It is computed once for each pair, where a
//! comparator would cut and parse two keys at every comparison. The shuffled record is then:
//!
//! ```text
//! | sort key | length of the pair's own key: u32 | the pair |
//! ```

use anyhow::Result;
use job::Properties;
use job::properties::{COMPARATOR, COMPARATOR_OPTIONS, FIELD_COMPARATOR, TEXT_COMPARATOR};
use shuffle::Record;

use super::key_fields::KeyFields;
use super::pair::Pair;
use super::sort_key;
use super::support::unknown_class;

const FIELD_COMPARATORS: [&str; 2] =
    [FIELD_COMPARATOR, "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator"];

pub enum Order {
    /// The keys' own bytes. A pair is then shuffled as it is.
    Bytes,
    /// The keys are byte offsets, passed on by the identity mapper, and compare as numbers.
    Offsets,
    /// The `-k` options of `KeyFieldBasedComparator`.
    Fields(Box<KeyFields>),
    /// The same on offsets. It takes the first of their eight bytes for the length of a text.
    OffsetFields(Box<KeyFields>),
}

impl Order {
    pub fn new(properties: &Properties, keys_are_offsets: bool) -> Result<Order> {
        let fields = match properties.get(COMPARATOR).map(str::trim) {
            None | Some(TEXT_COMPARATOR) => None,
            Some(class) if FIELD_COMPARATORS.contains(&class) => {
                KeyFields::from_options(properties, COMPARATOR_OPTIONS)?
            }
            Some(class) => return Err(unknown_class("comparator", class, &FIELD_COMPARATORS)),
        };
        Ok(match fields {
            Some(fields) if keys_are_offsets => Order::OffsetFields(Box::new(fields)),
            Some(fields) => Order::Fields(Box::new(fields)),
            None if keys_are_offsets => Order::Offsets,
            None => Order::Bytes,
        })
    }

    /// The record that is shuffled for `pair`. If it has a sort key, it is built in `scratch`.
    #[inline]
    pub fn record<'a>(&self, pair: Pair<'a>, scratch: &'a mut Vec<u8>) -> Record<'a> {
        scratch.clear();
        match self {
            Order::Bytes => return pair,
            Order::Offsets => scratch.extend(offset_of(pair.key()).to_be_bytes()),
            Order::Fields(fields) => sort_key::push_fields(scratch, fields, pair.key()),
            Order::OffsetFields(fields) => {
                sort_key::push_fields(scratch, fields, &offset_of(pair.key()).to_be_bytes()[1..]);
            }
        }
        let sort_key_len = scratch.len();
        scratch.extend((pair.key_len as u32).to_le_bytes());
        scratch.extend_from_slice(pair.bytes);
        Record { bytes: scratch, key_len: sort_key_len }
    }

    /// The pair from which [`Self::record`] made `record`.
    #[inline]
    pub fn pair<'a>(&self, record: Record<'a>) -> Pair<'a> {
        if matches!(self, Order::Bytes) {
            return record;
        }
        let after_sort_key = &record.bytes[record.key_len..];
        let (key_len, bytes) =
            after_sort_key.split_first_chunk().expect("a length follows the sort key");
        Pair { bytes, key_len: u32::from_le_bytes(*key_len) as usize }
    }
}

/// Reads back an offset that the engine printed, and so needs no check that it is all digits.
pub fn offset_of(key: &[u8]) -> u64 {
    key.iter().fold(0, |offset, digit| offset * 10 + u64::from(digit - b'0'))
}
