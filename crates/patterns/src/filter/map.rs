//! The mapper. The reader has applied `--where`; this tests each row's key and picks its columns.

use std::io::{self, Read};

use anyhow::Result;
use protocol::{Input, LineReader, Output};
use record::{Column, Enough, Key, Layout, Reader, Row, Selection};

use super::flags::Flags;
use super::printing::RowPrinter;
use crate::shared::bloom::Filter;
use crate::shared::membership::Membership;

/// Writes the rows of all the task's files, or under `--limit` the first of them.
pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    if flags.limit.is_some() {
        return first_rows(flags, input, |row| output.line(row));
    }
    loop {
        all_rows(flags, input, output)?;
        if !input.next_file() {
            return Ok(());
        }
    }
}

fn all_rows(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (mut reader, mut filter) = RowFilter::open(flags, input)?;
    let printer = if flags.selected().is_empty() { RowPrinter::new(&reader.layout)? } else { None };
    let Some(mut printer) = printer else {
        return reader.each_row(|layout, row| {
            if filter.passes(layout, row)? {
                output.line(filter.text(layout, row)?)?;
            }
            Ok(())
        });
    };
    reader.want_all_fields();
    reader.each_row(|layout, row| {
        if filter.passes(layout, row)? { printer.print(row, output) } else { Ok(()) }
    })?;
    printer.flush(output)
}

/// Gives `emit` as many rows as `--limit` allows, and then leaves the rest of the input unread.
pub fn first_rows(
    flags: &Flags,
    input: &mut Input,
    mut emit: impl FnMut(&[u8]) -> io::Result<()>,
) -> Result<()> {
    let mut lacking = flags.limit.unwrap_or(u64::MAX);
    while lacking > 0 {
        let (reader, mut filter) = RowFilter::open(flags, input)?;
        reader.each_row(|layout, row| {
            if filter.passes(layout, row)? {
                emit(filter.text(layout, row)?)?;
                lacking -= 1;
            }
            if lacking == 0 { Err(Enough.into()) } else { Ok(()) }
        })?;
        if lacking > 0 && !input.next_file() {
            return Ok(());
        }
    }
    input.abandon();
    Ok(())
}

/// What the flags do to the rows that the reader gives.
pub struct RowFilter {
    key_test: Option<KeyTest>,
    /// It is `None` if rows are kept whole.
    selection: Option<Selection>,
    buffer: Vec<u8>,
}

impl RowFilter {
    pub fn open<'a, R: Read>(
        flags: &Flags,
        input: &'a mut LineReader<R>,
    ) -> Result<(Reader<'a, R>, RowFilter)> {
        // A Bloom filter is opened first, since it says in which types the key must be read.
        let bloom = flags.bloom.as_deref().map(Filter::open).transpose()?;
        let key_columns = match &bloom {
            Some(filter) => filter.shape.columns(flags.key())?,
            None => flags.key().to_vec(),
        };
        let used = [flags.selected(), &key_columns].concat();
        let mut reader = Reader::new(input, &flags.reading, &used)?;
        let key_test = KeyTest::bind(flags, bloom, &key_columns, &mut reader)?;
        let selection = match flags.selected() {
            [] => None,
            columns => Some(Selection::bind(&mut reader, columns)?),
        };
        let tests_whole_rows = key_test.is_some() && key_columns.is_empty();
        if selection.is_some() && !tests_whole_rows {
            reader.forgo_whole_rows();
        }
        Ok((reader, RowFilter { key_test, selection, buffer: Vec::new() }))
    }

    #[inline(always)]
    pub fn passes(&mut self, layout: &Layout, row: &Row) -> Result<bool> {
        match &self.key_test {
            Some(test) => test.passes(layout, row, &mut self.buffer),
            None => Ok(true),
        }
    }

    /// The row as it stands in the result.
    #[inline(always)]
    pub fn text<'a>(&'a mut self, layout: &Layout, row: &Row<'a>) -> Result<&'a [u8]> {
        match &mut self.selection {
            Some(selection) => selection.write(row, &mut self.buffer),
            None => Ok(layout.whole(row, &mut self.buffer)),
        }
    }
}

/// The test that `--keys` or `--bloom` asks for.
struct KeyTest {
    set: Membership,
    key: Key,
    /// Whether the rows that pass are those whose key is not in the set.
    is_inverted: bool,
}

impl KeyTest {
    /// It returns `None` if neither flag was given.
    fn bind(
        flags: &Flags,
        bloom: Option<Filter>,
        columns: &[Column],
        reader: &mut Reader<impl Read>,
    ) -> Result<Option<KeyTest>> {
        let columns = &reader.layout.without_stored_types(columns);
        let set = if let Some(path) = &flags.keys {
            Membership::of_table(path, &reader.layout.types_of(columns), &flags.reading)?
        } else if let Some(filter) = bloom {
            Membership::Bloom(filter)
        } else {
            return Ok(None);
        };
        let key = Key::bind_or_all(reader, columns)?;
        Ok(Some(KeyTest { set, key, is_inverted: flags.invert }))
    }

    #[inline(always)]
    fn passes(&self, layout: &Layout, row: &Row, buffer: &mut Vec<u8>) -> Result<bool> {
        let key = self.key.or_fields(layout, row, buffer)?;
        Ok(self.set.may_hold(key) != self.is_inverted)
    }
}
