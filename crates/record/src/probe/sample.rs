//! Reads the heads of an input just as its tasks will, for the probe to see what they will see.
//!
//! A head may end anywhere, and a fault in it is the task's to report. So an error only ends the
//! sample early.

use anyhow::Result;
use protocol::LineReader;

use super::head::{Head, SAMPLE_BLOCK_BYTES};
use crate::read::enough::Enough;
use crate::read::field::Field;
use crate::read::formulas::Uses;
use crate::read::layout::Layout;
use crate::read::reader::Reader;
use crate::read::reading::Reading;
use crate::read::rows::BATCH;
use crate::table::column::{Column, Kind};
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::values::JsonForm;

/// About how many values of a column are taken from each head and each tail.
const VALUES_PER_PIECE: usize = 1000;

/// Lets `read` use a reader of all rows in a head.
pub fn read_head(head: &Head, table: &Description, read: impl FnOnce(Reader<&[u8]>) -> Result<()>) {
    read_head_under(head, &Reading::of(table.clone()), read);
}

pub fn read_head_under(
    head: &Head,
    flags: &Reading,
    read: impl FnOnce(Reader<&[u8]>) -> Result<()>,
) {
    let flags = Reading { table: head.described_by(&flags.table), ..flags.clone() };
    read_piece(&head.bytes, &flags, true, read);
}

/// The same for the tail, if the head has one and its lines can be told apart there.
pub fn read_tail(head: &Head, table: &Description, read: impl FnOnce(Reader<&[u8]>) -> Result<()>) {
    read_tail_under(head, &Reading::of(table.clone()), read);
}

fn read_tail_under(head: &Head, flags: &Reading, read: impl FnOnce(Reader<&[u8]>) -> Result<()>) {
    let has_plain_lines = flags.table.encoding().is_none_or(|encoding| encoding.has_plain_lines());
    if !head.tail.is_empty() && has_plain_lines {
        read_piece(&head.tail, flags, false, read);
    }
}

fn read_piece(
    bytes: &[u8],
    flags: &Reading,
    has_start: bool,
    read: impl FnOnce(Reader<&[u8]>) -> Result<()>,
) {
    let mut lines = LineReader::with_capacity(SAMPLE_BLOCK_BYTES, bytes);
    let _ = Reader::of_sample(&mut lines, flags, has_start).and_then(read);
}

/// How the formulas use a table whose names are settled. A mistake in them is left for the probe's
/// last check.
pub fn uses(flags: &Reading) -> Uses {
    let bound = Layout::new(flags, &[]).and_then(|mut layout| layout.bind_formulas());
    bound.unwrap_or_default().uses
}

/// Stops the reading of a sample.
pub fn enough() -> Result<()> {
    Err(Enough.into())
}

/// How a column of JSON stands in a result as text, unless the heads have only strings in it.
pub fn json_form(heads: &[Head], layout: &Layout, column: &Column) -> Option<JsonForm> {
    let is_json = matches!(layout.format, Format::Json | Format::Jsonl);
    if !is_json || layout.derived_index(column).is_some() {
        return layout.values_of(column).json;
    }
    let mut strings = 0;
    let mut others = 0;
    for head in heads {
        read_head(head, &layout.flags.table, |mut reader| {
            let field = reader.bind(column, Kind::Text)?;
            reader.each_row(|_, row| {
                if field.is_json_string(row) {
                    strings += 1;
                } else if field.text(row).is_some() {
                    others += 1;
                }
                if strings + others < VALUES_PER_PIECE { Ok(()) } else { enough() }
            })
        });
    }
    (others > 0 || strings == 0).then_some(JsonForm::Bare)
}

/// Some values of one column, none of which is missing.
pub struct SampledColumn {
    pub field: Field,
    pub values: Vec<Vec<u8>>,
}

impl SampledColumn {
    /// Takes the first values of each head and tail. Returns `None` if they have none.
    pub fn take(heads: &[Head], table: &Description, column: &Column) -> Option<SampledColumn> {
        SampledColumn::take_from(heads, &Reading::of(table.clone()), column, false)
    }

    /// As [`Self::take`], and then some from all the rest of each, which costs a pass over them. The
    /// column may be a derived one.
    pub fn of_any(heads: &[Head], layout: &Layout, column: &Column) -> Option<SampledColumn> {
        let mut flags = Reading::of(layout.flags.table.clone());
        if layout.derived_index(column).is_some() {
            flags.formulas.clone_from(&layout.flags.formulas);
        }
        SampledColumn::take_from(heads, &flags, column, true)
    }

    fn take_from(
        heads: &[Head],
        flags: &Reading,
        column: &Column,
        goes_on: bool,
    ) -> Option<SampledColumn> {
        let mut field = None;
        let mut values = Vec::new();
        let mut add_values = |mut reader: Reader<&[u8]>| {
            let field = field.insert(reader.bind(column, Kind::Text)?);
            let mut count = 0;
            reader.each_batch(|_, rows| {
                let step = if count < VALUES_PER_PIECE { 1 } else { BATCH / 2 };
                let sampled = (0..rows.count()).rev().step_by(step).map(|index| rows.get(index));
                let earlier = values.len();
                values.extend(sampled.filter_map(|row| field.text(&row)).map(<[u8]>::to_vec));
                values[earlier..].reverse();
                count += values.len() - earlier;
                if count < VALUES_PER_PIECE || goes_on { Ok(()) } else { enough() }
            })
        };
        for head in heads {
            read_head_under(head, flags, &mut add_values);
            // The columns of a tail may stand in an order that only its header shows.
            if !flags.table.by_name {
                read_tail_under(head, flags, &mut add_values);
            }
        }
        Some(SampledColumn { field: field?, values }).filter(|column| !column.values.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.values.iter().map(Vec::as_slice)
    }
}
