//! Reads the key of each row, for the roles that take a table as their input.

use anyhow::Result;
use protocol::Input;
use record::{Key, Keys, Reader, Spans, key};

use super::flags::Flags;

/// Gives `visit` the keys of all rows, a batch at a time. Without `--key`, the row is its own key.
/// Each key starts with the columns of any group.
pub fn each_batch(
    flags: &Flags,
    input: &mut Input,
    mut visit: impl FnMut(Spans) -> Result<()>,
) -> Result<()> {
    let columns = flags.used_columns();
    let mut reader = Reader::new(input, &flags.reading, &columns)?;
    if flags.key.is_some() {
        reader.forgo_whole_rows();
    }
    let key = Key::bind(&mut reader, &columns)?;

    let mut buffer = Keys::default();
    let mut scratch = Vec::new();
    if flags.key.is_some() || !flags.has_groups() {
        return reader.each_batch(|layout, rows| {
            visit(buffer.of_columns_or_row(&key, layout, rows, &mut scratch)?)
        });
    }
    reader.each_batch(|layout, rows| {
        buffer.clear();
        for row in rows.iter() {
            let group_and_row = buffer.begin();
            key.push(&row, group_and_row)?;
            group_and_row.push(key::SEPARATOR);
            key::push_text(group_and_row, layout.whole(&row, &mut scratch));
            buffer.keep();
        }
        visit(buffer.take())
    })
}
