//! The combiner and the reducer, which write one line for each group of equal keys.

use anyhow::Result;
use protocol::{Groups, Input, Output};
use record::{Key, Layout};

use super::flags::Flags;

/// Writes each key once, still in its form on the wire, so that this may run any number of times.
pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    while let Some(group) = groups.next_group()? {
        output.line(group.key())?;
    }
    Ok(())
}

/// Writes each key once, turned back into the fields that it was made from.
pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    // A reducer never sees the table. The flags alone tell it the types of the key's columns.
    let layout = Layout::new(&flags.reading, flags.key())?;
    let types = layout.types_of(flags.key());

    let mut scratch = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(group) = groups.next_group()? {
        output.build_line(|row| Key::write_or_row(&types, group.key(), &mut scratch, row))?;
    }
    Ok(())
}
