//! Several columns as one key: from a row to the key, and from the key to a result's fields.
//!
//! [`crate::key`] has the encoding of each column.

use std::io::Read;

use anyhow::{Context, Result};
use protocol::text::excerpt;
use protocol::window;

use super::column_type::Type;
use super::field::Field;
use super::layout::Layout;
use super::reader::Reader;
use super::rows::Row;
use crate::key::{self, SEPARATOR};
use crate::table::column::{Column, Kind};
use crate::value::span::WINDOW;

/// In a key for sorting, this stands for a missing value. It is above the first byte of any number,
/// and above [`PRESENT`].
const MISSING_LAST: u8 = b'~';

/// In a key for sorting, this comes before each text, which could itself start with any byte.
const PRESENT: u8 = b'=';

/// The fields of a key's columns, in their order.
#[derive(Clone)]
pub struct Key(pub Vec<Field>);

impl Key {
    /// Columns compare as bytes unless they have a type.
    pub fn bind(reader: &mut Reader<impl Read>, columns: &[Column]) -> Result<Key> {
        let mut fields = Vec::new();
        for column in columns {
            fields.push(reader.bind(column, Kind::Text)?);
        }
        Ok(Key(fields))
    }

    /// As [`Self::bind`], for a key that is to be read by [`Self::or_fields`].
    pub fn bind_or_all(reader: &mut Reader<impl Read>, columns: &[Column]) -> Result<Key> {
        if columns.is_empty() && reader.layout.has_fields() {
            reader.want_all_fields();
        }
        Key::bind(reader, columns)
    }

    #[inline(always)]
    pub fn fields(&self) -> &[Field] {
        &self.0
    }

    /// Appends the row's key, in which missing values sort first. Returns false if any is missing.
    #[inline(always)]
    pub fn push(&self, row: &Row, into: &mut Vec<u8>) -> Result<bool> {
        let mut has_all_values = true;
        for (index, field) in self.fields().iter().enumerate() {
            if index > 0 {
                into.push(SEPARATOR);
            }
            has_all_values &= field.push_key(row, into)?;
        }
        Ok(has_all_values)
    }

    /// Appends a key in which missing values sort last. It ends in a separator, so that more can
    /// follow it.
    #[inline(always)]
    pub fn push_for_sort(&self, row: &Row, into: &mut Vec<u8>) -> Result<()> {
        for field in self.fields() {
            push_column_for_sort(field, into, |into| field.push_key(row, into))?;
        }
        Ok(())
    }

    /// The same for a key of one column, given what [`Self::push`] has written for the row.
    #[inline(always)]
    pub fn push_again_for_sort(&self, column: &[u8], into: &mut Vec<u8>) -> Result<()> {
        push_column_for_sort(&self.0[0], into, |into| {
            into.extend_from_slice(column);
            Ok(!column.is_empty())
        })
    }

    /// The first column of a key from [`Self::push_for_sort`], if that is a number or a time.
    /// Any bytes after the key only add speed.
    #[inline]
    pub fn first_for_sort(key: &[u8]) -> Option<&[u8]> {
        let end = match key.first_chunk() {
            Some(first) if let end @ ..WINDOW = window::find(first, SEPARATOR..=SEPARATOR) => end,
            _ => key.iter().position(|&byte| byte == SEPARATOR)?,
        };
        Some(&key[..end]).filter(|column| *column != [MISSING_LAST])
    }

    /// The row's key, built in `buffer`. If the key has no columns, each of the row's fields is
    /// one, so that the same row gives the same key in TSV and in CSV.
    #[inline(always)]
    pub fn or_fields<'a>(
        &self,
        layout: &Layout,
        row: &Row,
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        buffer.clear();
        if !self.fields().is_empty() {
            self.push(row, buffer)?;
        } else if layout.has_fields() {
            layout.each_field(row, |field, _| {
                key::push_text(buffer, field);
                buffer.push(SEPARATOR);
            });
            buffer.pop();
        } else {
            key::push_columns(buffer, layout.line(row));
        }
        Ok(buffer)
    }

    /// Appends the fields of a key that [`Self::push`] wrote, with tabs between them.
    #[inline]
    pub fn write(
        types: &[Type],
        key: &[u8],
        scratch: &mut Vec<u8>,
        into: &mut Vec<u8>,
    ) -> Result<()> {
        write_columns(types, key, scratch, into).with_context(|| {
            format!("the key {} is not from a mapper with the same flags", excerpt(key))
        })
    }

    /// As [`Self::write`], for a key from [`of_columns_or_row`](crate::Keys::of_columns_or_row).
    /// With no types, the key is a whole row.
    #[inline]
    pub fn write_or_row(
        types: &[Type],
        key: &[u8],
        scratch: &mut Vec<u8>,
        into: &mut Vec<u8>,
    ) -> Result<()> {
        if types.is_empty() {
            key::push_as_text(into, key);
            return Ok(());
        }
        Key::write(types, key, scratch, into)
    }
}

/// `push_key` appends the column as any key has it, and returns whether it has a value.
#[inline(always)]
fn push_column_for_sort(
    field: &Field,
    into: &mut Vec<u8>,
    push_key: impl FnOnce(&mut Vec<u8>) -> Result<bool>,
) -> Result<()> {
    let start = into.len();
    if field.typed.kind == Kind::Text {
        into.push(PRESENT);
    }
    if !push_key(into)? {
        into.truncate(start);
        into.push(MISSING_LAST);
    }
    into.push(SEPARATOR);
    Ok(())
}

/// Returns `None` if the key does not have columns of these types.
#[inline(always)]
fn write_columns(
    types: &[Type],
    key: &[u8],
    scratch: &mut Vec<u8>,
    into: &mut Vec<u8>,
) -> Option<()> {
    let Some((last_type, earlier_types)) = types.split_last() else { return Some(()) };
    let mut rest = key;
    for typed in earlier_types {
        let end = rest.iter().position(|&byte| byte == SEPARATOR)?;
        typed.write_key(&rest[..end], scratch, into)?;
        into.push(b'\t');
        rest = &rest[end + 1..];
    }
    last_type.write_key(rest, scratch, into)
}
