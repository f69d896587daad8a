//! The plan of a group by: it writes the key and then each aggregate, in the order of the key.

use anyhow::Result;

use super::flags::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, &flags.used_columns())?;
    input.warn_of_groups(flags.key());
    let key = input.key(flags.key());
    let aggregates = flags.aggregates.in_result(&input.layout)?;
    Ok(Plan::new(&input, &input.sorted_result(&key, &aggregates)))
}
