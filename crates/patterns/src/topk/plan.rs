//! The plan of a top k: it ranks by one column, and writes whole rows.

use anyhow::Result;

use super::flags::Flags;
use crate::shared::plan::{Plan, Source, ensure_one_column};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    ensure_one_column("--by", &flags.by)?;
    let input = source.probe(&flags.reading, &flags.used_columns())?;
    Ok(Plan::of_rows_per_group(&input, flags.per(), flags.k))
}
