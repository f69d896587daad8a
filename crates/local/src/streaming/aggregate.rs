//! `-reducer aggregate`, where each key is `Type:name` and the type says what to do.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use protocol::text::excerpt;

use super::{Pair, PairExt, java};

enum State {
    Long(i64, fn(i64, i64) -> i64),
    DoubleSum(f64),
    /// The best so far, and how a better one compares with it.
    Text(Option<String>, Ordering),
    Unique(BTreeMap<String, i64>),
    Histogram(BTreeMap<String, i64>),
}

const TYPES: [(&str, State); 8] = [
    ("LongValueSum", State::Long(0, i64::wrapping_add)),
    ("LongValueMax", State::Long(i64::MIN, i64::max)),
    ("LongValueMin", State::Long(i64::MAX, i64::min)),
    ("DoubleValueSum", State::DoubleSum(0.0)),
    ("StringValueMax", State::Text(None, Ordering::Greater)),
    ("StringValueMin", State::Text(None, Ordering::Less)),
    ("UniqValueCount", State::Unique(BTreeMap::new())),
    ("ValueHistogram", State::Histogram(BTreeMap::new())),
];

/// The values of one key, so far.
pub struct Aggregate {
    key: Vec<u8>,
    state: State,
}

impl Aggregate {
    pub fn new(key: &[u8]) -> Result<Aggregate> {
        let names = |name: &str| {
            key.get(..=name.len()).is_some_and(|start| {
                start.ends_with(b":") && start[..name.len()].eq_ignore_ascii_case(name.as_bytes())
            })
        };
        let Some((_, state)) = TYPES.into_iter().find(|(name, _)| names(name)) else {
            bail!(
                "the key {} is not TYPE:NAME, with TYPE one of {}",
                excerpt(key),
                TYPES.map(|(name, _)| name).join(", ")
            )
        };
        Ok(Aggregate { key: key.to_vec(), state })
    }

    pub fn add(&mut self, value: &[u8]) -> Result<()> {
        let value = &*java::string(value);
        let bad = || {
            format!(
                "the value {} of {} is not a number of that type",
                excerpt(value),
                excerpt(&self.key)
            )
        };
        match &mut self.state {
            State::Long(total, merge) => {
                *total = merge(*total, value.parse().ok().with_context(bad)?)
            }
            State::DoubleSum(total) => *total += java::parse_double(value).with_context(bad)?,
            State::Text(best, better) => {
                if best
                    .as_ref()
                    .is_none_or(|best| value.encode_utf16().cmp(best.encode_utf16()) == *better)
                {
                    *best = Some(value.to_owned());
                }
            }
            State::Unique(items) => count(items, value, 0),
            State::Histogram(items) => {
                let (item, amount) = value.rsplit_once('\t').unwrap_or((value, "1"));
                count(items, item, amount.parse().ok().with_context(bad)?);
            }
        }
        Ok(())
    }

    /// What the combiner writes: the whole key, with values that add up to the same.
    pub fn write_partial(self, mut emit: impl FnMut(Pair) -> Result<()>) -> Result<()> {
        let mut scratch = Vec::new();
        let mut emit = |value: &str| emit(Pair::join(&self.key, value.as_bytes(), &mut scratch));
        match &self.state {
            State::Unique(items) => items.keys().try_for_each(|item| emit(item)),
            State::Histogram(items) => {
                items.iter().try_for_each(|(item, count)| emit(&format!("{item}\t{count}")))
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

fn count(items: &mut BTreeMap<String, i64>, item: &str, amount: i64) {
    match items.get_mut(item) {
        Some(total) => *total = total.wrapping_add(amount),
        None => _ = items.insert(item.to_owned(), amount),
    }
}

impl State {
    fn report(&self) -> String {
        match self {
            State::Long(total, _) => total.to_string(),
            State::DoubleSum(total) => java::print_double(*total),
            State::Text(best, _) => best.clone().unwrap_or_default(),
            State::Unique(items) => items.len().to_string(),
            State::Histogram(items) => describe(items.values().copied().collect()),
        }
    }
}

/// How many counts there are, then their least, middle, greatest, mean and standard deviation.
fn describe(mut counts: Vec<i64>) -> String {
    counts.sort_unstable();
    let n = counts.len();
    let mean = counts.iter().fold(0i64, |sum, &count| sum.wrapping_add(count)) as f64 / n as f64;
    let squares: f64 = counts.iter().map(|&count| (count as f64 - mean).powi(2)).sum();
    let [mean, deviation] = [mean, (squares / n as f64).sqrt()].map(java::print_double);
    format!("{n}\t{}\t{}\t{}\t{mean}\t{deviation}", counts[0], counts[n / 2], counts[n - 1])
}
