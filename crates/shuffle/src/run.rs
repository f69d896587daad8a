//! A run, which is the sorted result of one spill, and its segments, one for each partition.

use std::ops::Range;

use crate::pages::Pages;

/// Records in order of partition and key.
pub struct Run {
    pub(crate) place: Place,
    /// One for each partition that has records, in order.
    pub(crate) segments: Vec<SegmentInfo>,
}

/// Where the records of a run are, and so what a position in the run counts.
pub(crate) enum Place {
    /// Stored records in order. A position is an offset in these bytes.
    Memory(Vec<u8>),
    /// A sort buffer's records as they came, which spares a copy, and their offsets in sorted
    /// order. A position is an index of `order`.
    Indexed { records: Vec<u8>, order: Vec<u32> },
    /// Stored records in order, in a spill file. A position is an offset in the pages.
    Disk(Pages),
}

/// What is known of a segment besides its run.
#[derive(Clone)]
pub(crate) struct SegmentInfo {
    pub partition: u32,
    pub positions: Range<u64>,
    /// The size of its stored records.
    pub stored_bytes: u64,
    /// No stored record of it is longer. Only a segment on disk needs this, for its buffer.
    pub longest_record: u32,
}

impl SegmentInfo {
    /// For stored records that follow each other.
    pub fn of_bytes(partition: u32, positions: Range<u64>, longest_record: u32) -> SegmentInfo {
        let stored_bytes = positions.end - positions.start;
        SegmentInfo { partition, positions, stored_bytes, longest_record }
    }
}

/// How much of a sort buffer belongs to one partition.
pub(crate) struct SegmentSize {
    pub partition: u32,
    pub records: usize,
    pub stored_bytes: u64,
}

/// The records of one partition in one run, or those in a range of its keys.
#[derive(Clone)]
pub struct Segment<'a> {
    pub(crate) place: &'a Place,
    pub(crate) info: SegmentInfo,
}

impl Run {
    /// A run of unsorted `records`, whose offsets `order` lists partition by partition.
    pub(crate) fn indexed(records: Vec<u8>, order: Vec<u32>, sizes: &[SegmentSize]) -> Run {
        let mut segments = Vec::with_capacity(sizes.len());
        let mut start = 0;
        for size in sizes {
            let end = start + size.records as u64;
            segments.push(SegmentInfo {
                partition: size.partition,
                positions: start..end,
                stored_bytes: size.stored_bytes,
                longest_record: 0,
            });
            start = end;
        }
        Run { place: Place::Indexed { records, order }, segments }
    }
}

impl<'a> Segment<'a> {
    /// The size of its records, with the header that each has in a run.
    pub fn stored_bytes(&self) -> u64 {
        self.info.stored_bytes
    }

    /// `None` if it is in memory.
    pub(crate) fn pages(&self) -> Option<&'a Pages> {
        if let Place::Disk(pages) = self.place { Some(pages) } else { None }
    }

    /// Some of its records. In a sort buffer, their size is taken to be in proportion to their number.
    pub(crate) fn narrowed(&self, positions: Range<u64>) -> Segment<'a> {
        let whole = &self.info;
        let bytes_before = |position: u64| {
            let scaled =
                u128::from(position - whole.positions.start) * u128::from(whole.stored_bytes);
            (scaled / u128::from(whole.positions.end - whole.positions.start)) as u64
        };
        let stored_bytes = bytes_before(positions.end) - bytes_before(positions.start);
        let longest_record = stored_bytes.min(whole.longest_record.into()) as u32;
        let info = SegmentInfo { positions, stored_bytes, longest_record, ..*whole };
        Segment { place: self.place, info }
    }
}

/// For each partition, its segments in the order of `runs`.
pub fn by_partition<'a>(
    runs: impl IntoIterator<Item = &'a Run>,
    partitions: u32,
) -> Vec<Vec<Segment<'a>>> {
    let mut segments = vec![Vec::new(); partitions as usize];
    for run in runs {
        for info in &run.segments {
            let segment = Segment { place: &run.place, info: info.clone() };
            segments[info.partition as usize].push(segment);
        }
    }
    segments
}
