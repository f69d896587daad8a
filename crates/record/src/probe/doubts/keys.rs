//! Doubts whether keys that people would call equal have equal bytes.

use std::collections::HashMap;

use bstr::ByteSlice;
use protocol::text::excerpt;

use crate::probe::head::Head;
use crate::probe::sample::SampledColumn;
use crate::read::arranger::unpadded;
use crate::read::reading::Reading;
use crate::table::column::{Column, Kind};

/// Warns if two sampled values of a key fall into different groups only because of their padding
/// or their encoding.
pub fn about_groups(heads: &[Head], flags: &Reading, key: &[Column]) {
    for column in text_columns(heads, flags, key) {
        let mut spellings = HashMap::new();
        let twins = column.iter().find_map(|value| {
            let earlier = *spellings.entry(unpadded(value)).or_insert(value);
            (earlier != value).then_some((earlier, value))
        });
        if let Some((one, other)) = twins {
            let label = &column.field.label;
            flags.warn(&format!(
                "{} and {} are two values of {label}; add --trim to make them one",
                excerpt(one),
                excerpt(other)
            ));
        }
        let has_utf8 = column.iter().any(|value| !value.is_ascii() && value.is_utf8());
        if let Some(value) = column.iter().find(|value| has_utf8 && !value.is_utf8()) {
            flags.warn(&format!(
                "{} is not UTF-8, but other values of {} are, so equal words may fall into two \
                 groups; read the files of each --encoding in a run of their own",
                excerpt(value),
                column.field.label
            ));
        }
    }
}

/// Warns if a key that is to be matched with another table's is padded, or is not UTF-8.
pub fn about_matches(heads: &[Head], flags: &Reading, key: &[Column]) {
    for column in text_columns(heads, flags, key) {
        let label = &column.field.label;
        if let Some(value) = column.iter().find(|value| unpadded(value) != *value) {
            let value = excerpt(value);
            flags.warn(&format!(
                "{label} is matched with its spaces, as in {value}; add --trim to drop them"
            ));
        }
        if let Some(value) = column.iter().find(|value| !value.is_utf8()) {
            let value = excerpt(value);
            flags.warn(&format!(
                "{value} in {label} is not UTF-8, and matches only the same bytes; name its \
                 encoding with --encoding"
            ));
        }
    }
}

/// The sampled columns of a key that are compared as bytes.
fn text_columns(heads: &[Head], flags: &Reading, key: &[Column]) -> Vec<SampledColumn> {
    let sampled = key.iter().filter_map(|column| SampledColumn::take(heads, &flags.table, column));
    sampled.filter(|column| column.field.typed.kind == Kind::Text).collect()
}
