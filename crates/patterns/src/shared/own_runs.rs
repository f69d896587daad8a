//! Lets a mapper sort its own lines into runs, and a reducer merge them, if the engine asks for that.
//!
//! No line then passes through a pipe or through the engine. A pattern notices nothing of it, since
//! it goes on writing to its [`Output`] and reading from its [`Input`].

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;

use memchr::memchr_iter;
use protocol::runs::{Merging, Sorting};
use protocol::{Convert, Input, Output, hash, report, split_key, tally};
use shuffle::handover::{self, RunAppender};
use shuffle::{Merged, Store};

/// Has the input come from a merge, or the output go to a sort, if either is wanted.
pub fn begin_task(input: &mut Input, output: &mut Output) -> io::Result<()> {
    if let Some(merging) = Merging::if_wanted()? {
        input.substitute(Box::new(MergedLines::of_stdin(merging)?));
    }
    if let Some(sorting) = Sorting::if_wanted()? {
        output.convert_with(Box::new(SortedLines::to_stdout(sorting)?));
    }
    Ok(())
}

/// Does with a mapper's lines what the engine would have.
struct SortedLines {
    runs: RunAppender<'static>,
    store: &'static Store,
    partitions: u32,
}

impl SortedLines {
    fn to_stdout(Sorting { memory, partitions }: Sorting) -> io::Result<SortedLines> {
        let store = for_whole_task(Store::new(std::env::temp_dir(), 0));
        let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let runs = RunAppender::new(store, file, partitions, memory)?;
        Ok(SortedLines { runs, store, partitions })
    }

    /// `start` must hold the whole first field of a line.
    #[inline]
    fn partition_of(&self, start: &[u8]) -> u32 {
        let code = if self.partitions == 1 { 0 } else { hash::of_first_field(start) };
        hash::partition(code, self.partitions)
    }
}

impl Convert for SortedLines {
    fn lines(&mut self, lines: &[u8], _: &mut Vec<u8>) -> io::Result<()> {
        let mut start = 0;
        for end in memchr_iter(b'\n', lines) {
            let line = &lines[start..end];
            self.runs.push(self.partition_of(line), &[line])?;
            start = end + 1;
        }
        Ok(())
    }

    fn line_in_pieces(&mut self, pieces: &[&[u8]], _: &mut Vec<u8>) -> io::Result<()> {
        let mut pieces: Vec<_> =
            pieces.iter().map(|it| it.strip_suffix(b"\n").unwrap_or(it)).collect();
        pieces.retain(|piece| !piece.is_empty());
        self.runs.push(self.partition_of(&first_field(&pieces)), &pieces)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.runs.flush()?;
        report_spills(self.store);
        Ok(())
    }
}

/// The first field of a line. It is copied only if it spans several of these pieces.
fn first_field<'a>(pieces: &[&'a [u8]]) -> Cow<'a, [u8]> {
    let mut parts = Vec::new();
    for piece in pieces {
        let (part, _) = split_key(piece);
        if !part.is_empty() {
            parts.push(part);
        }
        if part.len() < piece.len() {
            break;
        }
    }
    if let [whole] = parts[..] { Cow::Borrowed(whole) } else { Cow::Owned(parts.concat()) }
}

/// The text that a pipe from the engine would have brought.
struct MergedLines {
    merged: Merged<'static>,
    /// How much of the current record has been read. It is `None` once its line break has been too.
    read_bytes: Option<usize>,
}

impl MergedLines {
    fn of_stdin(merging: Merging) -> io::Result<MergedLines> {
        let list = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        // The engine takes the position of stdin for the task's progress, and for a sign of life.
        let store = for_whole_task(Store::new(merging.folder, 0).with_gauge(list.try_clone()?));
        let runs = for_whole_task(handover::read_list(store, list)?);
        let merged = shuffle::merge(store, &shuffle::by_partition(runs, 1)[0], merging.memory)?;
        report_spills(store);
        Ok(MergedLines { merged, read_bytes: None })
    }
}

impl Read for MergedLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            let start = match self.read_bytes.take() {
                Some(start) => start,
                None if self.merged.advance()? => 0,
                None => break,
            };
            let unread = &self.merged.record().bytes[start..];
            let free = &mut buffer[filled..];
            if unread.len() >= free.len() {
                free.copy_from_slice(&unread[..free.len()]);
                self.read_bytes = Some(start + free.len());
                return Ok(buffer.len());
            }
            free[..unread.len()].copy_from_slice(unread);
            free[unread.len()] = b'\n';
            filled += unread.len() + 1;
        }
        Ok(filled)
    }
}

/// The input and the output last as long as the process, and so must all that they borrow.
fn for_whole_task<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn report_spills(store: &Store) {
    report::counter(tally::GROUP, tally::SPILLED_BYTES, store.spilled_bytes() as i64);
}
