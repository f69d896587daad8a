//! Reads the key of each row, for the roles that take a table as their input.

use anyhow::Result;
use protocol::Input;
use record::{Columns, Key, Keys, Reader, Spans};

use super::flags::Flags;
use crate::shared::combining::Table;

/// Gives `visit` the keys of all rows, a batch at a time. Without `--key`, the row is its own key.
pub fn each_batch(
    flags: &Flags,
    input: &mut Input,
    mut visit: impl FnMut(Spans) -> Result<()>,
) -> Result<()> {
    let columns = Columns::of(&flags.key);
    let mut reader = Reader::new(input, &flags.reading, columns)?;
    if !columns.is_empty() {
        reader.forgo_whole_rows();
    }
    let key = Key::bind(&mut reader, columns)?;
    let mut buffer = Keys::default();
    let mut scratch = Vec::new();
    reader.each_batch(|layout, rows| {
        visit(buffer.of_columns_or_row(&key, layout, rows, &mut scratch)?)
    })
}

/// Counts all keys in `table`. When that is full, `on_full` must empty it or fail.
pub fn count_all(
    flags: &Flags,
    input: &mut Input,
    table: &mut Table<u64>,
    mut on_full: impl FnMut(&mut Table<u64>) -> Result<()>,
) -> Result<()> {
    each_batch(flags, input, |keys| {
        while !table.make_room(keys.spans.len()) {
            on_full(table)?;
        }
        table.look_up(keys, |_, count| *count += 1);
        Ok(())
    })
}
