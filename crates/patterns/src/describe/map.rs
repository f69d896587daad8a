//! The mapper, which sums up each column of its split.

use std::collections::HashMap;
use std::io::{self, Write};

use anyhow::Result;
use protocol::{Input, Output};
use record::{Layout, Reader, Whence, key};

use super::columns::{self, AllColumns, Entry, Position};
use super::flags::Flags;
use super::reading::ColumnReader;
use super::reduce::ROWS;
use crate::shared::memory;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut reader = Reader::new(input, &flags.reading, &[])?;
    columns::want_all(&mut reader);
    let first_keys = flags.first_keys.iter().flat_map(|names| &names.0);
    let key_ranks: HashMap<&[u8], usize> = first_keys.map(Vec::as_slice).zip(0..).collect();
    let max_bytes = memory::for_data()? / 2;

    let new_reader = &|layout: &Layout, whence: Whence| {
        let column = layout.column_of(whence);
        ColumnReader::new(
            layout.spelling_of(&column).spelling,
            layout.values_of(&column).kind,
            flags.hashes,
        )
    };
    let mut columns = AllColumns::new(&reader.layout, new_reader);
    let mut value_bytes = 0;
    let mut known_count = columns.entries.len();
    reader.each_batch(|layout, rows| {
        columns.add(layout, rows, |column, cells| {
            let earlier_bytes = column.summary.memory();
            column.add(cells);
            value_bytes = (value_bytes + column.summary.memory()).saturating_sub(earlier_bytes);
        });
        // The columns that a header names take their room whether or not they are written out.
        let found = &columns.entries[known_count..];
        if value_bytes + 2 * size_of_val(found) > max_bytes {
            write_all(&columns, &key_ranks, output)?;
            columns = AllColumns::new(layout, new_reader);
            value_bytes = 0;
            known_count = columns.entries.len();
        }
        Ok(())
    })?;
    Ok(write_all(&columns, &key_ranks, output)?)
}

/// `key_ranks` has the places of the keys that come first.
fn write_all(
    columns: &AllColumns<ColumnReader>,
    key_ranks: &HashMap<&[u8], usize>,
    output: &mut Output,
) -> io::Result<()> {
    output.count(ROWS, columns.row_count)?;
    let mut line = Vec::new();
    for Entry { position, name, value, .. } in &columns.entries {
        line.clear();
        match (position, key_ranks.get(&name[..])) {
            (Position::Own(index), _) | (Position::Key, Some(index)) => {
                write!(line, "a{index:010}")?
            }
            (Position::Added(index), _) => write!(line, "b{index:010}")?,
            (Position::Key, None) => {
                line.push(b'c');
                key::push_text(&mut line, name);
            }
        }
        line.push(b'\t');
        key::push_text(&mut line, name);
        value.summary.write(&mut line);
        output.line(&line)?;
    }
    Ok(())
}
