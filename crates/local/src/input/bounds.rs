//! Moves the ends of a slice to the starts of lines.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use protocol::BOM;

use super::splits::Slice;

/// The bytes of the lines that a slice of an uncompressed file stands for, less a byte order mark.
pub fn line_bounds(file: &File, slice: &Slice) -> io::Result<Range<u64>> {
    let (Range { start, end }, len) = (slice.range.clone(), slice.file.len);
    let first = match start {
        0 => bom_len(file, len)?,
        _ => match next_line_start(file, start..end, len)? {
            Some(first) => first,
            // Within one long line, there is no need to find its end.
            None => return Ok(end..end),
        },
    };
    Ok(first..next_line_start(file, end..len, len)?.unwrap_or(len))
}

fn bom_len(file: &File, len: u64) -> io::Result<u64> {
    let mut head = [0; BOM.len()];
    file.read_exact_at(&mut head[..len.min(BOM.len() as u64) as usize], 0)?;
    Ok(if head == BOM { BOM.len() as u64 } else { 0 })
}

/// The position after the first line ending whose last byte is in `range`.
fn next_line_start(file: &File, range: Range<u64>, len: u64) -> io::Result<Option<u64>> {
    const STEP: usize = 8 << 10;
    // One more byte than the step, to see what follows a CR.
    let mut buffer = [0; STEP + 1];
    for position in range.clone().step_by(STEP) {
        let block = &mut buffer[..(len - position).min(STEP as u64 + 1) as usize];
        file.read_exact_at(block, position)?;
        if let Some(at) = memchr::memchr2(b'\n', b'\r', &block[..block.len().min(STEP)]) {
            let ending = if block[at..].starts_with(b"\r\n") { 2 } else { 1 };
            return Ok(Some(position + at as u64 + ending).filter(|&start| start <= range.end));
        }
    }
    Ok(None)
}
