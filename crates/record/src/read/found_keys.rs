//! Settles which doubtful names are keys of JSON or logfmt, where no header can tell.
//!
//! In `price > cost`, the word `cost` is a column if the table has one of that name, and otherwise
//! text. A plan settles that from its sample, for all tasks alike. A task that has no plan goes by
//! its own first rows.

use anyhow::Result;

use super::batch::Batch;
use super::edges::Place;
use super::formats::{Parser, Wanted, has_value};
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::names::Names;

/// How much of its input such a task looks at, at the least.
pub const SAMPLE_BYTES: usize = 64 << 10;

/// Those of these columns that some row of `text` has.
pub fn among(columns: &[Column], text: &[u8], table: &Description) -> Result<Names> {
    let mut parser = Parser::new(table)?;
    let indices: Vec<_> = columns.iter().map(|column| parser.bind_key(column)).collect();
    let mut batch = Batch::default();
    // A fault in the text is reported when the task reads it again.
    let _ = parser.parse(text, Wanted::All, &mut batch);
    let is_found = |index| batch.all(text).iter().any(|row| has_value(&row, Place::At(index)));
    let found = columns.iter().zip(indices).filter(|(_, index)| index.is_some_and(is_found));
    Ok(listed(found.map(|(column, _)| column)))
}

/// Columns as the value of `--found-keys`.
pub fn listed<'a>(columns: impl Iterator<Item = &'a Column>) -> Names {
    Names(columns.map(|column| column.reference.to_string().into()).collect())
}
