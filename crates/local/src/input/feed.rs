//! The records of a split, as a mapper's input.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result, ensure};
use host::codec;
use protocol::compression::Compression;
use protocol::text::excerpt;
use protocol::{BOM, LineReader, frames};

use super::Format;
use super::ahead::Ahead;
use super::bounds::record_bounds;
use super::bzip2::Blocks;
use super::records::Ending;
use super::sample;
use super::splits::{Slice, Split};
use crate::culprit::{Units, Visit};
use crate::plan::Plan;
use crate::process::Stdin;
use crate::stage::{Input, feed_pairs};
use crate::streaming::{Join, Pair, PairExt};

#[derive(Clone, Copy)]
pub struct SplitInput<'a> {
    pub plan: &'a Plan<'a>,
    pub split: &'a Split,
}

impl Input for SplitInput<'_> {
    fn each(self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let mut scratch = Vec::new();
        self.each_slice(|slice| {
            self.each_record(slice, |offset, record| {
                let pair = match &self.plan.format {
                    Format::KeyValue(cut) => cut.pair(record, &mut scratch),
                    _ => Pair::join(
                        itoa::Buffer::new().format(offset).as_bytes(),
                        record,
                        &mut scratch,
                    ),
                };
                visit(pair.key(), pair)
            })
        })
    }

    fn is_unseen(&self) -> bool {
        self.plan.hints.raw_input
    }

    /// By default a mapper gets the file's own lines, so they need not be taken apart.
    fn feed(self, join: &Join, stdin: &mut Stdin) -> Result<u64> {
        if self.plan.hints.framed_input && !std::mem::replace(&mut stdin.is_framed, true) {
            let feed = |(index, slice): (usize, &Slice)| {
                // Any other slice goes on where the one before it ended.
                if index == 0 || slice.range.start == 0 {
                    let uri = format!("file:{}", slice.file.path.display());
                    frames::begin_file(&mut stdin.pipe, &uri)?;
                }
                SplitInput { split: &Split { slices: vec![slice.clone()] }, ..self }
                    .feed(join, stdin)
            };
            return self.split.slices.iter().enumerate().map(feed).sum();
        }
        let ending = self.ending();
        let is_plain = *join == Join::ValueOnly
            && !matches!(self.plan.format, Format::KeyValue(_))
            && matches!(ending, Ending::Line | Ending::Delimiter(b"\n"))
            && !self.split.slices.iter().any(is_part_of_bzip2);
        if !is_plain {
            return feed_pairs(self, join, stdin);
        }
        self.each_slice(|slice| {
            match (Compression::in_hadoop(&slice.file.path), self.plan.hints.raw_input) {
                (Some(_), is_raw) => copy(self.unpack(slice)?, true, ending, is_raw, stdin),
                (None, false) => within_bounds(slice, ending, |bytes, start| {
                    copy(bytes, start == 0, ending, false, stdin)
                }),
                (None, true) => within_bounds(slice, ending, |bytes, start| {
                    Ok(splice(bytes, start, stdin).map(|()| 0)?)
                }),
            }
        })
    }
}

impl SplitInput<'_> {
    fn ending(&self) -> Ending<'_> {
        self.plan.delimiter.as_deref().map_or(Ending::Line, Ending::Delimiter)
    }

    /// Gives `visit` each record after its offset, and returns their number.
    fn each_record(
        &self,
        slice: &Slice,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<u64> {
        let (ending, owned) = (self.ending(), Cell::new(u64::MAX));
        let mut read = |source: &mut dyn Read, start: u64, starts_midway: bool| {
            let mut count = 0;
            ending.each_record(&mut LineReader::new(source), |offset, record| {
                if offset > 0 && offset - ending.lead() >= owned.get() {
                    return Ok(false);
                }
                match (start + offset, record.strip_prefix(BOM)) {
                    _ if offset == 0 && starts_midway => return Ok(true),
                    // A file of nothing but the mark is empty.
                    (0, Some([])) if slice.file.len == BOM.len() as u64 => return Ok(true),
                    (0, Some(rest)) => visit(0, rest)?,
                    (offset, _) => visit(offset, record)?,
                }
                count += 1;
                Ok(true)
            })?;
            Ok(count)
        };
        let Slice { file, range } = slice;
        match Compression::in_hadoop(&file.path) {
            None => within_bounds(slice, ending, |bytes, start| read(bytes, start, false)),
            Some(_) if is_part_of_bzip2(slice) && self.plan.trial.is_some() => {
                let (text, _) = sample::head(&file.path)?;
                let [start, end] = [range.start, range.end]
                    .map(|at| (u128::from(at) * text.len() as u128 / u128::from(file.len)) as u64);
                owned.set(end - start);
                if start == end {
                    Ok(0)
                } else {
                    read(&mut &text[start as usize..], start, start > 0)
                }
            }
            Some(_) if is_part_of_bzip2(slice) => {
                let blocks = Blocks::open(File::open(&file.path)?, range.clone(), &owned)?;
                blocks.map_or(Ok(0), |mut blocks| read(&mut blocks, range.start, range.start > 0))
            }
            Some(_) => read(&mut self.unpack(slice)?, 0, false),
        }
    }

    /// The text of a compressed file.
    fn unpack(&self, slice: &Slice) -> io::Result<Box<dyn Read + Send>> {
        match self.plan.trial {
            Some(_) => Ok(Box::new(io::Cursor::new(sample::head(&slice.file.path)?.0))),
            None => Ok(Box::new(Ahead::new(codec::open(&slice.file.path)?)?)),
        }
    }

    fn each_slice(&self, mut read: impl FnMut(&Slice) -> Result<u64>) -> Result<u64> {
        let read = |slice: &Slice| {
            read(slice).with_context(|| format!("cannot read {}", slice.file.path.display()))
        };
        self.split.slices.iter().map(read).sum()
    }
}

impl Units for SplitInput<'_> {
    const NOUN: &'static str = "line";

    fn each(&self, visit: Visit) -> Result<()> {
        let mut numbers = 0..;
        Input::each(*self, |_, pair| visit(numbers.next().unwrap_or_default(), pair)).map(drop)
    }

    fn describe(&self, mut unit: u64, pair: Pair) -> Result<String> {
        let count = |slice: &Slice| self.each_record(slice, |_, _| Ok(()));
        for slice in &self.split.slices {
            let Some(rest) = unit.checked_sub(count(slice)?) else {
                let before = Slice { range: 0..slice.range.start, ..slice.clone() };
                let line = unit + 1 + if before.range.is_empty() { 0 } else { count(&before)? };
                let text = if let Format::KeyValue(_) = self.plan.format {
                    pair.bytes
                } else {
                    pair.value().unwrap_or_default()
                };
                return Ok(format!(
                    "{}, line {line}: {}",
                    slice.file.path.display(),
                    excerpt(text)
                ));
            };
            unit = rest;
        }
        anyhow::bail!("the input has changed")
    }
}

fn is_part_of_bzip2(slice: &Slice) -> bool {
    Compression::in_hadoop(&slice.file.path) == Some(Compression::Bzip2)
        && slice.range != (0..slice.file.len)
}

/// Gives `read` the bytes of a slice's records, and their offset. It must take them all.
fn within_bounds(
    slice: &Slice,
    ending: Ending,
    read: impl FnOnce(&mut io::Take<&File>, u64) -> Result<u64>,
) -> Result<u64> {
    let mut file = File::open(&slice.file.path)?;
    host::ensure_whole(&slice.file)?;
    let range = record_bounds(&file, slice, ending)?;
    file.seek(SeekFrom::Start(range.start))?;
    let mut bytes = (&file).take(range.end - range.start);
    let count = read(&mut bytes, range.start)?;
    ensure!(bytes.limit() == 0, "it {}", host::SHRUNK);
    Ok(count)
}

/// Copies lines in blocks. Raw input may be cut anywhere, so that a long line is never held.
fn copy(
    source: impl Read,
    is_start: bool,
    ending: Ending,
    is_raw: bool,
    stdin: &mut Stdin,
) -> Result<u64> {
    let (mut reader, mut count, mut is_ended) = (LineReader::new(source), 0, true);
    if is_start {
        reader.drop_bom();
    }
    let past_any_bom = |bytes: &[u8]| (bytes.len() > BOM.len()).then_some(bytes.len());
    let is_rewritten = ending == Ending::Line && !is_raw;
    while let Some(block) =
        if is_rewritten { reader.next_block()? } else { reader.next_chunk(past_any_bom)? }
    {
        stdin.write_all(block)?;
        count += protocol::count_lines(block);
        is_ended = block.ends_with(b"\n");
    }
    stdin.write_all(if is_ended { b"" } else { b"\n" })?;
    Ok(count + u64::from(!is_ended))
}

/// Hands the pipe the file's cached pages instead of a copy, where the system can.
fn splice(bytes: &mut io::Take<&File>, start: u64, stdin: &mut Stdin) -> io::Result<()> {
    let (file, end, mut head) = (*bytes.get_ref(), start + bytes.limit(), [0; BOM.len()]);
    if start == 0
        && end >= BOM.len() as u64
        && file.read_exact_at(&mut head, 0).is_ok()
        && head == BOM
    {
        bytes.read_exact(&mut head)?;
    }
    let mut last = *b"\n";
    if bytes.limit() > 0 {
        // A file that has shrunk is reported by the caller.
        file.read_at(&mut last, end - 1)?;
    }
    stdin.announce(bytes.limit())?;
    #[cfg(target_os = "linux")]
    while let left @ 1.. = bytes.limit() {
        use rustix::pipe::{SpliceFlags, splice};
        match splice(
            file,
            None,
            &stdin.pipe,
            None,
            left.min(1 << 30) as usize,
            SpliceFlags::empty(),
        ) {
            Ok(moved @ 1..) => stdin.note(moved).map(|()| bytes.set_limit(left - moved as u64))?,
            // The plain copy meets any real error again.
            _ => break,
        }
    }
    io::copy(bytes, &mut stdin.pipe)?;
    stdin.write_all(if last == *b"\n" { b"" } else { b"\n" })
}
