//! Parts that are each sorted, as one sorted stream of lines.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use anyhow::Result;
use protocol::{LineReader, split_key};
use record::{Description, Key, Keys, Reader, Reading};
use shuffle::{Cursor, Tournament};

use crate::shared::memory;
use crate::shared::parts::cannot_read;

pub struct Merged {
    parts: Tournament<Part>,
    /// Lines that are yet to be read, from `position` on.
    pending: Vec<u8>,
    position: usize,
}

impl Merged {
    /// Without an order in `description`, the parts are sorted by their first column.
    pub fn new(paths: Vec<PathBuf>, description: &Description) -> Result<Merged> {
        let buffer_bytes = (memory::for_data()? / paths.len().max(1) / 8).clamp(256, 64 << 10);
        let open = |path| Part {
            lines: LineReader::with_capacity(buffer_bytes, PartFile { path, position: 0 }),
            description: description.clone(),
            block: Block::default(),
            at: 0,
        };
        let parts = Tournament::new(paths.into_iter().map(open).collect());
        Ok(Merged { parts, pending: Vec::new(), position: 0 })
    }
}

impl Read for Merged {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.pending.drain(..std::mem::take(&mut self.position));
        while self.pending.len() < buffer.len()
            && let Some(part) = self.parts.next_item()?
        {
            self.pending.extend_from_slice(part.line());
        }
        self.position = (&self.pending[..]).read(buffer)?;
        Ok(self.position)
    }
}

/// Some lines of a part, with the key of each.
#[derive(Default)]
struct Block {
    text: Vec<u8>,
    keys: Vec<u8>,
    /// Where each line and its key end, after a pair of zeros.
    ends: Vec<[u32; 2]>,
}

impl Block {
    fn read(lines: &mut LineReader<PartFile>, description: &Description) -> Result<Option<Block>> {
        let Some(text) = lines.next_block()? else { return Ok(None) };
        let mut ends = Vec::with_capacity(1 + protocol::count_lines(text) as usize);
        let (mut keys, mut batch, mut end) = (Vec::new(), Keys::default(), 0);
        ends.push([0, 0]);
        let (mut input, columns) =
            (LineReader::with_capacity(text.len(), text), description.order.as_ref());
        let flags =
            Reading::of(Description { format: None, log_format: None, ..description.clone() });
        let mut reader = Reader::new(&mut input, &flags, &[])?;
        let (key, mut line_spans) =
            (Key::bind(&mut reader, columns.map_or(&[], |columns| &columns.0))?, Keys::default());
        reader.each_batch(|_, rows| {
            let lines = line_spans.lines(rows);
            let own = if key.0.is_empty() { lines } else { batch.of(&key, rows)? };
            for (own, line) in own.iter().zip(lines.iter()) {
                keys.extend_from_slice(if columns.is_none() { split_key(own).0 } else { own });
                end += line.len() as u32 + 1;
                ends.push([end, keys.len() as u32]);
            }
            Ok(())
        })?;
        Ok(Some(Block { text: text.to_vec(), keys, ends }))
    }
}

struct Part {
    lines: LineReader<PartFile>,
    description: Description,
    block: Block,
    at: usize,
}

impl Part {
    /// With its ending.
    #[inline]
    fn line(&self) -> &[u8] {
        let Block { text, ends, .. } = &self.block;
        &text[ends[self.at - 1][0] as usize..ends[self.at][0] as usize]
    }
}

impl Cursor for Part {
    #[inline]
    fn advance(&mut self) -> io::Result<bool> {
        self.at += 1;
        if self.at >= self.block.ends.len() {
            let block = Block::read(&mut self.lines, &self.description)
                .map_err(|error| io::Error::other(format!("{error:#}")))?;
            let Some(block) = block else { return Ok(false) };
            (self.block, self.at) = (block, 1);
        }
        Ok(true)
    }

    #[inline]
    fn key(&self) -> &[u8] {
        let Block { keys, ends, .. } = &self.block;
        &keys[ends[self.at - 1][1] as usize..ends[self.at][1] as usize]
    }
}

/// Open only while it reads, so that there may be more parts than file descriptors.
struct PartFile {
    path: PathBuf,
    position: u64,
}

impl Read for PartFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = File::open(&self.path).and_then(|file| file.read_at(buffer, self.position));
        let count = read.map_err(|error| cannot_read(&self.path, error))?;
        self.position += count as u64;
        Ok(count)
    }
}
