//! Word count. The wire carries `word<TAB>count`.

use anyhow::Result;
use protocol::{Groups, Input, Output};
use record::key;

use crate::shared::counts::total;
use crate::shared::memory;
use crate::shared::role::TextRole;
pub use crate::shared::words::Tokens;

pub fn run(role: &TextRole<Tokens>, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut scratch = Vec::new();
    if let TextRole::Map(tokens) = role {
        let emit = |word: &[u8], count| output.count(key::from_text(word, &mut scratch), count);
        return Ok(tokens.counter(memory::for_data()?).count(input, emit)?);
    }
    let (mut groups, is_last_step) = (Groups::new(input), matches!(role, TextRole::Reduce(_)));
    while let Some(mut group) = groups.next_group()? {
        let total = total(&mut group)?;
        let word = if is_last_step { key::to_text(group.key(), &mut scratch) } else { group.key() };
        output.count(word, total)?;
    }
    Ok(())
}
