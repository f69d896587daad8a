//! The plan of a sample: it writes whole rows, in the order of their groups.

use anyhow::Result;

use super::flags::{Flags, MAX_COUNTERS};
use crate::shared::plan::{Plan, Source};

/// Each counter stands for so much of the input. With more counters a mapper drops more rows, but
/// the survey has more to add up.
const BYTES_PER_COUNTER: u64 = 256;

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, flags.per())?;
    let mut plan = Plan::of_rows_per_group(&input, flags.per(), flags.n);
    plan.set("counters", (input.bytes / BYTES_PER_COUNTER).clamp(1, MAX_COUNTERS.into()));
    Ok(plan)
}
