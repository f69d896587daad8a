//! Passes runs from the process that sorts them to those that merge them, with no copy.
//!
//! ```text
//! RunAppender -> a file of runs -> RunFile -> segments -> write_list -> read_list -> merge
//! ```
//!
//! In such a file, each run's [pages](crate::pages) are followed by a footer of little-endian words.
//! It ends in its length, so the runs can be found from the end of the file:
//!
//! ```text
//! | partition, end and longest record of each segment | number of segments | checksum |
//! ```

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::pages::{Pages, damaged};
use crate::run::{Place, Run, Segment, SegmentInfo};
use crate::sorter::Sorter;
use crate::store::{OpenFile, SpillFile, Store};

const WORD: u64 = size_of::<u64>() as u64;

/// Sorts records into runs at the end of a file, each with its footer.
pub struct RunAppender<'s>(Sorter<'s>);

impl<'s> RunAppender<'s> {
    /// The store must have no memory for runs.
    pub fn new(store: &'s Store, file: File, partitions: u32, memory: usize) -> io::Result<Self> {
        let mut sorter = Sorter::new(store, partitions, memory).starting_small();
        sorter.file = SpillFile::after(file)?;
        Ok(RunAppender(sorter))
    }

    /// Takes a record that is all key, and consists of these pieces.
    #[inline]
    pub fn push(&mut self, partition: u32, pieces: &[&[u8]]) -> io::Result<()> {
        self.0.add_key(partition, pieces)?.map_or(Ok(()), |run| self.write_footer(&run))
    }

    /// Writes the records that are still in memory.
    pub fn flush(&mut self) -> io::Result<()> {
        let run = self.0.spill()?;
        self.write_footer(&run)
    }

    fn write_footer(&mut self, run: &Run) -> io::Result<()> {
        let mut footer = Vec::new();
        for SegmentInfo { partition, positions, longest_record, .. } in &run.segments {
            push_words(&mut footer, [(*partition).into(), positions.end, (*longest_record).into()]);
        }
        push_words(&mut footer, [run.segments.len() as u64]);
        let checksum = crc32fast::hash(&footer);
        push_words(&mut footer, [checksum.into()]);
        let store = self.0.store();
        self.0.file.append(store, &footer).map(drop)
    }
}

/// A file to which other processes append runs, one process at a time.
pub struct RunFile {
    open: Arc<OpenFile>,
    /// The size of the runs that have been taken.
    taken_bytes: u64,
}

impl RunFile {
    pub fn create(store: &Store, number: u64) -> io::Result<RunFile> {
        let mut options = File::options();
        let created = options.read(true).append(true).create_new(true).open(path(store, number));
        let file = created.map_err(|error| store.explain("write", error))?;
        Ok(RunFile { open: Arc::new(OpenFile { file, number: Some(number) }), taken_bytes: 0 })
    }

    /// Frees the disk of a file whose runs are of no more use.
    pub fn remove(store: &Store, number: u64) {
        // What cannot be removed now goes with the store's folder.
        let _ = fs::remove_file(path(store, number));
    }

    /// The handle for a [`RunAppender`].
    pub fn handle(&self) -> io::Result<File> {
        self.open.file.try_clone()
    }

    /// The runs that have been appended since the last call, in order.
    pub fn take_runs(&mut self, store: &Store) -> io::Result<Vec<Run>> {
        let cannot_read = |error| store.explain("read", error);
        let len = self.open.file.metadata().map_err(cannot_read)?.len();
        let mut runs = Vec::new();
        let mut end = len;
        while end > self.taken_bytes {
            runs.push(self.run_before(&mut end).map_err(cannot_read)?);
        }
        self.taken_bytes = len;
        runs.reverse();
        Ok(runs)
    }

    /// Reads the run whose footer ends at `end`, and moves that to the run's start.
    fn run_before(&self, end: &mut u64) -> io::Result<Run> {
        let [checksum] = words::<1>(&self.read_before(*end, WORD)?)[0];
        *end -= WORD;
        let [count] = words::<1>(&self.read_before(*end, WORD)?)[0];
        let footer = self.read_before(*end, count.saturating_mul(3 * WORD).saturating_add(WORD))?;
        if u64::from(crc32fast::hash(&footer)) != checksum {
            return Err(damaged());
        }
        let mut segments = Vec::new();
        let mut len = 0;
        for [partition, segment_end, longest] in words(&footer) {
            segments.push(SegmentInfo::of_bytes(
                partition as u32,
                len..segment_end,
                longest as u32,
            ));
            len = segment_end;
        }
        *end -= footer.len() as u64 + Pages::size_with_marks(len);
        let pages = Pages { file: Arc::clone(&self.open), start: *end, len };
        Ok(Run { place: Place::Disk(pages), segments })
    }

    fn read_before(&self, end: u64, len: u64) -> io::Result<Vec<u8>> {
        let start = end.checked_sub(len).ok_or_else(damaged)?;
        let mut bytes = vec![0; len as usize];
        self.open.file.read_exact_at(&mut bytes, start)?;
        Ok(bytes)
    }
}

/// A nameless file that says where some segments are. They must be from the runs of [`RunFile`]s.
pub fn write_list(store: &Store, segments: &[Segment]) -> io::Result<File> {
    let mut list = Vec::new();
    for segment in segments {
        let pages = segment.pages().expect("a run that is handed over is on disk");
        let number = pages.file.number.expect("and in a file with a name");
        let SegmentInfo { positions, longest_record, .. } = &segment.info;
        push_words(&mut list, [number, pages.start, pages.len]);
        push_words(&mut list, [positions.start, positions.end, (*longest_record).into()]);
    }
    SpillFile::default().append(&Store::new(store.folder(), 0), &list)?.file.try_clone()
}

/// A run of one partition for each segment of a list. Their files must be in the store's folder.
pub fn read_list(store: &Store, mut from: impl Read) -> io::Result<Vec<Run>> {
    let mut list = Vec::new();
    from.read_to_end(&mut list)?;
    let mut files = HashMap::new();
    let mut runs = Vec::new();
    for [number, start, len, from, to, longest] in words(&list) {
        let file = match files.entry(number) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let opened = File::open(path(store, number));
                let file = opened.map_err(|error| store.explain("read", error))?;
                entry.insert(Arc::new(OpenFile { file, number: Some(number) }))
            }
        };
        let place = Place::Disk(Pages { file: Arc::clone(file), start, len });
        runs.push(Run {
            place,
            segments: vec![SegmentInfo::of_bytes(0, from..to, longest as u32)],
        });
    }
    Ok(runs)
}

fn path(store: &Store, number: u64) -> PathBuf {
    store.folder().join(format!("runs-{number}"))
}

fn push_words<const N: usize>(into: &mut Vec<u8>, words: [u64; N]) {
    into.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

/// The words of `bytes` in groups of `N`. Any that are left over are dropped.
fn words<const N: usize>(bytes: &[u8]) -> Vec<[u64; N]> {
    let (words, _) = bytes.as_chunks();
    let (groups, _) = words.as_chunks();
    groups.iter().map(|group| group.map(u64::from_le_bytes)).collect()
}
