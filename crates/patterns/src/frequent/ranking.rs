//! Selects the keys with the highest counts in a heap, and prints them as the result.

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::Output;
use record::{Columns, Key, Layout, Type, key};

use super::flags::Flags;
use crate::shared::best::Best;

/// A key with its count. As a ranked line, it sorts by falling count and then by key.
pub struct Ranked<'a> {
    pub key: &'a [u8],
    pub count: u64,
}

impl<'a> Ranked<'a> {
    #[inline]
    pub fn push_line(&self, line: &mut Vec<u8>) {
        key::push_number(line, &self.count.into(), true);
        line.push(key::SEPARATOR);
        line.extend_from_slice(self.key);
    }

    pub fn parse(line: &'a [u8]) -> Result<Ranked<'a>> {
        const FOREIGN: &str = "the input is not from `mr-frequent best`";
        let (count, key) = line.split_once_str(&[key::SEPARATOR]).context(FOREIGN)?;
        let count = key::read_number(count, true).and_then(|count| count.units_at(0));
        Ok(Ranked { key, count: count.context(FOREIGN)? as u64 })
    }
}

/// The k best of the keys that it is offered.
pub struct Ranking {
    /// The keys as ranked lines.
    pub best: Best,
    /// The k-th highest count so far, which a key must reach. It is 0 until there are k keys.
    kth_count: u64,
    line: Vec<u8>,
}

impl Ranking {
    pub fn new(k: u64) -> Result<Ranking> {
        Ok(Ranking { best: Best::new(k)?, kth_count: 0, line: Vec::new() })
    }

    pub fn kth_count(&self) -> u64 {
        self.kth_count
    }

    #[inline]
    pub fn offer(&mut self, key: &[u8], count: u64) {
        if count < self.kth_count {
            return;
        }
        self.line.clear();
        Ranked { key, count }.push_line(&mut self.line);
        self.best.offer(&mut self.line);
        self.kth_count = match self.best.worst().map(Ranked::parse) {
            Some(Ok(kth)) => kth.count,
            // A count that is too large to read back fails when it is printed.
            Some(Err(_)) | None => 0,
        };
    }

    /// The lowest count among the keys that are held, or 0 if there are none.
    pub fn lowest_count(&self) -> Result<u64> {
        let Some(line) = self.best.last() else { return Ok(0) };
        Ok(Ranked::parse(line)?.count)
    }
}

/// Turns ranked lines into rows of the result: the columns of the key, and then the count.
pub struct Printer {
    /// The type of each column of the key. There are none if the key is the whole row.
    types: Vec<Type>,
    fields: Vec<u8>,
    scratch: Vec<u8>,
}

impl Printer {
    pub fn new(flags: &Flags) -> Result<Printer> {
        let layout = Layout::new(&flags.reading, &[])?;
        Ok(Printer::with_types(layout.types_of(Columns::of(&flags.key))))
    }

    pub fn with_types(types: Vec<Type>) -> Printer {
        Printer { types, fields: Vec::new(), scratch: Vec::new() }
    }

    pub fn print(&mut self, line: &[u8], output: &mut Output) -> Result<()> {
        self.print_after(b"", line, output)
    }

    /// The same for a row that has `start` before its key.
    pub fn print_after(&mut self, start: &[u8], line: &[u8], output: &mut Output) -> Result<()> {
        let Ranked { key, count } = Ranked::parse(line)?;
        start.clone_into(&mut self.fields);
        Key::write_or_row(&self.types, key, &mut self.scratch, &mut self.fields)?;
        Ok(output.count(&self.fields, count)?)
    }

    pub fn print_all(mut self, ranking: Ranking, output: &mut Output) -> Result<()> {
        for line in ranking.best.into_sorted() {
            self.print(&line, output)?;
        }
        Ok(())
    }
}
