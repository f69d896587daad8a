//! The plan of a sort: it writes whole rows. Its parts follow each other, so they need no merge.

use anyhow::Result;
use record::{Column, Columns};

use super::flags::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, Columns::of(&flags.by))?;
    let mut columns = flags.columns();
    // A row of one field is sorted by that field.
    if columns.is_empty() && input.layout.has_fields() && input.width == Some(1) {
        columns.push(Column::at(0));
    }
    input.warn_of_order(&columns);
    Ok(Plan::new(&input, &input.whole_rows()))
}
