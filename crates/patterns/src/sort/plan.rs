//! The plan of a sort: it writes whole rows. Its parts follow each other, so they need no merge.

use anyhow::Result;
use record::Columns;

use super::flags::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, Columns::of(&flags.by))?;
    Ok(Plan::new(&input, &input.whole_rows()))
}
