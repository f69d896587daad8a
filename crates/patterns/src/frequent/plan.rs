//! The plan of the most frequent keys: it writes the key, or the whole row, and then a count.

use anyhow::Result;
use record::probe::ResultColumn;
use record::{Columns, Kind};

use super::flags::Flags;
use crate::shared::plan::{Plan, Source, Uses};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let key = Columns::of(&flags.key);
    let input = source.probe(&flags.reading, key)?;
    input.warn_of_groups(key);
    let count = ResultColumn::computed("count", Kind::Number);
    let result = if key.is_empty() {
        input.whole_rows_and(count)
    } else {
        input.result(&[input.key(key), vec![count]].concat())
    };
    Ok(Plan::new(&input, &result).using(Uses::key_of(&input, key)).with_most_rows(flags.k))
}
