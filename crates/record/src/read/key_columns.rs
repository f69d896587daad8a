//! Several columns as one key.

use std::io::Read;

use anyhow::{Context, Result};
use protocol::text::excerpt;

use crate::key::{self, SEPARATOR};
use crate::read::field::{Field, Type};
use crate::read::layout::Layout;
use crate::read::reader::Reader;
use crate::read::rows::Row;
use crate::table::column::{Column, Kind};

/// Above the first byte of any number, and of the mark before any text.
const MISSING_LAST: u8 = b'~';
const PRESENT: u8 = b'=';

#[derive(Clone)]
pub struct Key(pub Vec<Field>);

impl Key {
    /// Columns compare as bytes unless they are typed.
    pub fn bind(reader: &mut Reader<impl Read>, columns: &[Column]) -> Result<Key> {
        columns.iter().map(|column| reader.bind(column, Kind::Text)).collect::<Result<_>>().map(Key)
    }

    /// For [`Self::or_fields`].
    pub fn bind_or_all(reader: &mut Reader<impl Read>, columns: &[Column]) -> Result<Key> {
        if columns.is_empty() && reader.layout.format.is_delimited() {
            reader.want_all_fields();
        }
        Key::bind(reader, columns)
    }

    /// The row's key. With no columns, all fields are its columns, whatever the format.
    #[inline(always)]
    pub fn or_fields<'a>(
        &self,
        layout: &Layout,
        row: &Row,
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        buffer.clear();
        if !self.0.is_empty() {
            self.push(row, buffer)?;
        } else if !layout.format.is_delimited() {
            key::push_columns(buffer, row.line());
        } else {
            for field in row.fields() {
                key::push_text(buffer, field);
                buffer.push(SEPARATOR);
            }
            buffer.pop();
        }
        Ok(buffer)
    }

    /// Appends the row's key, in which missing values come first. False if one is missing.
    #[inline(always)]
    pub fn push(&self, row: &Row, into: &mut Vec<u8>) -> Result<bool> {
        let mut is_whole = true;
        for (index, field) in self.0.iter().enumerate() {
            if index > 0 {
                into.push(SEPARATOR);
            }
            is_whole &= field.push_key(row, into)?;
        }
        Ok(is_whole)
    }

    /// Some fields of a row, with tabs between them, as they stand in a result.
    #[inline]
    pub fn select<'a>(fields: &[Field], row: &Row, line: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        line.clear();
        for field in fields {
            field.write(row, line)?;
            line.push(b'\t');
        }
        Ok(&line[..line.len().saturating_sub(1)])
    }

    /// Appends the fields of a key that [`Keys::of_columns_or_row`](crate::Keys::of_columns_or_row) gave.
    #[inline]
    pub fn write_or_row(
        types: &[Type],
        key: &[u8],
        scratch: &mut Vec<u8>,
        into: &mut Vec<u8>,
    ) -> Result<()> {
        if types.is_empty() {
            into.extend_from_slice(key::to_text(key, scratch));
        }
        Key::write(types, key, scratch, into)
    }

    /// Appends a key in which missing values come last, and that ends in a separator.
    #[inline(always)]
    pub fn push_for_sort(&self, row: &Row, into: &mut Vec<u8>) -> Result<()> {
        for field in &self.0 {
            let start = into.len();
            if field.typed.kind == Kind::Text {
                into.push(PRESENT);
            }
            if !field.push_key(row, into)? {
                into.truncate(start);
                into.push(MISSING_LAST);
            }
            into.push(SEPARATOR);
        }
        Ok(())
    }

    /// Appends the tab-separated fields of a key that [`Key::push`] wrote.
    #[inline]
    pub fn write(
        types: &[Type],
        key: &[u8],
        scratch: &mut Vec<u8>,
        into: &mut Vec<u8>,
    ) -> Result<()> {
        let mut rest = key;
        for (index, typed) in types.iter().enumerate() {
            let is_last = index + 1 == types.len();
            let end = if is_last {
                Some(rest.len())
            } else {
                rest.iter().position(|&byte| byte == SEPARATOR)
            };
            let written =
                end.and_then(|end| typed.write_key(rest.split_off(..end)?, scratch, into));
            written.with_context(|| {
                format!("the key {} is not from a mapper with the same flags", excerpt(key))
            })?;
            into.extend(rest.split_off_first().map(|_| b'\t'));
        }
        Ok(())
    }
}
