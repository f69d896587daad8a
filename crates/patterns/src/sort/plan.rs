//! The plan of a sort: it writes whole rows. Its parts follow each other, so they need no merge.

use anyhow::Result;
use record::{Column, Columns};

use super::flags::Flags;
use crate::shared::memory;
use crate::shared::plan::{Plan, Source};
use crate::shared::sample_sort::sizing::Sizing;

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, Columns::of(&flags.by))?;
    let mut columns = flags.columns();
    // A row of one field is sorted by that field.
    if columns.is_empty() && input.layout.has_fields() && input.width == Some(1) {
        columns.push(Column::at(0));
    }
    input.warn_of_order(&columns);
    let sizing = Sizing::of_input(&input, memory::for_data()?);
    Ok(Plan::with_flags(&input, &sizing.flags(), &input.whole_rows()))
}
