//! The rows of a result, in no matter which part and order, and how two results differ.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use host::{codec, list_files};
use protocol::text::excerpt;

/// How many of the rows that differ are shown, for each of the two results.
const ROWS_SHOWN: usize = 3;
/// A decimal of at most this many characters has been rounded already, and must match exactly.
const SHORT_DECIMAL_BYTES: usize = 12;
/// A sum of floating-point numbers depends on their order, but only by about this share.
const TOLERANCE: f64 = 1e-11;

pub struct Answer {
    /// In sorted order.
    rows: Vec<Row>,
}

/// A row as it stands in a part. A CR or a missing LF is kept, since a command that writes its
/// part by itself may leave them where the plain path would not.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Row {
    text: Vec<u8>,
    is_ended: bool,
}

impl Answer {
    pub fn read(folder: &Path) -> Result<Answer> {
        let mut rows = Vec::new();
        for part in list_files(folder, &|_| Ok(()))? {
            let mut text = Vec::new();
            codec::open(&part.path)?.read_to_end(&mut text)?;
            rows.extend(text.split_inclusive(|&byte| byte == b'\n').map(Row::new));
        }
        rows.sort();
        Ok(Answer { rows })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.rows)
    }

    /// The first rows that only one of the two has, if there are any. They are found by a merge.
    pub fn difference(&self, changed: &Answer) -> Option<String> {
        let mut before = &self.rows[..];
        let mut after = &changed.rows[..];
        let mut lost = Vec::new();
        let mut gained = Vec::new();
        while let ([old, later_before @ ..], [new, later_after @ ..]) = (before, after) {
            if old.matches(new) {
                before = later_before;
                after = later_after;
            } else if old < new {
                lost.push(old);
                before = later_before;
            } else {
                gained.push(new);
                after = later_after;
            }
        }
        lost.extend(before);
        gained.extend(after);
        if lost.is_empty() && gained.is_empty() {
            return None;
        }
        Some(show("before:", &lost) + &show("after: ", &gained))
    }
}

fn show(label: &str, rows: &[&Row]) -> String {
    let mut text = String::new();
    for row in rows.iter().take(ROWS_SHOWN) {
        let note = if row.is_ended { "" } else { ", with no line ending" };
        text += &format!("\n  {label} {}{note}", excerpt(&row.text));
    }
    if rows.len() > ROWS_SHOWN {
        text += &format!("\n  {label} and {} more", rows.len() - ROWS_SHOWN);
    }
    text
}

impl Row {
    fn new(line: &[u8]) -> Row {
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        Row { text: text.to_vec(), is_ended: text.len() < line.len() }
    }

    /// Whether the two are the same, but for the last digits of long decimals.
    fn matches(&self, other: &Row) -> bool {
        self == other
            || self.is_ended == other.is_ended
                && self.without_digits().eq(other.without_digits())
                && self.words().zip(other.words()).all(|(a, b)| a == b || are_close(a, b))
    }

    fn without_digits(&self) -> impl Iterator<Item = &u8> {
        self.text.iter().filter(|byte| !byte.is_ascii_digit())
    }

    /// The runs of bytes that could be a number, such as `-1.5e+20`.
    fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.text.split(|byte| !byte.is_ascii_alphanumeric() && !b".-+".contains(byte))
    }
}

fn are_close(a: &[u8], b: &[u8]) -> bool {
    if a.len().max(b.len()) <= SHORT_DECIMAL_BYTES {
        return false;
    }
    let (Some(a), Some(b)) = (decimal(a), decimal(b)) else { return false };
    (a - b).abs() <= TOLERANCE * a.abs().max(1.0)
}

/// The value of a number with a decimal point. A whole number is exact in any order.
fn decimal(word: &[u8]) -> Option<f64> {
    if !word.contains(&b'.') {
        return None;
    }
    str::from_utf8(word).ok()?.parse().ok()
}
