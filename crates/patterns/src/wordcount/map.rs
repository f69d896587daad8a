//! The mapper, which writes each word of its split with a count.

use anyhow::Result;
use protocol::{Input, Output};
use record::key;

use crate::shared::memory;
use crate::shared::words::Tokens;

/// A word is written again each time the table fills up, with its count since the last time.
pub fn map(tokens: &Tokens, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut counter = tokens.counter(memory::for_data()?);
    let mut scratch = Vec::new();
    counter.count(input, |word, count| output.count(key::from_text(word, &mut scratch), count))?;
    Ok(())
}
