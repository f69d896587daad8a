//! Inputs of one column, for the tests of the patterns that order or count values.

use crate::shapes::table;

/// A line for each value.
pub fn lines<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    table(values.into_iter().map(|value| [value]))
}

/// Keys from 1 to `keys` in no order, of which key n occurs about 1/n times as often as key 1.
pub fn zipf(rows: u64, keys: f64) -> impl Iterator<Item = u64> {
    // Steps of a prime visit every row once, in a scattered order.
    let shuffled = (0..rows).map(move |row| row * 7919 % rows);
    shuffled.map(move |row| keys.powf(row as f64 / rows as f64) as u64)
}
