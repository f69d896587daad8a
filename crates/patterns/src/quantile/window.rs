//! Windows: the ranges of values in which the answers must lie. One round hands them to the next.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use protocol::{Output, split_key};
use record::{Compact, key};

use crate::shared::side_file;

/// Starts each line of a round's output if that is not yet the answer.
const LINE_START: &[u8] = b"between\t";

/// The values from `low` to `high`, both included. They are given as keys or as words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Window<T> {
    pub low: T,
    pub high: T,
}

/// Where a value lies among some windows.
#[derive(Clone, Copy)]
pub enum Place {
    /// It is in the window with this index.
    Inside(usize),
    /// It is in none, and this many windows lie below it.
    Outside(usize),
}

/// The windows must be in order and must not overlap.
#[inline(always)]
pub fn place_among<T: Ord>(windows: &[Window<T>], value: &T) -> Place {
    let below = windows.partition_point(|window| window.high < *value);
    match windows.get(below) {
        Some(next) if next.low <= *value => Place::Inside(below),
        _ => Place::Outside(below),
    }
}

impl Window<Vec<u8>> {
    pub fn write(&self, output: &mut Output) -> io::Result<()> {
        output.write_all(LINE_START)?;
        output.pair(&self.low, &self.high)
    }

    /// The same window of numbers as words, unless an end has too many digits for one.
    pub fn as_words(&self) -> Option<Window<Compact>> {
        let word = |end: &[u8]| Compact::of_value(&key::read_number(end, false)?);
        Some(Window { low: word(&self.low)?, high: word(&self.high)? })
    }
}

/// The windows that the previous round wrote: at least one, in order, with any that overlap joined.
pub fn read(path: &Path) -> Result<Vec<Window<Vec<u8>>>> {
    let mut windows = Vec::new();
    side_file::each_line(path, |line| {
        let ends =
            line.strip_prefix(LINE_START).context("it holds no question that is still open")?;
        let (low, high) = split_key(ends);
        windows.push(Window { low: low.to_vec(), high: high.to_vec() });
        Ok(())
    })?;
    ensure!(!windows.is_empty(), "{} is empty", path.display());
    windows.sort();
    Ok(join_overlapping(windows))
}

fn join_overlapping<T: Ord>(sorted: Vec<Window<T>>) -> Vec<Window<T>> {
    let mut joined: Vec<Window<T>> = Vec::new();
    for window in sorted {
        match joined.last_mut() {
            Some(last) if window.high <= last.high => {}
            Some(last) if window.low <= last.high => last.high = window.high,
            _ => joined.push(window),
        }
    }
    joined
}
