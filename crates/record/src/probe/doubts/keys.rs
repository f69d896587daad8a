//! Doubts whether keys that people would call equal have equal bytes.

use std::collections::HashMap;

use bstr::ByteSlice;
use protocol::text::excerpt;

use super::warn;
use crate::probe::head::Head;
use crate::probe::sample::SampledColumn;
use crate::table::column::{Column, Kind};
use crate::table::description::Description;

/// Warns if two sampled values of a key fall into different groups only because of their padding.
pub fn about_groups(heads: &[Head], table: &Description, key: &[Column]) {
    for column in text_columns(heads, table, key) {
        let mut spellings = HashMap::new();
        let twins = column.iter().find_map(|value| {
            let earlier = *spellings.entry(value.trim_ascii()).or_insert(value);
            (earlier != value).then_some((earlier, value))
        });
        if let Some((one, other)) = twins {
            let label = &column.field.label;
            warn(&format!(
                "{} and {} are two values of {label}; add --trim to make them one",
                excerpt(one),
                excerpt(other)
            ));
        }
    }
}

/// Warns if a key that is to be matched with another table's is padded, or is not UTF-8.
pub fn about_matches(heads: &[Head], table: &Description, key: &[Column]) {
    for column in text_columns(heads, table, key) {
        let label = &column.field.label;
        if let Some(value) = column.iter().find(|value| value.trim_ascii() != *value) {
            let value = excerpt(value);
            warn(&format!(
                "{label} is matched with its spaces, as in {value}; add --trim to drop them"
            ));
        }
        if let Some(value) = column.iter().find(|value| !value.is_utf8()) {
            let value = excerpt(value);
            warn(&format!(
                "{value} in {label} is not UTF-8, and matches only the same bytes; name its \
                 encoding with --encoding, or with that flag for one side"
            ));
        }
    }
}

/// The sampled columns of a key that are compared as bytes.
fn text_columns(heads: &[Head], table: &Description, key: &[Column]) -> Vec<SampledColumn> {
    let sampled = key.iter().filter_map(|column| SampledColumn::take(heads, table, column));
    sampled.filter(|column| column.field.typed.kind == Kind::Text).collect()
}
