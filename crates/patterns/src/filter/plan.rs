//! The plan of a filter: it writes the selected columns, or whole rows.

use anyhow::Result;
use record::Columns;

use super::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let selected = Columns::of(&flags.select);
    let used = [Columns::of(&flags.key), selected].concat();
    let input = source.probe(&flags.reading, &used)?;
    Ok(Plan::new(&input, &input.result(&input.key(selected))))
}
