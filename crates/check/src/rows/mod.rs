//! The rows of an output, in no matter which part and order, and how two outputs differ.

mod difference;
mod numbers;

use std::fmt;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use host::{codec, list_files};
use protocol::text::excerpt;

pub use difference::Difference;

/// A multiset of rows.
#[derive(Clone, Default, PartialEq)]
pub struct Rows {
    /// In sorted order.
    rows: Vec<Row>,
}

/// A row as it stands in a part. A CR or a missing LF is kept, since a command that writes its
/// part by itself may leave them where the plain path would not.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub text: Vec<u8>,
    is_ended: bool,
}

impl Rows {
    pub fn read(folder: &Path) -> Result<Rows> {
        let mut rows = Vec::new();
        for part in list_files(folder, &|_| Ok(()))? {
            let mut text = Vec::new();
            codec::open(&part.path)?.read_to_end(&mut text)?;
            for line in text.split_inclusive(|&byte| byte == b'\n') {
                let text = line.strip_suffix(b"\n").unwrap_or(line);
                rows.push(Row { text: text.to_vec(), is_ended: text.len() < line.len() });
            }
        }
        rows.sort();
        Ok(Rows { rows })
    }

    /// The lines have no endings.
    pub fn of_lines<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Rows {
        let mut rows: Vec<_> =
            lines.map(|line| Row { text: line.to_vec(), is_ended: true }).collect();
        rows.sort();
        Rows { rows }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter()
    }

    pub fn contains(&self, row: &Row) -> bool {
        self.rows.binary_search(row).is_ok()
    }

    /// Whether it has each row of `other`, at least as often.
    pub fn includes(&self, other: &Rows) -> bool {
        other.without(self).is_empty()
    }

    /// What is left if each row of `other` takes one copy of itself away. This is a merge.
    pub fn without(&self, other: &Rows) -> Rows {
        let mut others = other.rows.iter().peekable();
        let mut rows = Vec::new();
        for row in &self.rows {
            while others.next_if(|other| *other < row).is_some() {}
            if others.next_if_eq(&row).is_none() {
                rows.push(row.clone());
            }
        }
        Rows { rows }
    }

    pub fn shortest(&self) -> Option<&Row> {
        self.rows.iter().min_by_key(|row| row.text.len())
    }
}

impl Row {
    /// The line that the command wrote. Hadoop ends one that has no tab with one.
    pub fn without_added_tab(&self) -> &[u8] {
        if self.text.len() == self.key().len() + 1 { self.key() } else { &self.text }
    }

    /// The text before its first tab.
    pub fn key(&self) -> &[u8] {
        let (key, _) = protocol::split_key(&self.text);
        key
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let note = if self.is_ended { "" } else { ", with no line ending" };
        write!(f, "{}{note}", excerpt(&self.text))
    }
}
