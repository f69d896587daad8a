//! `-reducer aggregate`, which is Hadoop's `ValueAggregator` library.
//!
//! Each key is `Type:name`, and its type says what to do with the values. So the values of
//! `LongValueSum:cats` are added up, and the reducer writes `cats` with their sum.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use protocol::text::excerpt;

use super::java;
use super::pair::{Pair, PairExt};

/// What is kept of the values so far.
enum State {
    Long {
        result: i64,
        merge: fn(i64, i64) -> i64,
    },
    DoubleSum(f64),
    Text {
        best: Option<String>,
        /// How a better value compares with `best`.
        better: Ordering,
    },
    /// The distinct values.
    Unique(BTreeSet<String>),
    /// The count of each item. A value is an item, or an item with a tab and a count.
    Histogram(BTreeMap<String, i64>),
}

/// Each type's name, with the state in which it starts.
const TYPES: [(&str, State); 8] = [
    ("LongValueSum", State::Long { result: 0, merge: i64::wrapping_add }),
    ("LongValueMax", State::Long { result: i64::MIN, merge: i64::max }),
    ("LongValueMin", State::Long { result: i64::MAX, merge: i64::min }),
    ("DoubleValueSum", State::DoubleSum(0.0)),
    ("StringValueMax", State::Text { best: None, better: Ordering::Greater }),
    ("StringValueMin", State::Text { best: None, better: Ordering::Less }),
    ("UniqValueCount", State::Unique(BTreeSet::new())),
    ("ValueHistogram", State::Histogram(BTreeMap::new())),
];

/// The values of one key, so far.
pub struct Aggregate {
    /// The whole key, with its type.
    key: Vec<u8>,
    state: State,
}

impl Aggregate {
    /// The caller must add at least one value.
    pub fn new(key: &[u8]) -> Result<Aggregate> {
        let Some((_, state)) = TYPES.into_iter().find(|(name, _)| has_type(key, name)) else {
            bail!(
                "the key {} is not TYPE:NAME, with TYPE one of {}",
                excerpt(key),
                TYPES.map(|(name, _)| name).join(", ")
            )
        };
        Ok(Aggregate { key: key.to_vec(), state })
    }

    pub fn key(&self) -> &[u8] {
        &self.key
    }

    pub fn add(&mut self, value: &[u8]) -> Result<()> {
        let value = &*java::string(value);
        self.state.add(value).with_context(|| {
            let key = excerpt(&self.key);
            format!("the value {} of {key} is not a number of that type", excerpt(value))
        })
    }

    /// What the combiner writes: the whole key, with values that add up to the same.
    pub fn write_partial(self, mut emit: impl FnMut(Pair) -> Result<()>) -> Result<()> {
        let mut scratch = Vec::new();
        let mut emit = |value: &str| emit(Pair::join(&self.key, value.as_bytes(), &mut scratch));
        match &self.state {
            State::Unique(items) => items.iter().try_for_each(|item| emit(item)),
            State::Histogram(counts) => {
                counts.iter().try_for_each(|(item, count)| emit(&format!("{item}\t{count}")))
            }
            state => emit(&state.report()),
        }
    }

    /// What the reducer writes: the name without its type, and the result.
    pub fn write_result(self, mut emit: impl FnMut(Pair) -> Result<()>) -> Result<()> {
        let key = java::string(&self.key);
        let name = key.split_once(':').map_or("", |(_, name)| name);
        emit(Pair::join(name.as_bytes(), self.state.report().as_bytes(), &mut Vec::new()))
    }
}

/// Whether `key` starts with this type, in any case, and a colon.
fn has_type(key: &[u8], type_name: &str) -> bool {
    let Some((start, rest)) = key.split_at_checked(type_name.len()) else { return false };
    rest.starts_with(b":") && start.eq_ignore_ascii_case(type_name.as_bytes())
}

impl State {
    /// Returns `None` if the type needs a number and `value` has none.
    fn add(&mut self, value: &str) -> Option<()> {
        match self {
            State::Long { result, merge } => *result = merge(*result, value.parse().ok()?),
            State::DoubleSum(sum) => *sum += java::parse_double(value)?,
            State::Text { best, better } => {
                // Java compares strings by their UTF-16 code units.
                let beats = |best: &str| value.encode_utf16().cmp(best.encode_utf16()) == *better;
                if best.as_deref().is_none_or(beats) {
                    *best = Some(value.to_owned());
                }
            }
            // These two look an item up first, so that only a new one is allocated.
            State::Unique(items) => {
                if !items.contains(value) {
                    items.insert(value.to_owned());
                }
            }
            State::Histogram(counts) => {
                let (item, amount) = value.rsplit_once('\t').unwrap_or((value, "1"));
                let amount = amount.parse().ok()?;
                if let Some(count) = counts.get_mut(item) {
                    *count = count.wrapping_add(amount);
                } else {
                    counts.insert(item.to_owned(), amount);
                }
            }
        }
        Some(())
    }

    /// The result, as Hadoop prints it.
    fn report(&self) -> String {
        match self {
            State::Long { result, .. } => result.to_string(),
            State::DoubleSum(sum) => java::print_double(*sum),
            State::Text { best, .. } => best.clone().unwrap_or_default(),
            State::Unique(items) => items.len().to_string(),
            State::Histogram(counts) => describe(counts.values().copied().collect()),
        }
    }
}

/// How many counts there are, then their least, middle, greatest, mean and standard deviation.
fn describe(mut counts: Vec<i64>) -> String {
    counts.sort_unstable();
    let len = counts.len();
    let least = counts[0];
    let middle = counts[len / 2];
    let greatest = counts[len - 1];

    let sum = counts.iter().copied().fold(0, i64::wrapping_add);
    let mean = sum as f64 / len as f64;
    let squares: f64 = counts.iter().map(|&count| (count as f64 - mean).powi(2)).sum();
    let deviation = java::print_double((squares / len as f64).sqrt());
    let mean = java::print_double(mean);
    format!("{len}\t{least}\t{middle}\t{greatest}\t{mean}\t{deviation}")
}
