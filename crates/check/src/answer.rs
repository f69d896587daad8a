//! The rows of a result, in no matter which part and order.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use anyhow::Result;
use host::codec;
use host::list_files;
use protocol::LineReader;
use protocol::text::excerpt;

const ROWS_SHOWN: usize = 3;
/// A sum of floating-point numbers depends on their order, but only beyond so many digits.
const STEADY_DIGITS: usize = 12;

pub struct Answer(Vec<Vec<u8>>);

impl Answer {
    pub fn read(folder: &Path) -> Result<Answer> {
        let mut rows = Vec::new();
        for part in list_files(folder, &|_| Ok(()))? {
            let mut lines = LineReader::new(codec::open(&part.path)?);
            while let Some(line) = lines.next_line()? {
                rows.push(line.to_vec());
            }
        }
        rows.sort();
        Ok(Answer(rows))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.0)
    }

    /// The first rows that only one of the two has.
    pub fn difference(&self, changed: &Answer) -> Option<String> {
        let (mut before, mut after) = (&self.0[..], &changed.0[..]);
        let (mut lost, mut gained) = (Vec::new(), Vec::new());
        while !before.is_empty() || !after.is_empty() {
            match (before.first(), after.first()) {
                (Some(old), Some(new)) if is_same(old, new) => {
                    (before, after) = (&before[1..], &after[1..])
                }
                (Some(old), new) if new.is_none_or(|new| old < new) => {
                    lost.extend(before.split_off_first())
                }
                _ => gained.extend(after.split_off_first()),
            }
        }
        let show = |label: &str, rows: &[&Vec<u8>]| {
            let shown: String = rows
                .iter()
                .take(ROWS_SHOWN)
                .map(|row| format!("\n  {label} {}", excerpt(row)))
                .collect();
            match rows.len().saturating_sub(ROWS_SHOWN) {
                0 => shown,
                more => format!("{shown}\n  {label} and {more} more"),
            }
        };
        Some(show("before:", &lost) + &show("after: ", &gained)).filter(|text| !text.is_empty())
    }
}

fn is_same(a: &[u8], b: &[u8]) -> bool {
    let words =
        |row| <[u8]>::split(row, |&byte| !byte.is_ascii_alphanumeric() && !b".-+".contains(&byte));
    let number = |word: &[u8]| {
        str::from_utf8(word).ok()?.parse::<f64>().ok().filter(|_| word.contains(&b'.'))
    };
    let is_close = |(a, b): (&[u8], &[u8])| {
        a == b
            || a.len().max(b.len()) > STEADY_DIGITS
                && number(a)
                    .zip(number(b))
                    .is_some_and(|(a, b)| (a - b).abs() <= 1e-11 * a.abs().max(1.0))
    };
    let rest = |row: &'_ [u8]| {
        row.iter().filter(|byte| !byte.is_ascii_digit()).copied().collect::<Vec<_>>()
    };
    a == b || rest(a) == rest(b) && words(a).zip(words(b)).all(is_close)
}
