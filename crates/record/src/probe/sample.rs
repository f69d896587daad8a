//! Reads the heads of an input just as its tasks will, for the probe to see what they will see.
//!
//! A head may end anywhere, and a fault in it is the task's to report. So an error only ends the
//! sample early.

use anyhow::{Result, bail};
use protocol::LineReader;

use super::head::Head;
use crate::read::field::Field;
use crate::read::reader::Reader;
use crate::read::reading::Reading;
use crate::table::column::{Column, Kind};
use crate::table::description::Description;

/// How many values of a column are taken from each head and each tail.
const VALUES_PER_PIECE: usize = 1000;

/// Lets `read` use a reader of all rows in a head.
pub fn read_head(head: &Head, table: &Description, read: impl FnOnce(Reader<&[u8]>) -> Result<()>) {
    read_piece(&head.bytes, head.described_by(table), true, read);
}

/// The same for the tail, if the head has one and its lines can be told apart there.
pub fn read_tail(head: &Head, table: &Description, read: impl FnOnce(Reader<&[u8]>) -> Result<()>) {
    let has_plain_lines = table.encoding().is_none_or(|encoding| encoding.has_plain_lines());
    if !head.tail.is_empty() && has_plain_lines {
        read_piece(&head.tail, table.clone(), false, read);
    }
}

fn read_piece(
    bytes: &[u8],
    table: Description,
    has_start: bool,
    read: impl FnOnce(Reader<&[u8]>) -> Result<()>,
) {
    let mut lines = LineReader::new(bytes);
    let _ = Reader::of_sample(&mut lines, &Reading::of(table), has_start).and_then(read);
}

/// Stops the reading of a sample.
pub fn enough() -> Result<()> {
    bail!("the sample is large enough")
}

/// Some values of one column, none of which is missing.
pub struct SampledColumn {
    pub field: Field,
    pub values: Vec<Vec<u8>>,
}

impl SampledColumn {
    /// Returns `None` if the heads have no value in the column.
    pub fn take(heads: &[Head], table: &Description, column: &Column) -> Option<SampledColumn> {
        let mut field = None;
        let mut values = Vec::new();
        let mut add_values = |mut reader: Reader<&[u8]>| {
            let field = field.insert(reader.bind(column, Kind::Text)?);
            let limit = values.len() + VALUES_PER_PIECE;
            reader.each_row(|_, row| {
                values.extend(field.text(row).map(<[u8]>::to_vec));
                if values.len() < limit { Ok(()) } else { enough() }
            })
        };
        for head in heads {
            read_head(head, table, &mut add_values);
            // The columns of a tail may stand in an order that only its header shows.
            if !table.by_name {
                read_tail(head, table, &mut add_values);
            }
        }
        Some(SampledColumn { field: field?, values }).filter(|column| !column.values.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.values.iter().map(Vec::as_slice)
    }
}
