//! Writes the lines of a split to a mapper.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};
use job::Codec;
use protocol::LineReader;

use super::bounds::line_bounds;
use super::splits::{Slice, Split};
use crate::plan::Plan;

pub fn feed(plan: &Plan, split: &Split, stdin: &mut PipeWriter) -> Result<()> {
    split.slices.iter().try_for_each(|slice| {
        feed_slice(plan, slice, stdin)
            .with_context(|| format!("cannot read {}", slice.file.path.display()))
    })
}

fn feed_slice(plan: &Plan, slice: &Slice, stdin: &mut PipeWriter) -> io::Result<()> {
    let path = &slice.file.path;
    if Codec::of(path).is_some() {
        let mut lines = LineReader::new(Codec::open(path)?);
        lines.drop_bom();
        return if plan.hints.raw_input {
            copy_raw(lines, stdin)
        } else {
            copy_lines(lines, stdin)
        };
    }
    let mut file = File::open(path)?;
    let range = line_bounds(&file, slice)?;
    file.seek(SeekFrom::Start(range.start))?;
    let mut bytes = (&file).take(range.end - range.start);
    if plan.hints.raw_input {
        splice(&mut bytes, stdin)?;
    } else {
        copy_lines(LineReader::new(&mut bytes), stdin)?;
    }
    if bytes.limit() > 0 {
        return Err(io::Error::other("it has shrunk since the job began"));
    }
    if plan.hints.raw_input && lacks_line_feed(&file, range)? {
        stdin.write_all(b"\n")?;
    }
    Ok(())
}

fn copy_lines(mut lines: LineReader<impl Read>, stdin: &mut PipeWriter) -> io::Result<()> {
    while let Some(block) = lines.next_block()? {
        stdin.write_all(block)?;
    }
    Ok(())
}

/// Unlike [`copy_lines`], this never holds a long line.
fn copy_raw(mut source: LineReader<impl Read>, stdin: &mut PipeWriter) -> io::Result<()> {
    let mut is_ended = true;
    let past_any_bom = |bytes: &[u8]| (bytes.len() > protocol::BOM.len()).then_some(bytes.len());
    while let Some(chunk) = source.next_chunk(past_any_bom)? {
        stdin.write_all(chunk)?;
        is_ended = chunk.ends_with(b"\n");
    }
    stdin.write_all(if is_ended { b"" } else { b"\n" })
}

/// Hands the pipe the file's cached pages instead of a copy, where the system can.
fn splice(bytes: &mut io::Take<&File>, stdin: &mut PipeWriter) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    while let left @ 1.. = bytes.limit() {
        use rustix::pipe::{SpliceFlags, splice};
        match splice(
            bytes.get_ref(),
            None,
            &*stdin,
            None,
            left.min(1 << 30) as usize,
            SpliceFlags::empty(),
        ) {
            Ok(moved @ 1..) => bytes.set_limit(left - moved as u64),
            // The plain copy meets any real error again.
            _ => break,
        }
    }
    io::copy(bytes, stdin).map(drop)
}

fn lacks_line_feed(file: &File, range: Range<u64>) -> io::Result<bool> {
    let mut last = *b"\n";
    if !range.is_empty() {
        file.read_exact_at(&mut last, range.end - 1)?;
    }
    Ok(last != *b"\n")
}
