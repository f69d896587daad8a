//! The plan of a distinct: it writes its key, or whole rows, in order.

use anyhow::Result;
use record::probe::probe;

use super::flags::Flags;
use crate::shared::plan::{Plan, Source, Uses};
use crate::shared::words::Tokens;

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let mut own_flags = Vec::new();
    let input = if flags.reads_words() {
        own_flags = Tokens::flags_for(&source.listing()?);
        // Documents are no table, so the probe is shown none of them.
        probe(&[], &flags.reading, flags.key())?
    } else {
        source.probe(&flags.reading, flags.key())?
    };
    input.warn_of_groups(flags.key());
    let key = input.key(flags.key());
    let result = input.sorted_result(&key, &[]);
    Ok(Plan::with_flags(&input, &own_flags, &result).using(Uses::key_of(&input, flags.key())))
}
