//! A k-way merge of parts that are each sorted, with the shuffle's loser tree.
//!
//! Each part is read a block of lines at a time, and the keys of a whole block are worked out at
//! once. Lines with equal keys leave in the order of their parts.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use anyhow::Result;
use decompress::Unpacked;
use protocol::{LineReader, split_key};
use record::{Columns, Description, Key, Keys, Reader, Reading};
use shuffle::{Cursor, Tournament};

use crate::shared::memory;
use crate::shared::parts::{cannot_read, is_plain_file};

const MIN_BLOCK_BYTES: usize = 256;
const MAX_BLOCK_BYTES: usize = 64 << 10;
/// With its copy, its keys and their positions, a block takes up to this many times its own size.
const MEMORY_PER_BLOCK_BYTE: usize = 8;

/// The lines of all parts, in order.
pub struct Merged {
    parts: Tournament<Part>,
}

impl Merged {
    /// If `description` has no order, the parts are taken to be sorted by their first field.
    pub fn new(paths: Vec<PathBuf>, description: &Description) -> Result<Merged> {
        let share = memory::for_data()? / paths.len().max(1);
        let block_bytes = (share / MEMORY_PER_BLOCK_BYTE).clamp(MIN_BLOCK_BYTES, MAX_BLOCK_BYTES);
        let mut parts = Vec::new();
        for path in paths {
            parts.push(Part {
                lines: LineReader::with_capacity(block_bytes, PartFile::open(path)?),
                description: description.clone(),
                block: Block::default(),
                line_number: 0,
            });
        }
        Ok(Merged { parts: Tournament::new(parts) })
    }

    /// The line has its line break.
    #[inline]
    pub fn next_line(&mut self) -> io::Result<Option<&[u8]>> {
        Ok(self.parts.next_item()?.map(Part::line))
    }
}

/// One input of the merge.
struct Part {
    lines: LineReader<PartFile>,
    description: Description,
    block: Block,
    /// The number of the current line within `block`, from 1.
    line_number: usize,
}

impl Part {
    /// The current line, with its line break.
    #[inline]
    fn line(&self) -> &[u8] {
        let start = self.block.ends[self.line_number - 1].line;
        let end = self.block.ends[self.line_number].line;
        &self.block.text[start as usize..end as usize]
    }

    /// Moves to the first line of the next block, and says whether there is one.
    fn next_block(&mut self) -> io::Result<bool> {
        let Some(text) = self.lines.next_block()? else { return Ok(false) };
        let block = Block::new(text, &self.description);
        self.block = block.map_err(|error| io::Error::other(format!("{error:#}")))?;
        self.line_number = 1;
        Ok(true)
    }
}

impl Cursor for Part {
    #[inline]
    fn advance(&mut self) -> io::Result<bool> {
        self.line_number += 1;
        if self.line_number < self.block.ends.len() { Ok(true) } else { self.next_block() }
    }

    #[inline]
    fn key(&self) -> &[u8] {
        let start = self.block.ends[self.line_number - 1].key;
        let end = self.block.ends[self.line_number].key;
        &self.block.keys[start as usize..end as usize]
    }
}

/// Some whole lines of a part, with the key of each.
#[derive(Default)]
struct Block {
    text: Vec<u8>,
    /// The keys of the lines, back to back.
    keys: Vec<u8>,
    /// Entry n is for line n. Entry 0 holds zeros, so each line starts where the entry before ends.
    ends: Vec<End>,
}

/// Where a line ends in a block's `text`, and where its key ends in the block's `keys`.
#[derive(Clone, Copy, Default)]
struct End {
    line: u32,
    key: u32,
}

impl Block {
    fn new(text: &[u8], description: &Description) -> Result<Block> {
        // Read as the TSV of a part, every line is a row, even a blank one or one of a log. So the
        // lengths of the rows add up to their positions in `text`.
        let as_tsv = Description {
            escaped: description.escaped.clone(),
            columns: description.columns.clone(),
            values: description.values.clone(),
            ..Description::of_parts()
        };
        let mut input = LineReader::with_capacity(text.len(), text);
        let mut reader = Reader::new(&mut input, &Reading::of(as_tsv), &[])?;
        let order = Key::bind(&mut reader, Columns::of(&description.order))?;
        let is_by_first_field = description.order.is_none();

        let mut keys = Vec::new();
        let mut ends = Vec::with_capacity(1 + protocol::count_lines(text) as usize);
        ends.push(End::default());
        let mut line_end = 0;
        let mut line_buffer = Keys::default();
        let mut key_buffer = Keys::default();
        reader.each_batch(|_, rows| {
            let lines = line_buffer.lines(rows);
            let row_keys = if order.0.is_empty() { lines } else { key_buffer.of(&order, rows)? };
            for (key, line) in row_keys.iter().zip(lines.iter()) {
                keys.extend_from_slice(if is_by_first_field { split_key(line).0 } else { key });
                line_end += line.len() as u32 + 1;
                ends.push(End { line: line_end, key: keys.len() as u32 });
            }
            Ok(())
        })?;
        // The reader's copy goes first, so that a long line is not held once more.
        drop(input);
        Ok(Block { text: text.to_vec(), keys, ends })
    }
}

/// The contents of a part, unpacked if it is compressed.
struct PartFile {
    path: PathBuf,
    contents: Box<dyn Read>,
}

impl PartFile {
    fn open(path: PathBuf) -> io::Result<PartFile> {
        let file = ReopenedFile { path: path.clone(), position: 0 };
        // A plain part is spared the buffer that `Unpacked` holds, since there may be very many.
        let contents: Box<dyn Read> = if is_plain_file(&path)? {
            Box::new(file)
        } else {
            Box::new(Unpacked::open(&path, file).map_err(|error| cannot_read(&path, error))?)
        };
        Ok(PartFile { path, contents })
    }
}

impl Read for PartFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.contents.read(buffer).map_err(|error| cannot_read(&self.path, error))
    }
}

/// A file that is open only during a read, so that there may be more parts than file descriptors.
struct ReopenedFile {
    path: PathBuf,
    position: u64,
}

impl Read for ReopenedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = File::open(&self.path)?.read_at(buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}
