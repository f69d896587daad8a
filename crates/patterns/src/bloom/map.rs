//! The mappers: one counts the keys of its split, and one builds a filter of them.

use anyhow::Result;
use protocol::{Input, Output};
use record::{Key, Layout, Reader};

use super::flags::Flags;
use crate::shared::bloom::{Builder, Shape, capacity};
use crate::shared::hyperloglog::Sketch;

/// Writes a whole filter, at its full size, that holds the keys of this split.
pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let layout = Layout::new(&flags.reading, &[])?;
    let key_types = layout.types_of(&layout.without_stored_types(&flags.key()));
    let shape = Shape::new(flags.size.capacity, flags.size.error_rate, key_types);
    let mut builder = Builder::new(shape)?;
    each_key(flags, input, |key| builder.insert(key))?;
    Ok(builder.finish().write(output)?)
}

/// Writes a sketch of the number of distinct keys in this split.
pub fn count(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut sketch = Sketch::default();
    each_key(flags, input, |key| sketch.insert(key))?;
    capacity::write(&sketch, output)
}

fn each_key(flags: &Flags, input: &mut Input, mut visit: impl FnMut(&[u8])) -> Result<()> {
    let columns = flags.key();
    let mut reader = Reader::new(input, &flags.reading, &columns)?;
    let columns = reader.layout.without_stored_types(&columns);
    if !columns.is_empty() {
        reader.forgo_whole_rows();
    }
    let key = Key::bind_or_all(&mut reader, &columns)?;
    let mut buffer = Vec::new();
    reader.each_row(|layout, row| {
        visit(key.or_fields(layout, row, &mut buffer)?);
        Ok(())
    })
}
