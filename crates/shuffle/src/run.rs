//! A run, which is the sorted result of one spill, and its segments, one for each partition.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

/// Records in order of partition and key.
pub struct Run {
    pub(crate) place: Place,
    /// One for each partition that has records, in order. Each starts where the last one ends.
    pub(crate) segments: Vec<SegmentInfo>,
}

/// Where the records of a run are, and so what a position in the run counts.
pub(crate) enum Place {
    /// Stored records in order. A position is an offset in these bytes.
    Memory(Vec<u8>),
    /// A sort buffer's records as they came, which spares a copy, and their offsets in sorted
    /// order. A position is an index of `order`.
    Indexed { records: Vec<u8>, order: Vec<u32> },
    /// Stored records in order, in a spill file. A position is an offset from `start`.
    Disk { file: Arc<File>, start: u64 },
}

/// What a run remembers of one of its segments.
pub(crate) struct SegmentInfo {
    pub partition: u32,
    /// The position after the segment's last record.
    pub end: u64,
    /// The size of its stored records.
    pub stored_bytes: u64,
    /// The stored size of its longest record. Only a segment on disk needs it, for its buffer.
    pub longest_record: u32,
    /// The CRC-32 of its stored records. Only a segment on disk has one.
    pub checksum: u32,
}

/// How much of a sort buffer belongs to one partition.
pub(crate) struct SegmentSize {
    pub partition: u32,
    pub records: usize,
    pub stored_bytes: u64,
}

/// The records of one partition in one run.
#[derive(Clone)]
pub struct Segment<'a> {
    pub(crate) place: &'a Place,
    /// The position of its first record.
    start: u64,
    pub(crate) info: &'a SegmentInfo,
}

/// The stored records of one segment in a spill file.
pub(crate) struct FileRange {
    pub file: Arc<File>,
    pub range: Range<u64>,
    /// The CRC-32 of the bytes in `range`.
    pub checksum: u32,
    /// The stored size of the longest record.
    pub longest_record: usize,
}

impl Run {
    /// A run of unsorted `records`, whose offsets `order` lists partition by partition.
    pub(crate) fn indexed(records: Vec<u8>, order: Vec<u32>, sizes: &[SegmentSize]) -> Run {
        let mut segments = Vec::with_capacity(sizes.len());
        let mut end = 0;
        for size in sizes {
            end += size.records as u64;
            segments.push(SegmentInfo {
                partition: size.partition,
                end,
                stored_bytes: size.stored_bytes,
                longest_record: 0,
                checksum: 0,
            });
        }
        Run { place: Place::Indexed { records, order }, segments }
    }
}

impl Segment<'_> {
    /// The size of its records, with the header that each has in a run.
    pub fn stored_bytes(&self) -> u64 {
        self.info.stored_bytes
    }

    pub(crate) fn is_on_disk(&self) -> bool {
        matches!(self.place, Place::Disk { .. })
    }

    /// Its positions in the run. What they count depends on the [`Place`].
    pub(crate) fn positions(&self) -> Range<u64> {
        self.start..self.info.end
    }
}

/// For each partition, its segments in the order of `runs`.
pub fn by_partition<'a>(
    runs: impl IntoIterator<Item = &'a Run>,
    partitions: u32,
) -> Vec<Vec<Segment<'a>>> {
    let mut segments = vec![Vec::new(); partitions as usize];
    for run in runs {
        let mut start = 0;
        for info in &run.segments {
            segments[info.partition as usize].push(Segment { place: &run.place, start, info });
            start = info.end;
        }
    }
    segments
}
