//! Lines of `key<TAB>count`, which several patterns shuffle.

use std::io::Read;

use anyhow::{Context, Result};
use protocol::Group;
use protocol::text::excerpt;
use record::parse_count;

/// Adds up the counts of a key.
pub fn total(group: &mut Group<impl Read>) -> Result<u64> {
    let mut total = 0u64;
    while let Some(value) = group.next_value()? {
        total =
            parse_count(value).and_then(|count| total.checked_add(count)).with_context(|| {
                format!(
                    "line {}: cannot add {} to the count of {}; \
                 lines must be `key<TAB>count`, as the mapper writes them",
                    group.line_number(),
                    excerpt(group.value()),
                    excerpt(group.key()),
                )
            })?;
    }
    Ok(total)
}
