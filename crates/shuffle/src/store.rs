//! Where sorted runs are kept: in memory while the budget lasts, then in temporary files.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::record::Record;

const WRITE_BYTES: usize = 256 << 10;

/// The budget for runs in memory, and the folder for the rest.
pub struct Store {
    folder: PathBuf,
    free_memory: AtomicUsize,
    spilled_bytes: AtomicU64,
}

impl Store {
    pub fn new(folder: impl Into<PathBuf>, memory: usize) -> Store {
        Store { folder: folder.into(), free_memory: memory.into(), spilled_bytes: 0.into() }
    }

    /// How much has gone to disk, over all passes.
    pub fn spilled_bytes(&self) -> u64 {
        self.spilled_bytes.load(Relaxed)
    }

    pub(crate) fn reserve(&self, bytes: usize) -> bool {
        self.free_memory.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(bytes)).is_ok()
    }

    fn release(&self, bytes: usize) {
        self.free_memory.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn explain(&self, action: &str, error: io::Error) -> io::Error {
        let folder = self.folder.display();
        let advice = protocol::text::room_advice(&error).unwrap_or("check that disk");
        let problem = format!(
            "cannot {action} a spill file in {folder}: {error}; {advice}, or name another folder with --tmp"
        );
        io::Error::new(error.kind(), problem)
    }
}

/// A file of runs, one after another. It is made on first use and never has a name, so nothing is
/// left of it however the process ends.
#[derive(Default)]
pub(crate) struct SpillFile {
    file: Option<Arc<File>>,
    len: u64,
}

impl SpillFile {
    fn append(&mut self, store: &Store, bytes: &[u8]) -> io::Result<&Arc<File>> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Arc::new(tempfile::tempfile_in(&store.folder)?)),
        };
        file.write_all_at(bytes, self.len)?;
        self.len += bytes.len() as u64;
        store.spilled_bytes.fetch_add(bytes.len() as u64, Relaxed);
        Ok(file)
    }
}

pub(crate) enum Place {
    Memory(Vec<u8>),
    /// A sort buffer as it was filled, which spares a copy. Positions count items of `order`.
    Unmoved {
        bytes: Vec<u8>,
        order: Vec<u32>,
    },
    Disk {
        file: Arc<File>,
        start: u64,
    },
}

/// The bytes of one segment in a file.
pub(crate) struct OnDisk {
    pub file: Arc<File>,
    pub range: Range<u64>,
    pub checksum: u32,
}

/// Records in order of partition and key.
pub struct Run {
    place: Place,
    /// One for each partition that has records.
    ends: Vec<End>,
}

struct End {
    partition: u32,
    longest_record: u32,
    position: u64,
    stored_bytes: u64,
    /// Known once the segment is on disk.
    checksum: u32,
}

/// The records of one partition in one run.
#[derive(Clone)]
pub struct Segment<'a> {
    pub(crate) place: &'a Place,
    pub(crate) range: Range<u64>,
    stored_bytes: u64,
    pub(crate) longest_record: usize,
    pub(crate) checksum: u32,
}

impl Run {
    /// `sizes` has the number, the records and the stored bytes of each partition.
    pub(crate) fn unmoved(bytes: Vec<u8>, order: Vec<u32>, sizes: Vec<(u32, usize, u64)>) -> Run {
        let mut position = 0;
        let end = |(partition, records, stored_bytes)| {
            position += records as u64;
            End { partition, longest_record: 0, position, stored_bytes, checksum: 0 }
        };
        Run { place: Place::Unmoved { bytes, order }, ends: sizes.into_iter().map(end).collect() }
    }

    pub fn segments(&self) -> impl Iterator<Item = (u32, Segment<'_>)> {
        self.ends.iter().scan(0, |start, end| {
            let range = std::mem::replace(start, end.position)..end.position;
            let longest_record = end.longest_record as usize;
            Some((
                end.partition,
                Segment {
                    place: &self.place,
                    range,
                    stored_bytes: end.stored_bytes,
                    longest_record,
                    checksum: end.checksum,
                },
            ))
        })
    }
}

impl Segment<'_> {
    pub fn stored_bytes(&self) -> u64 {
        self.stored_bytes
    }
}

/// For each partition, its segments in the order of `runs`.
pub fn by_partition<'a>(
    runs: impl IntoIterator<Item = &'a Run>,
    partitions: u32,
) -> Vec<Vec<Segment<'a>>> {
    let mut segments = vec![Vec::new(); partitions as usize];
    for (partition, segment) in runs.into_iter().flat_map(Run::segments) {
        segments[partition as usize].push(segment);
    }
    segments
}

/// Writes a run, and moves it to disk if it outgrows the memory that it could reserve.
pub struct RunWriter<'a> {
    store: &'a Store,
    file: &'a mut SpillFile,
    /// Where the run starts in `file`, should it go there.
    start: u64,
    pending: Vec<u8>,
    /// How much may be pending. While the run is in memory, this much is reserved.
    limit: usize,
    in_memory: bool,
    ends: Vec<End>,
    /// How many of them have their checksum, and that of the rest of what is on disk.
    summed: (usize, crc32fast::Hasher),
    /// In the current partition.
    pub(crate) longest_record: usize,
}

impl<'a> RunWriter<'a> {
    pub(crate) fn new(store: &'a Store, file: &'a mut SpillFile, expected_bytes: usize) -> Self {
        let mut writer = RunWriter::on_disk(store, file);
        if store.reserve(expected_bytes) {
            (writer.in_memory, writer.limit) = (true, expected_bytes);
        }
        writer.pending.reserve_exact(writer.limit);
        writer
    }

    pub(crate) fn on_disk(store: &'a Store, file: &'a mut SpillFile) -> Self {
        let (start, pending, ends) = (file.len, Vec::new(), Vec::new());
        RunWriter {
            store,
            file,
            start,
            pending,
            limit: WRITE_BYTES,
            in_memory: false,
            ends,
            summed: Default::default(),
            longest_record: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, record: Record) -> io::Result<()> {
        if self.pending.len() + record.stored_len() > self.limit {
            self.write_pending()?;
        }
        self.longest_record = self.longest_record.max(record.stored_len());
        record.store(&mut self.pending);
        Ok(())
    }

    pub(crate) fn end_partition(&mut self, partition: u32) {
        let position = self.file.len - self.start + self.pending.len() as u64;
        if let longest_record @ 1.. = std::mem::take(&mut self.longest_record) as u32 {
            let stored_bytes = position - self.ends.last().map_or(0, |end| end.position);
            self.ends.push(End { partition, longest_record, position, stored_bytes, checksum: 0 });
        }
    }

    pub(crate) fn finish(mut self) -> io::Result<Run> {
        let place = if self.in_memory {
            self.pending.shrink_to_fit();
            self.store.release(self.limit - self.pending.len());
            Place::Memory(self.pending)
        } else {
            Place::Disk { file: self.write_pending()?, start: self.start }
        };
        Ok(Run { place, ends: self.ends })
    }

    pub(crate) fn finish_on_disk(mut self) -> io::Result<OnDisk> {
        let file = self.write_pending()?;
        Ok(OnDisk { file, range: self.start..self.file.len, checksum: self.summed.1.finalize() })
    }

    fn write_pending(&mut self) -> io::Result<Arc<File>> {
        let (offset, mut from) = (self.file.len - self.start, 0);
        for end in &mut self.ends[self.summed.0..] {
            let to = (end.position - offset) as usize;
            self.summed.1.update(&self.pending[std::mem::replace(&mut from, to)..to]);
            end.checksum = std::mem::take(&mut self.summed.1).finalize();
        }
        self.summed.0 = self.ends.len();
        self.summed.1.update(&self.pending[from..]);
        let written = self.file.append(self.store, &self.pending);
        let file = Arc::clone(written.map_err(|error| self.store.explain("write", error))?);
        self.pending.clear();
        self.pending.shrink_to(WRITE_BYTES);
        if std::mem::take(&mut self.in_memory) {
            self.store.release(std::mem::replace(&mut self.limit, WRITE_BYTES));
        }
        Ok(file)
    }
}
