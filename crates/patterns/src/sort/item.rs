//! Turns rows into items, and items back into rows.
//!
//! An item is each column of the key, ended by a separator, and then the row as it is printed. So
//! rows with equal keys sort by their own bytes. Without a key, the item is just the row.

use std::io::Read;

use anyhow::Result;
use protocol::LineReader;
use record::{Decimal, Key, Keys, Layout, Reader, Row, Rows, Spans, key};

use super::flags::Flags;

/// Builds the items of rows in buffers that it reuses.
pub struct ItemBuilder {
    pub key: Key,
    /// The item that [`Self::of_row`] lent out last.
    item: Vec<u8>,
    /// The printed form of a row, where that differs from its line.
    row: Vec<u8>,
}

/// Starts to read the input, and binds the columns of the key.
pub fn open<'a, R: Read>(
    flags: &Flags,
    input: &'a mut LineReader<R>,
) -> Result<(Reader<'a, R>, ItemBuilder)> {
    let columns = flags.columns();
    let mut reader = Reader::new(input, &flags.reading, &columns)?;
    let key = Key::bind(&mut reader, &columns)?;
    Ok((reader, ItemBuilder { key, item: Vec::new(), row: Vec::new() }))
}

impl ItemBuilder {
    #[inline(always)]
    pub fn of_row<'a>(&'a mut self, layout: &Layout, row: &Row<'a>) -> Result<&'a [u8]> {
        let printed = layout.whole(row, &mut self.row);
        if self.key.0.is_empty() {
            return Ok(printed);
        }
        self.item.clear();
        self.key.push_for_sort(row, &mut self.item)?;
        self.item.extend_from_slice(printed);
        Ok(&self.item)
    }

    /// The items of the rows at these `indexes`, which must ascend.
    pub fn of_rows<'a>(
        &mut self,
        layout: &Layout,
        rows: &Rows<'a>,
        indexes: &[usize],
        buffer: &'a mut Keys,
    ) -> Result<Spans<'a>> {
        let items_are_lines = self.key.0.is_empty() && layout.keeps_lines();
        if items_are_lines && indexes.len() == rows.count() {
            return Ok(buffer.lines(rows));
        }
        buffer.clear();
        for &index in indexes {
            let row = rows.get(index);
            let item = buffer.begin();
            self.key.push_for_sort(&row, item)?;
            item.extend_from_slice(layout.whole(&row, &mut self.row));
            buffer.keep();
        }
        Ok(buffer.take())
    }
}

/// The row of an item whose key has this many columns. `None` if the item has fewer.
#[inline]
pub fn row_of(item: &[u8], columns: usize) -> Option<&[u8]> {
    let mut rest = item;
    for _ in 0..columns {
        let separator = rest.iter().position(|&byte| byte == key::SEPARATOR)?;
        rest = &rest[separator + 1..];
    }
    Some(rest)
}

/// Appends the key of a lone number. Its item is complete once the number's text follows.
#[inline]
pub fn push_number_key(item: &mut Vec<u8>, value: &Decimal, descending: bool) {
    key::push_number(item, value, descending);
    item.push(key::SEPARATOR);
}
