//! The mapper, which writes a posting for each distinct word of each of its files.

use anyhow::{Context, Result};
use protocol::{Input, Output, task};
use record::key;

use super::flags::Flags;
use super::posting::push_wire_count;
use crate::shared::memory;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut counter = flags.words.counter(memory::for_data()?);
    let mut value = Vec::new();
    let mut scratch = Vec::new();

    // One task may be given many small files, and the words of each are counted apart.
    input.part_files();
    loop {
        // Every value of one file starts with its name, so that part is written only once.
        value.clear();
        key::push_text(&mut value, &name_of_current_file(flags)?);
        let name_len = value.len();
        counter.count(input, |word, count| {
            if flags.counts {
                value.truncate(name_len);
                push_wire_count(&mut value, count);
            }
            output.pair(key::from_text(word, &mut scratch), &value)
        })?;
        if !input.next_file() {
            return Ok(());
        }
    }
}

/// What the index calls the file that is being read.
fn name_of_current_file(flags: &Flags) -> Result<Vec<u8>> {
    if let Some(name) = &flags.name {
        return Ok(name.as_encoded_bytes().to_vec());
    }
    let uri = task::input_file().context("in a pipe, say what to call the input with --name")?;
    record::name_of_file(flags.names.as_deref(), &uri)
}
