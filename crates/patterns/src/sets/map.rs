//! The mapper, which drops the repeats within its split and tags each key with its side.
//!
//! It remembers keys only as far as its memory goes, so a key may be written more than once.

use std::io::{self, Read, Write};

use anyhow::Result;
use protocol::{Input, LineReader, Output};
use record::{Column, Files, Key, Keys, Reader, Reading};

use super::flags::{Flags, MapFlags};
use super::row_key::Rewriter;
use super::wire;
use crate::shared::combining::{KeySet, MAX_TABLE_BYTES};
use crate::shared::memory;
use crate::shared::sides::{PerSide, Side, SideMapper};

/// Lines are emitted in blocks of about this size. If a file is on both sides, two threads share
/// the output, and each block costs a lock.
const BLOCK_BYTES: usize = 64 << 10;

pub fn map(flags: &MapFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    // One task may read files of both sides, and keeps the keys of each until it ends.
    let memory_per_side = (memory::for_data()? / 2).min(MAX_TABLE_BYTES);
    let mut taggers = PerSide::try_new(|side| Tagger::new(&flags.sets, side, memory_per_side))?;
    flags.which_side.map_files(&mut taggers, input, |lines| output.write_all(lines))?;
    taggers.left.finish(output)?;
    taggers.right.finish(output)?;
    Ok(())
}

/// The mapper of one side.
struct Tagger<'a> {
    reading: &'a Reading,
    /// The columns of the key. There are none if it is the whole row.
    columns: Vec<Column>,
    /// There is one if whole rows are compared, and this side's lines cannot be taken as they are.
    rewriter: Option<Rewriter>,
    /// It lasts from file to file, so that repeats among many small files are dropped too.
    seen: KeySet,
    block: Block,
}

impl<'a> Tagger<'a> {
    fn new(flags: &'a Flags, side: Side, memory: usize) -> Result<Self> {
        let columns = flags.key(side)?;
        let rewriter =
            if columns.is_empty() { Rewriter::for_side(side, &flags.readings)? } else { None };
        Ok(Tagger {
            reading: &flags.readings[side],
            columns,
            rewriter,
            seen: KeySet::new(memory),
            block: Block { side, lines: Vec::new() },
        })
    }

    /// Writes the keys that have not left yet.
    fn finish(mut self, output: &mut impl io::Write) -> io::Result<()> {
        self.seen.finish(|key| self.block.push(key, |lines| output.write_all(lines)))?;
        output.write_all(&self.block.lines)
    }
}

impl SideMapper for Tagger<'_> {
    fn map_file(
        &mut self,
        file: &mut LineReader<impl Read>,
        mut emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()> {
        let mut reader = Reader::of_files(Files::One, file, self.reading, &self.columns)?;
        if !self.columns.is_empty() {
            reader.forgo_whole_rows();
        }
        let key = Key::bind(&mut reader, &self.columns)?;
        if self.rewriter.is_some() {
            reader.want_all_fields();
        }

        // Every batch reuses these buffers, so that nothing is allocated per row.
        let mut key_buffer = Keys::default();
        let mut scratch = Vec::new();
        reader.each_batch(|layout, rows| {
            // All keys are read before any is added, since a batch with a bad row comes again.
            let keys = match &mut self.rewriter {
                Some(rewriter) => rewriter.keys(layout, rows, &mut key_buffer),
                None => key_buffer.of_columns_or_row(&key, layout, rows, &mut scratch)?,
            };
            self.seen.add_all(keys, |key| self.block.push(key, &mut emit))?;
            Ok(())
        })
    }
}

/// The lines of one side that are yet to be emitted.
struct Block {
    side: Side,
    lines: Vec<u8>,
}

impl Block {
    /// Adds the line of a key, and emits the block if that fills it.
    #[inline]
    fn push(&mut self, key: &[u8], emit: impl FnOnce(&[u8]) -> io::Result<()>) -> io::Result<()> {
        wire::push_line(&mut self.lines, key, self.side);
        if self.lines.len() >= BLOCK_BYTES {
            emit(&self.lines)?;
            self.lines.clear();
        }
        Ok(())
    }
}
