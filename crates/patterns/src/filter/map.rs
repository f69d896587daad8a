//! The mapper. The reader has applied `--where`; this tests each row's key and picks its columns.

use std::io::Read;

use anyhow::Result;
use protocol::{Input, Output};
use record::{Column, Field, Key, Kind, Layout, Reader, Row};

use super::flags::Flags;
use super::printing::RowPrinter;
use crate::shared::bloom::Filter;
use crate::shared::membership::Membership;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    // A Bloom filter is opened first, since it says in which types the key must be read.
    let bloom = flags.bloom.as_deref().map(Filter::open).transpose()?;
    let key_columns = match &bloom {
        Some(filter) => filter.shape.columns(flags.key())?,
        None => flags.key().to_vec(),
    };
    let used = [flags.selected(), &key_columns].concat();
    let mut reader = Reader::new(input, &flags.reading, &used)?;
    let key_test = KeyTest::bind(flags, bloom, &key_columns, &mut reader)?;
    let selected = bind_selected(flags.selected(), &mut reader)?;

    let tests_whole_rows = key_test.is_some() && key_columns.is_empty();
    if !selected.is_empty() && !tests_whole_rows {
        reader.forgo_whole_rows();
    }
    let mut printer = if selected.is_empty() { RowPrinter::new(&reader.layout)? } else { None };
    if printer.is_some() {
        reader.want_all_fields();
    }

    let mut buffer = Vec::new();
    reader.each_row(|layout, row| {
        if let Some(test) = &key_test
            && !test.passes(layout, row, &mut buffer)?
        {
            return Ok(());
        }
        let line = match &mut printer {
            Some(printer) => return printer.print(row, output),
            None if selected.is_empty() => layout.whole(row, &mut buffer),
            None => Key::select(&selected, row, &mut buffer)?,
        };
        Ok(output.line(line)?)
    })?;
    printer.map_or(Ok(()), |mut printer| printer.flush(output))
}

/// Binds each column as text unless the user has typed it. So even a column with a type of its
/// own, such as a log's time, keeps its spelling.
fn bind_selected(columns: &[Column], reader: &mut Reader<impl Read>) -> Result<Vec<Field>> {
    let mut fields = Vec::new();
    for column in columns {
        let mut column = reader.layout.settled(column).into_owned();
        let kind = *column.kind.get_or_insert(Kind::Text);
        fields.push(reader.bind(&column, kind)?);
    }
    Ok(fields)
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
