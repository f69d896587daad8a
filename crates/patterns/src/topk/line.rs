//! Turns a row into the line by which it is ranked, and that line back into the row.

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::text::excerpt;
use record::{Decimal, Field, Layout, Row, key};

/// Builds the lines of rows in buffers that it reuses.
pub struct LineBuilder<'a> {
    field: &'a Field,
    ties_by_column: bool,
    line: Vec<u8>,
    scratch: Vec<u8>,
}

impl<'a> LineBuilder<'a> {
    pub fn new(field: &'a Field, ties_by_column: bool) -> LineBuilder<'a> {
        LineBuilder { field, ties_by_column, line: Vec::new(), scratch: Vec::new() }
    }

    /// The row's line. It is `None` if the value is missing, or if `may_take` says that no line
    /// with such a start is wanted.
    #[inline]
    pub fn of_row(
        &mut self,
        layout: &Layout,
        row: &Row,
        may_take: impl FnOnce(&[u8]) -> bool,
    ) -> Result<Option<&mut Vec<u8>>> {
        self.line.clear();
        let has_value = self.field.push_key(row, &mut self.line)?;
        self.line.push(key::SEPARATOR);
        if !has_value || !may_take(&self.line) {
            return Ok(None);
        }

        let printed = layout.whole(row, &mut self.scratch);
        if self.ties_by_column {
            key::push_columns(&mut self.line, printed);
        } else {
            key::push_text(&mut self.line, printed);
        }
        Ok(Some(&mut self.line))
    }
}

/// The number or the time by which a line is ranked.
#[inline]
pub fn value_of(line: &[u8], field: &Field) -> Option<Decimal> {
    let (value, _row) = line.split_once_str(&[key::SEPARATOR])?;
    key::read_number(value, field.typed.descending)
}

pub fn row_of<'l>(line: &'l [u8], scratch: &'l mut Vec<u8>) -> Result<&'l [u8]> {
    let (_value, row) = line
        .split_once_str(&[key::SEPARATOR])
        .with_context(|| format!("{} was not written by `mr-topk map`", excerpt(line)))?;
    Ok(key::to_row(row, scratch))
}
