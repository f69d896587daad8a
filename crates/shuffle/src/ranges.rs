//! Divides a partition into ranges of its keys, which can then be merged side by side.
//!
//! The splitters come from a regular sample of the sorted segments, as in Shi and Schaeffer's
//! *Parallel Sorting by Regular Sampling*. Each segment is then cut at each splitter, by a binary
//! search over its *landmarks*: evenly spaced positions from which a record can be found.

use std::io;
use std::ops::Range;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::pages::PAGE_BYTES;
use crate::reader::SegmentReader;
use crate::run::{Place, Segment};
use crate::store::Store;
use crate::tournament::Cursor;

const SAMPLES_PER_RANGE: usize = 16;
const MIN_SAMPLES: usize = 128;
/// Longer splitters are shortened. So keys that agree in this many bytes stay in one range.
const MAX_SPLITTER_BYTES: usize = 1 << 10;

/// The segments of up to `count` ranges, in the order of their keys.
///
/// `group` gives the start of a key, such as its first field, and the splitters are such starts.
/// What a combiner has left in memory cannot be searched, so with any of that there is one range.
pub fn divide<'a>(
    store: &Store,
    segments: Vec<Segment<'a>>,
    count: usize,
    group: fn(&[u8]) -> &[u8],
) -> io::Result<Vec<Vec<Segment<'a>>>> {
    let is_searchable = |segment: &Segment| !matches!(segment.place, Place::Memory(_));
    if count < 2 || segments.is_empty() || !segments.iter().all(is_searchable) {
        return Ok(vec![segments]);
    }
    let searches: Vec<_> = segments.iter().map(|segment| Search { store, segment }).collect();
    let splitters = choose_splitters(&searches, count, group)?;
    let cuts = searches.par_iter().map(|search| search.cut_at(&splitters));

    let mut ranges = vec![Vec::new(); splitters.len() + 1];
    for pieces in cuts.collect::<io::Result<Vec<_>>>()? {
        for (range, piece) in ranges.iter_mut().zip(pieces) {
            if !piece.info.positions.is_empty() {
                range.push(piece);
            }
        }
    }
    ranges.retain(|range| !range.is_empty());
    Ok(ranges)
}

/// Samples keys at equal distances in bytes over all segments, and returns their quantiles.
fn choose_splitters(
    searches: &[Search],
    ranges: usize,
    group: fn(&[u8]) -> &[u8],
) -> io::Result<Vec<Vec<u8>>> {
    let all_bytes: u64 = searches.iter().map(|search| search.segment.stored_bytes()).sum();
    let step = (all_bytes / (SAMPLES_PER_RANGE * ranges).max(MIN_SAMPLES) as u64).max(1);
    let mut sample = Vec::new();
    let mut offset = step / 2;
    for search in searches {
        let bytes = search.segment.stored_bytes();
        while offset < bytes {
            let mut reader = search.reader_from(search.record_near(offset as f64 / bytes as f64)?);
            if reader.advance()? {
                let start = group(reader.key());
                sample.push(start[..start.len().min(MAX_SPLITTER_BYTES)].to_vec());
            }
            offset += step;
        }
        offset -= bytes;
    }
    sample.sort_unstable();
    let quantile = |index| sample.get(index * sample.len() / ranges).cloned();
    let mut splitters: Vec<_> = (1..ranges).filter_map(quantile).collect();
    splitters.dedup();
    Ok(splitters)
}

/// Finds records in one segment. On disk each page is a landmark, and in memory each record.
struct Search<'s, 'a> {
    store: &'s Store,
    segment: &'s Segment<'a>,
}

impl<'a> Search<'_, 'a> {
    /// The records before each splitter, and then the rest.
    fn cut_at(&self, splitters: &[Vec<u8>]) -> io::Result<Vec<Segment<'a>>> {
        let mut rest = self.segment.info.positions.clone();
        let mut pieces = Vec::new();
        for splitter in splitters {
            let end = self.lower_bound(splitter, &rest)?;
            pieces.push(self.segment.narrowed(rest.start..end));
            rest.start = end;
        }
        pieces.push(self.segment.narrowed(rest));
        Ok(pieces)
    }

    /// The position of the first of these records whose key is not less than `splitter`.
    fn lower_bound(&self, splitter: &[u8], records: &Range<u64>) -> io::Result<u64> {
        let mut position = records.start;
        let mut landmarks = self.landmarks_in(records);
        while !landmarks.is_empty() {
            let middle = landmarks.start.midpoint(landmarks.end);
            let probed = self.record_from(middle)?;
            let mut reader = self.reader_from(probed);
            if reader.advance()? && reader.key() < splitter {
                position = probed;
                landmarks.start = middle + 1;
            } else {
                landmarks.end = middle;
            }
        }
        let mut reader = self.reader_from(position);
        while reader.advance()? && reader.key() < splitter {
            position += if reader.is_on_disk() { reader.record().stored_len() as u64 } else { 1 };
        }
        Ok(position)
    }

    /// The position of a record that has about this share of the segment before it.
    fn record_near(&self, share: f64) -> io::Result<u64> {
        let landmarks = self.landmarks_in(&self.segment.info.positions);
        match landmarks.clone().nth((share * (landmarks.end - landmarks.start) as f64) as usize) {
            Some(landmark) => self.record_from(landmark),
            None => Ok(self.segment.info.positions.start),
        }
    }

    fn landmarks_in(&self, positions: &Range<u64>) -> Range<u64> {
        let spacing = if self.segment.pages().is_some() { PAGE_BYTES as u64 } else { 1 };
        positions.start.div_ceil(spacing)..positions.end.div_ceil(spacing)
    }

    /// The position of the first record that does not start before a landmark.
    fn record_from(&self, landmark: u64) -> io::Result<u64> {
        let Some(pages) = self.segment.pages() else { return Ok(landmark) };
        pages.first_record_from(landmark).map_err(|error| self.store.explain("read", error))
    }

    /// It reads as little as it can at a time.
    fn reader_from(&self, position: u64) -> SegmentReader<'_> {
        let rest = self.segment.narrowed(position..self.segment.info.positions.end);
        SegmentReader::open(self.store, &rest, 1)
    }
}
