//! Lines of `key<TAB>count`, which several patterns shuffle.

use std::io::Read;

use anyhow::{Error, Result, anyhow};
use protocol::Group;
use protocol::text::excerpt;
use record::parse_count;

/// Adds up the counts of one key. It fails at a value that is no count, and on overflow.
#[inline]
pub fn total(group: &mut Group<impl Read>) -> Result<u64> {
    let mut total = 0u64;
    while let Some(value) = group.next_value()? {
        let sum = parse_count(value).and_then(|count| total.checked_add(count));
        total = sum.ok_or_else(|| cannot_add(group))?;
    }
    Ok(total)
}

#[cold]
fn cannot_add(group: &Group<impl Read>) -> Error {
    anyhow!(
        "line {}: cannot add {} to the count of {}; \
         lines must be `key<TAB>count`, as the mapper writes them",
        group.line_number(),
        excerpt(group.value()),
        excerpt(group.key()),
    )
}
