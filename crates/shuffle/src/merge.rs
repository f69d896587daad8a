//! Merges the segments of one partition, in as many passes as the memory requires.

use std::io;
use std::iter::Peekable;
use std::sync::Arc;

use crate::reader::SegmentReader;
use crate::record::Record;
use crate::store::{OnDisk, Place, RunWriter, Segment, SpillFile, Store};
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
    let on_disk = segments.iter().filter(|s| matches!(s.place, Place::Disk { .. })).count();
    let block_bytes = (memory / on_disk.max(1)).clamp(MIN_BLOCK_BYTES, MAX_BLOCK_BYTES);
    let open = |Segment { place, range, longest_record, checksum, .. }: &Segment<'a>| match place {
        Place::Memory(bytes) => {
            SegmentReader::in_memory(store, &bytes[range.start as usize..range.end as usize])
        }
        Place::Unmoved { bytes, order } => {
            SegmentReader::in_order(store, bytes, &order[range.start as usize..range.end as usize])
        }
        Place::Disk { file, start } => {
            let range = start + range.start..start + range.end;
            SegmentReader::on_disk(
                store,
                OnDisk { file: Arc::clone(file), range, checksum: *checksum },
                block_bytes.max(*longest_record),
            )
        }
    };
    let mut readers: Vec<_> = segments.iter().map(open).collect();
    loop {
        let mut excess =
            readers.iter().map(SegmentReader::memory).sum::<usize>().saturating_sub(memory);
        if excess == 0 || readers.iter().filter(|reader| reader.memory() > 0).count() <= 2 {
            return Ok(Merged(Tournament::new(readers)));
        }
        // Only neighbours merge, which keeps equal keys in order, and no more of them than it takes.
        let (mut file, mut unmerged) = (SpillFile::default(), readers.into_iter().peekable());
        readers = Vec::new();
        while excess > 0 && unmerged.len() > 1 {
            let group = take_group(&mut unmerged, memory.min(excess + 2 * block_bytes - 1));
            let before: usize = group.iter().map(SegmentReader::memory).sum();
            let merged = merge_to_disk(store, &mut file, group, block_bytes)?;
            excess = (excess + merged.memory()).saturating_sub(before);
            readers.push(merged);
        }
        readers.extend(unmerged);
    }
}

/// As many of the next readers as fit in `memory`, and in any case two from disk.
fn take_group<'a>(
    readers: &mut Peekable<impl Iterator<Item = SegmentReader<'a>>>,
    memory: usize,
) -> Vec<SegmentReader<'a>> {
    let (mut group, mut used, mut on_disk) = (Vec::new(), 0, 0);
    while let Some(reader) = readers.next_if(|next| on_disk < 2 || used + next.memory() <= memory) {
        used += reader.memory();
        on_disk += usize::from(reader.memory() > 0);
        group.push(reader);
    }
    group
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
    let block_bytes = block_bytes.max(run.longest_record);
    Ok(SegmentReader::on_disk(store, run.finish_on_disk()?, block_bytes))
}
