//! What the fuzz targets of the readers share.

use clap::{Args, Command, FromArgMatches};
use protocol::LineReader;
use record::probe::{Listed, probe};
use record::{Column, Columns, Key, Reader, Reading, Selection};

/// A buffer that is shorter than most lines has to be refilled and to grow.
const SMALL_BUFFER: usize = 7;
const LARGE_BUFFER: usize = 1 << 16;

/// Probes a table and reads these `columns` of it. The rows must not depend on the reader's buffer.
///
/// An error is a right answer to a bad table. Only a panic is a fault.
pub fn read_in_any_blocks(flags: &[&str], columns: &str, text: &[u8]) {
    let command = Reading::augment_args(Command::new("").no_binary_name(true));
    let reading = Reading::from_arg_matches(&command.get_matches_from(flags)).unwrap();
    let Columns(columns) = columns.parse().unwrap();

    if let Ok(probed) = probe(&[Listed::read("input", text).unwrap()], &reading, &columns) {
        probed.warn_of_order(&[Column::at(0)]);
        probed.warn_of_escapes(true);
    }
    // Only a file's first block shows what kind of file it is, so the large buffer may refuse more.
    let Ok(wanted) = rows(&reading, &columns, text, LARGE_BUFFER) else { return };
    match rows(&reading, &columns, text, SMALL_BUFFER) {
        Ok(found) => assert_eq!(found, wanted),
        // A buffer that grows can take a last line with no ending into the first block. The large
        // one must give the same refusal once that line has an ending, and so is in its block too.
        Err(refusal) => {
            let ended = [text, b"\n"].concat();
            let wanted = rows(&reading, &columns, &ended, LARGE_BUFFER).unwrap_err();
            assert_eq!(format!("{refusal:#}"), format!("{wanted:#}"));
        }
    }
}

/// Each row's columns as they stand in a result, and then the whole row.
fn rows(
    reading: &Reading,
    columns: &[Column],
    text: &[u8],
    capacity: usize,
) -> anyhow::Result<Vec<Vec<u8>>> {
    let mut lines = LineReader::with_capacity(capacity, text);
    let mut reader = Reader::new(&mut lines, reading, columns)?;
    let mut selection = Selection::of_key(Key::bind(&mut reader, columns)?);
    let mut rows = Vec::new();
    let mut scratch = Vec::new();
    reader.each_row(|layout, row| {
        rows.push(selection.write(row, &mut scratch)?.to_vec());
        rows.push(layout.whole(row, &mut scratch).to_vec());
        Ok(())
    })?;
    Ok(rows)
}
