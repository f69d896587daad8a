//! The mapper of a top k, which keeps the best rows of its split in a heap.
//!
//! Once the heap is full, nearly every row is worse than all that it holds. Such a row costs one
//! comparison of numbers, and never gets a key.

use std::cmp::Ordering;

use anyhow::Result;
use bstr::ByteSlice;
use protocol::{Input, Output};
use record::{Decimal, Field, Kind, Layout, Plain, Reader, Row, key};

use super::flags::Flags;
use crate::shared::best::Best;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let column = flags.best_first();
    let mut reader = Reader::new(input, &flags.reading, std::slice::from_ref(&column))?;
    let field = reader.bind(&column, Kind::Number)?;
    let mut selection = Selection::new(flags, &field)?;
    reader.each_number(&field, |layout, number, rows, index| {
        if selection.rules_out(number) {
            return Ok(());
        }
        selection.offer(layout, &rows.get(index), output)
    })?;
    Ok(selection.best.flush(output)?)
}

struct Selection<'a> {
    field: &'a Field,
    ties_by_column: bool,
    /// The best rows so far, as lines for the wire.
    best: Best,
    /// The value of the worst of k rows that were kept. It is `None` until there are k.
    threshold: Option<Decimal>,
    /// How a worse value compares with a better one.
    worse: Ordering,
    line: Vec<u8>,
    scratch: Vec<u8>,
}

impl<'a> Selection<'a> {
    fn new(flags: &Flags, field: &'a Field) -> Result<Selection<'a>> {
        Ok(Selection {
            field,
            ties_by_column: flags.ties_by_column,
            best: Best::new(flags.k)?,
            threshold: None,
            worse: if field.typed.descending { Ordering::Less } else { Ordering::Greater },
            line: Vec::new(),
            scratch: Vec::new(),
        })
    }

    /// Whether a row's number alone shows that k rows are better. A tie does not.
    #[inline(always)]
    fn rules_out(&self, number: Option<Plain>) -> bool {
        let Some(number) = number else { return false };
        let Some(threshold) = &self.threshold else { return false };
        number.value().cmp(threshold) == self.worse
    }

    /// Keeps the row if it is among the best so far. A row whose value is missing is skipped.
    #[inline]
    fn offer(&mut self, layout: &Layout, row: &Row, output: &mut Output) -> Result<()> {
        self.line.clear();
        let has_value = self.field.push_key(row, &mut self.line)?;
        self.line.push(key::SEPARATOR);
        if !has_value || !self.best.may_take(&self.line) {
            return Ok(());
        }
        let printed = layout.whole(row, &mut self.scratch);
        if self.ties_by_column {
            key::push_columns(&mut self.line, printed);
        } else {
            key::push_text(&mut self.line, printed);
        }
        self.best.offer(&self.line);
        self.threshold = self.worst_value();
        Ok(self.best.flush_if_full(output)?)
    }

    #[inline]
    fn worst_value(&self) -> Option<Decimal> {
        let (value, _row) = self.best.worst()?.split_once_str(&[key::SEPARATOR])?;
        key::read_number(value, self.field.typed.descending)
    }
}
