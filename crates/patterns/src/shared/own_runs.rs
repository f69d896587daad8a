//! Lets a mapper sort its own lines into runs, and a reducer merge them, if the engine asks for that.
//!
//! No line then passes through a pipe or through the engine. A pattern notices nothing of it, since
//! it goes on writing to its [`Output`] and reading from its [`Input`].

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use memchr::memchr_iter;
use protocol::runs::{Merging, Sorting};
use protocol::{Input, Output, hash, report, tally};
use shuffle::handover::{self, RunAppender};
use shuffle::{Merged, Record, Store};

/// Runs `work` between the merge of its input and the sort of its output, as far as those are wanted.
pub fn around(
    input: &mut Input,
    output: &mut Output,
    work: impl FnOnce(&mut Input, &mut Output) -> Result<()>,
) -> Result<()> {
    if let Some(merging) = Merging::if_wanted()? {
        input.substitute(Box::new(MergedLines::of_stdin(merging)?));
    }
    let Some(sorting) = Sorting::if_wanted()? else { return work(input, output) };

    let store = for_whole_task(Store::new(std::env::temp_dir(), 0));
    let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let runs = RunAppender::new(store, file, sorting.partitions, sorting.memory)?;
    let runs = Arc::new(Mutex::new(runs));
    let shared_runs = Arc::clone(&runs);
    output.convert_with(Box::new(move |lines, _| {
        push_lines(lines, sorting.partitions, &mut shared_runs.lock().unwrap())
    }));
    work(input, output)?;
    io::Write::flush(output)?;
    runs.lock().unwrap().flush()?;
    report_spills(store);
    Ok(())
}

fn push_lines(lines: &[u8], partitions: u32, runs: &mut RunAppender) -> io::Result<()> {
    let mut start = 0;
    for end in memchr_iter(b'\n', lines) {
        let line = &lines[start..end];
        let code = if partitions == 1 { 0 } else { hash::of_first_field(line) };
        runs.push(hash::partition(code, partitions), Record::of_key(line))?;
        start = end + 1;
    }
    Ok(())
}

/// The text that a pipe from the engine would have brought.
struct MergedLines {
    merged: Merged<'static>,
    /// How much of the current record has been read. It is `None` once its line break has been too.
    read_bytes: Option<usize>,
}

impl MergedLines {
    fn of_stdin(merging: Merging) -> io::Result<MergedLines> {
        let store = for_whole_task(Store::new(merging.folder, 0));
        let list = File::from(io::stdin().as_fd().try_clone_to_owned()?);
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
