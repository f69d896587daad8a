//! The rows that only one of two outputs has, and the few of them that are worth showing.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::numbers::{Distance, Parsed};
use super::{Row, Rows};

/// For how many keys the rows that differ are shown.
const KEYS_SHOWN: usize = 3;
/// How many rows of one key are shown, for each of the two outputs.
const ROWS_PER_KEY: usize = 2;

/// At least one of the two lists has a row.
pub struct Difference {
    pub lost: Rows,
    pub gained: Rows,
    /// Whether rounding explains it all. If not, the rows that it does explain are left out.
    pub is_rounding: bool,
}

impl Difference {
    /// `None` if the two are the same, but for the last digits of long decimals.
    pub fn between(before: &Rows, after: &Rows) -> Option<Difference> {
        let exact = Difference {
            lost: before.without(after),
            gained: after.without(before),
            is_rounding: false,
        };
        let beyond_noise = exact.without_pairs(Distance::Noise)?;
        let beyond_rounding = beyond_noise.without_pairs(Distance::Rounding);
        beyond_rounding.or(Some(Difference { is_rounding: true, ..beyond_noise }))
    }

    /// Pairs off lost and gained rows that are no further apart than this, by a merge.
    fn without_pairs(&self, limit: Distance) -> Option<Difference> {
        let mut before = in_numeric_order(&self.lost).into_iter().peekable();
        let mut after = in_numeric_order(&self.gained).into_iter().peekable();
        let mut lost = Vec::new();
        let mut gained = Vec::new();
        while let (Some(old), Some(new)) = (before.peek(), after.peek()) {
            if old.distance(new) <= limit {
                before.next();
                after.next();
            } else if old.compare(new).is_lt() {
                lost.extend(before.next());
            } else {
                gained.extend(after.next());
            }
        }
        let lost = as_rows(lost.into_iter().chain(before));
        let gained = as_rows(gained.into_iter().chain(after));
        let is_empty = lost.is_empty() && gained.is_empty();
        (!is_empty).then_some(Difference { lost, gained, is_rounding: false })
    }

    /// A line for each of the smallest rows. Those of one key stand together, as before and after.
    pub fn show(&self) -> String {
        let mut by_key: BTreeMap<&[u8], OfKey> = BTreeMap::new();
        self.lost.iter().for_each(|row| by_key.entry(row.key()).or_default().lost.push(row));
        self.gained.iter().for_each(|row| by_key.entry(row.key()).or_default().gained.push(row));
        let mut keys: Vec<_> = by_key.into_values().collect();
        keys.sort_by_key(OfKey::bytes);
        // Where no key is in both, the shortest rows could all be on one side.
        let firsts = [|key: &OfKey| !key.gained.is_empty(), |key: &OfKey| !key.lost.is_empty()];
        for is_on_side in firsts {
            if let Some(position) = keys.iter().position(is_on_side) {
                keys[..=position].rotate_right(1);
            }
        }

        let mut text = String::new();
        let mut hidden = self.lost.len() + self.gained.len();
        for key in keys.iter().take(KEYS_SHOWN) {
            for (label, rows) in [("before:", &key.lost), ("after: ", &key.gained)] {
                for row in rows.iter().take(ROWS_PER_KEY) {
                    let _ = write!(text, "\n  {label} {row}");
                    hidden -= 1;
                }
            }
        }
        if hidden > 0 || self.lost.is_empty() || self.gained.is_empty() {
            let _ = write!(text, "\n  in all: {} gone, {} new", self.lost.len(), self.gained.len());
        }
        text
    }
}

/// The rows of one key that differ.
#[derive(Default)]
struct OfKey<'a> {
    lost: Vec<&'a Row>,
    gained: Vec<&'a Row>,
}

impl OfKey<'_> {
    fn bytes(&self) -> usize {
        self.lost.iter().chain(&self.gained).map(|row| row.text.len()).sum()
    }
}

fn in_numeric_order(rows: &Rows) -> Vec<Parsed<'_>> {
    let mut parsed: Vec<_> = rows.iter().map(Parsed::new).collect();
    parsed.sort_by(Parsed::compare);
    parsed
}

fn as_rows<'a>(parsed: impl Iterator<Item = Parsed<'a>>) -> Rows {
    let mut rows: Vec<_> = parsed.map(|parsed| parsed.row.clone()).collect();
    rows.sort();
    Rows { rows }
}
