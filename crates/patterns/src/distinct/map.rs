//! The mapper, which drops the repeats within its split.
//!
//! It remembers keys only as far as its memory goes. A full table is written out and emptied, so
//! a key may be written more than once. The reducer drops those repeats too.

use anyhow::{Result, ensure};
use protocol::{Input, Output};
use record::{Key, Keys, Reader, key};

use super::flags::Flags;
use crate::shared::combining::{KeySet, MAX_TABLE_BYTES};
use crate::shared::memory;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    if flags.reads_words() {
        map_words(flags, input, output)
    } else {
        map_rows(flags, input, output)
    }
}

/// Writes the distinct keys of a table.
fn map_rows(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    ensure!(!flags.words.lowercase, "--lowercase needs --tokens");
    let mut reader = Reader::new(input, &flags.reading, flags.key())?;
    if !flags.key().is_empty() {
        reader.forgo_whole_rows();
    }
    let key = Key::bind(&mut reader, flags.key())?;
    let mut seen = KeySet::new(memory::for_data()?.min(MAX_TABLE_BYTES));

    // Every batch reuses these buffers, so that nothing is allocated per row.
    let mut key_buffer = Keys::default();
    let mut scratch = Vec::new();
    reader.each_batch(|layout, rows| {
        // All keys are read before any is added. If a row is bad, the reader offers the rows of
        // this batch again one by one, and none of them may have had an effect by then.
        let keys = key_buffer.of_columns_or_row(&key, layout, rows, &mut scratch)?;
        seen.add_all(keys, |key| output.line(key))?;
        Ok(())
    })?;
    seen.finish(|key| output.line(key))?;
    Ok(())
}

/// Writes the distinct words of a text. It counts them as word count does, and drops the counts.
fn map_words(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let has_formulas = flags.reading.formulas.is_some();
    ensure!(!has_formulas, "--where needs rows, as does --derive, but --tokens reads plain text");
    let mut counter = flags.words.counter(memory::for_data()?);
    let mut scratch = Vec::new();
    counter.count(input, |word, _count| output.line(key::from_text(word, &mut scratch)))?;
    Ok(())
}
