//! Word count. The wire carries `word<TAB>count`.

use std::io::Read;

use anyhow::{Context, Result};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output};
use record::{key, parse_count};

pub use crate::words::Tokens;
use crate::{Role, memory};

pub fn run(role: &Role<Tokens>, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut scratch = Vec::new();
    if let Role::Map(tokens) = role {
        let emit = |word: &[u8], count| output.count(key::from_text(word, &mut scratch), count);
        return Ok(tokens.counter(memory::for_data()?).count(input, emit)?);
    }
    let (mut groups, is_last_step) = (Groups::new(input), matches!(role, Role::Reduce(_)));
    while let Some(mut group) = groups.next_group()? {
        let total = total(&mut group)?;
        let word = if is_last_step { key::to_text(group.key(), &mut scratch) } else { group.key() };
        output.count(word, total)?;
    }
    Ok(())
}

/// Adds up the counts of a key.
pub(crate) fn total(group: &mut Group<impl Read>) -> Result<u64> {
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
