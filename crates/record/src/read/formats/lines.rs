//! What the formats with one row to a line have in common.

use std::ops::Range;

use crate::read::batch::Batch;
use crate::read::edges::Place;
use crate::read::rows::Row;

/// The field of a key that a line lacks. No value of a key can start at a block's first byte.
pub const ABSENT: Range<usize> = 0..0;

/// Whether a row of a keyed format has a value, be it null, in the field at this place.
pub fn has_value(row: &Row, place: Place) -> bool {
    let (_, [start, _]) = row.piece(place);
    start as usize != ABSENT.start
}

/// Makes a row of each line that is not blank.
///
/// `add_fields` gets the line's range in the block, and adds the fields of the open row. If it
/// returns a problem, the line is noted as malformed.
#[inline]
pub fn each_line(
    block: &[u8],
    batch: &mut Batch,
    mut add_fields: impl FnMut(Range<usize>, &mut Batch) -> Result<(), String>,
) {
    batch.begin_pairs();
    for line in line_ranges(block) {
        batch.lines += 1;
        if block[line.clone()].trim_ascii_start().is_empty() {
            continue;
        }
        batch.begin_row(line.clone());
        match add_fields(line, batch) {
            Ok(()) => batch.end_row(),
            Err(problem) => batch.reject_row(problem),
        }
    }
}

/// Where each line lies, without the LF that must end it.
#[inline]
pub fn line_ranges(block: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', block).map(move |end| {
        let line = start..end;
        start = end + 1;
        line
    })
}
