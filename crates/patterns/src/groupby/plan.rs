//! The plan of a group by: it writes the key and then each aggregate, in the order of the key.

use anyhow::Result;
use record::Columns;

use super::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, &flags.used())?;
    let key = input.key(Columns::of(&flags.key));
    let aggregates = flags.agg.in_result(&input.layout)?;
    Ok(Plan::new(&input, &input.sorted_result(&key, &aggregates)))
}
