//! The plan of a distinct: it writes its key, or whole rows, in order.

use anyhow::Result;
use record::Columns;
use record::probe::probe;

use super::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let key = Columns::of(&flags.key);
    let input = if flags.words.tokens.is_some() {
        // Documents are no table, so the probe is shown none of them.
        probe(&[], &flags.reading, key)?
    } else {
        source.probe(&flags.reading, key)?
    };
    Ok(Plan::new(&input, &input.sorted_result(&input.key(key), &[])))
}
