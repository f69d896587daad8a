//! The mapper, which drops the repeats within its split and tags each key with its side.
//!
//! It remembers keys only as far as its memory goes, so a key may be written more than once.

use std::io::{self, Read};

use anyhow::Result;
use protocol::{Input, LineReader, Output};
use record::{Column, Files, Key, Keys, Reader, Reading};

use super::flags::{Flags, MapFlags};
use super::row_key::Rewriter;
use super::wire;
use crate::shared::combining::{KeySet, MAX_TABLE_BYTES};
use crate::shared::memory;
use crate::shared::sides::{PerSide, Side, SideMapper};

pub fn map(flags: &MapFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    // One task may read files of both sides, and keeps the keys of each until it ends.
    let memory_per_side = (memory::for_data()? / 2).min(MAX_TABLE_BYTES);
    let taggers = PerSide::try_new(|side| Tagger::new(&flags.sets, side, memory_per_side))?;
    let mut mapper = Mapper { taggers, output };
    flags.which_side.map_files(&mut mapper, input)?;
    mapper.taggers.left.finish(mapper.output)?;
    Ok(mapper.taggers.right.finish(mapper.output)?)
}

struct Mapper<'a> {
    taggers: PerSide<Tagger<'a>>,
    output: &'a mut Output,
}

impl SideMapper for Mapper<'_> {
    fn map_file(&mut self, side: Side, file: &mut LineReader<impl Read>) -> Result<()> {
        self.taggers[side].map_file(file, self.output)
    }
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
    side: Side,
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
            side,
        })
    }

    /// Writes the keys that have not left yet.
    fn finish(self, output: &mut Output) -> io::Result<()> {
        self.seen.finish(|key| wire::write_line(key, self.side, output))
    }

    fn map_file(&mut self, file: &mut LineReader<impl Read>, output: &mut Output) -> Result<()> {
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
            self.seen.add_all(keys, |key| wire::write_line(key, self.side, output))?;
            Ok(())
        })
    }
}
