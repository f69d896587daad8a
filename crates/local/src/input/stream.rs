//! Cuts a stream into splits as it arrives, so that tasks can work on it before it has ended.
//!
//! A thread writes each *piece* of the stream to a file of its own, which lives until its task has
//! succeeded. So a task can be tried again or searched for a bad record, as any other can. The
//! thread waits while a finished piece has no task, which bounds what lies on the disk.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use anyhow::{Context, Error, Result, anyhow};
use job::{InputFile, Stream};
use memchr::{memchr_iter, memchr2_iter};

use super::extent::{Extent, Origin, Split};
use crate::names::shown;

const BLOCK_BYTES: usize = 256 << 10;

/// A larger piece lets its mapper combine more, but the last one is all work that cannot overlap.
const MAX_PIECE_BYTES: u64 = 64 << 20;

/// For how far past its size a piece looks for a line that ends outside of quotes.
const MAX_QUOTED_BYTES: u64 = 1 << 20;

/// This starts the file of each piece but the first. The piece's extent starts at the second byte,
/// as a split that starts inside a file does at the end of the line before its first.
const LEAD: &[u8] = b"\n\n";

/// How large the pieces are.
#[derive(Clone, Copy)]
pub struct PieceSizes {
    /// The job's limits on a split. The least wins over the greatest.
    pub least: u64,
    pub greatest: u64,
    /// The number of tasks that can run at once.
    pub slots: u64,
}

impl PieceSizes {
    /// Whether the job lets its input be cut finely. One that does not may want the file whole.
    pub fn are_small(self) -> bool {
        self.least <= MAX_PIECE_BYTES
    }

    /// Pieces grow with the stream, so that it keeps all slots busy wherever it ends.
    fn at(self, offset: u64) -> u64 {
        (offset / self.slots).min(self.greatest).min(MAX_PIECE_BYTES).max(self.least)
    }
}

/// Starts to cut the text of `head` and then that of `rest`. The pieces go to files in `folder`.
/// There is at least one, and an error is the last message.
pub fn cut(
    head: InputFile,
    rest: Stream,
    sizes: PieceSizes,
    folder: &Path,
) -> Result<Receiver<Result<Split>>> {
    let start = File::open(&head.path).with_context(|| cannot_read(&head))?;
    let (sender, pieces) = sync_channel(0);
    let writer = PieceWriter {
        text: Box::new(start.chain(rest)),
        next: Origin { file: Arc::new(head), offset: 0, lines_before: 0 },
        sizes,
        folder: folder.to_owned(),
        block: Vec::with_capacity(BLOCK_BYTES),
    };
    // Nothing waits for this thread, since a job that fails must not wait for more of the stream.
    thread::Builder::new().spawn(move || writer.send_all(&sender))?;
    Ok(pieces)
}

/// Makes `head` hold the whole stream, for a job that cannot take it in pieces.
pub fn append(head: &InputFile, mut rest: Stream, scratch: &Path) -> Result<()> {
    let file = File::options().append(true).open(&head.path);
    let copied = file.and_then(|mut file| io::copy(&mut rest, &mut file));
    copied.map(drop).map_err(|error| cannot_copy(head, scratch, &error))
}

struct PieceWriter {
    text: Stream,
    /// Where in the stream the next byte of `block` stands.
    next: Origin,
    sizes: PieceSizes,
    folder: PathBuf,
    /// What has been read and is in no piece yet.
    block: Vec<u8>,
}

impl PieceWriter {
    fn send_all(mut self, sender: &SyncSender<Result<Split>>) {
        loop {
            let piece = self.next_piece();
            let has_failed = piece.is_err();
            if sender.send(piece).is_err() || has_failed {
                return;
            }
            match self.fill_block() {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => return drop(sender.send(Err(error))),
            }
        }
    }

    /// Writes the stream to a file, up to the first LF with which the piece is large enough.
    ///
    /// Any LF would do for Hadoop. But a CSV may turn out to have line breaks in its fields only
    /// after its plan was made, so an LF between quotes is passed over.
    fn next_piece(&mut self) -> Result<Split> {
        let origin = self.next.clone();
        let least_end = origin.offset.saturating_add(self.sizes.at(origin.offset));
        let lead = if origin.offset == 0 { &[] } else { LEAD };
        let path = self.folder.join(format!("piece-{}", origin.offset));
        let mut file = File::create(&path).map_err(|error| self.cannot_copy(&error))?;
        file.write_all(lead).map_err(|error| self.cannot_copy(&error))?;

        let mut lines = LineCount::default();
        let mut quotes = QuoteParity::default();
        let mut is_complete = false;
        while !is_complete && self.fill_block()? {
            let short_by = least_end.saturating_sub(self.next.offset + 1);
            let from = short_by.min(self.block.len() as u64) as usize;
            let heeds_quotes = self.next.offset.saturating_sub(least_end) < MAX_QUOTED_BYTES;
            quotes.pass(&self.block[..from]);
            let last_lf = quotes.find_lf(&self.block[from..], heeds_quotes).map(|at| from + at);
            is_complete = last_lf.is_some();
            let len = last_lf.map_or(self.block.len(), |lf| lf + 1);
            file.write_all(&self.block[..len]).map_err(|error| self.cannot_copy(&error))?;
            lines.add(&self.block[..len]);
            self.block.drain(..len);
            self.next.offset += len as u64;
        }
        self.next.lines_before += lines.count;

        let len = lead.len() as u64 + self.next.offset - origin.offset;
        let file = Arc::new(InputFile::new(path, len));
        let range = lead.len().saturating_sub(1) as u64..len;
        Ok(Split { extents: vec![Extent { file, range, origin: Some(origin) }] })
    }

    /// Reads more unless the block has bytes. Returns false at the end of the stream.
    fn fill_block(&mut self) -> Result<bool> {
        if self.block.is_empty() {
            let mut next_block = self.text.by_ref().take(BLOCK_BYTES as u64);
            next_block
                .read_to_end(&mut self.block)
                .with_context(|| cannot_read(&self.next.file))?;
        }
        Ok(!self.block.is_empty())
    }

    fn cannot_copy(&self, error: &io::Error) -> Error {
        cannot_copy(&self.next.file, &self.folder, error)
    }
}

fn cannot_copy(file: &InputFile, folder: &Path, error: &io::Error) -> Error {
    let advice = protocol::text::room_advice(error)
        .map(|advice| format!("; {advice}, or name another folder with --tmp"));
    let name = shown(&file.path);
    anyhow!("cannot copy {name} to {}: {error}{}", shown(folder), advice.unwrap_or_default())
}

fn cannot_read(file: &InputFile) -> String {
    format!("cannot read {}", shown(&file.path))
}

/// Whether a text that comes in blocks has had an odd number of double quotes.
#[derive(Default)]
struct QuoteParity {
    is_odd: bool,
}

impl QuoteParity {
    fn pass(&mut self, text: &[u8]) {
        self.is_odd ^= memchr_iter(b'"', text).count() % 2 == 1;
    }

    /// Passes the text up to its first LF, or with `heeds_quotes` the first outside of quotes.
    fn find_lf(&mut self, text: &[u8], heeds_quotes: bool) -> Option<usize> {
        for at in memchr2_iter(b'\n', b'"', text) {
            if text[at] == b'"' {
                self.is_odd = !self.is_odd;
            } else if !(heeds_quotes && self.is_odd) {
                return Some(at);
            }
        }
        None
    }
}

/// Counts each LF, CRLF and lone CR of a text that comes in blocks.
#[derive(Default)]
struct LineCount {
    count: u64,
    ends_in_cr: bool,
}

impl LineCount {
    fn add(&mut self, block: &[u8]) {
        let lone_crs = memchr_iter(b'\r', block).filter(|&at| block.get(at + 1) != Some(&b'\n'));
        self.count += protocol::count_lines(block) + lone_crs.count() as u64;
        self.count -= u64::from(self.ends_in_cr && block.starts_with(b"\n"));
        self.ends_in_cr = block.ends_with(b"\r");
    }
}
