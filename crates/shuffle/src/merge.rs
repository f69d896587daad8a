//! Merges the segments of one partition, in as many passes as the memory requires.

use std::io;

use crate::reader::SegmentReader;
use crate::record::Record;
use crate::store::{Place, RunWriter, Segment, SpillFile, Store};
use crate::tournament::Tournament;

/// Below this, reading many runs at once costs more in seeks than another pass would.
const MIN_BLOCK_BYTES: usize = 32 << 10;
const MAX_BLOCK_BYTES: usize = 128 << 10;

/// The records of a partition, in key order.
pub struct Merged<'a>(Tournament<SegmentReader<'a>>);

impl Merged<'_> {
    #[inline]
    pub fn next_record(&mut self) -> io::Result<Option<Record<'_>>> {
        Ok(self.0.next_item()?.map(SegmentReader::record))
    }
}

/// Merges `segments` with `memory` bytes of read buffers, which bounds the fan-in from disk.
///
/// Each pass writes to one file, so a merge opens at most one file per pass.
pub fn merge<'a>(
    store: &'a Store,
    segments: &[Segment<'a>],
    memory: usize,
) -> io::Result<Merged<'a>> {
    let fan_in = (memory / MIN_BLOCK_BYTES).max(2);
    let on_disk = segments.iter().filter(|s| matches!(s.place, Place::Disk { .. })).count();
    let block_bytes = (memory / on_disk.clamp(1, fan_in)).clamp(1, MAX_BLOCK_BYTES);
    let mut readers: Vec<_> =
        segments.iter().map(|segment| SegmentReader::new(store, segment, block_bytes)).collect();
    loop {
        let mut excess = readers.iter().filter(|r| r.is_on_disk()).count().saturating_sub(fan_in);
        if excess == 0 {
            return Ok(Merged(Tournament::new(readers)));
        }
        // Only neighbours merge, which keeps equal keys in order, and no more of them than it takes.
        let (mut file, mut unmerged) = (SpillFile::default(), readers.into_iter());
        readers = Vec::new();
        while excess > 0 && unmerged.len() > 1 {
            let (group, on_disk) = take_group(&mut unmerged, fan_in.min(excess + 1));
            excess -= on_disk.saturating_sub(1);
            readers.push(merge_to_disk(store, &mut file, group, block_bytes)?);
        }
        readers.extend(unmerged);
    }
}

/// The next readers, up to `wanted` of them on disk, and how many that came to.
fn take_group<'a>(
    readers: &mut impl Iterator<Item = SegmentReader<'a>>,
    wanted: usize,
) -> (Vec<SegmentReader<'a>>, usize) {
    let (mut group, mut on_disk) = (Vec::new(), 0);
    while on_disk < wanted
        && let Some(reader) = readers.next()
    {
        on_disk += usize::from(reader.is_on_disk());
        group.push(reader);
    }
    (group, on_disk)
}

fn merge_to_disk<'a>(
    store: &'a Store,
    file: &mut SpillFile,
    group: Vec<SegmentReader<'a>>,
    block_bytes: usize,
) -> io::Result<SegmentReader<'a>> {
    let (mut merged, mut run) = (Merged(Tournament::new(group)), RunWriter::on_disk(store, file));
    while let Some(record) = merged.next_record()? {
        run.push(record)?;
    }
    let (file, range) = run.finish_on_disk()?;
    Ok(SegmentReader::of_file(store, file, range, block_bytes))
}
