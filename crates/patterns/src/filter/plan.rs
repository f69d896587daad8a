//! The plan of a filter: it writes the selected columns, or whole rows.

use anyhow::Result;

use super::flags::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let used = [flags.key(), flags.selected()].concat();
    let input = source.probe(&flags.reading, &used)?;
    let result = input.result(&input.key(flags.selected()));
    Ok(Plan::new(&input, &result))
}
