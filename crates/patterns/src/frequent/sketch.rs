//! One pass in fixed memory: a counting Bloom filter and a heap of candidates per mapper.
//!
//! ```text
//! !floor<TAB>count    no key that the mapper left out has a higher count there
//! !rows<TAB>count
//! #NN<TAB>counters    a chunk of the filter
//! =key                a candidate, which sorts after all that its estimate needs
//! ```

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use protocol::{Group, Groups, Input, Output, report, task};
use record::{BATCH, Spans, parse_count};
use xxhash_rust::xxh3::xxh3_128;

use super::counting_filter::{CHUNKS, CountingFilter, error_bound};
use super::{COUNTERS, Flags, Ranking, unrank};
use crate::shared::counts::total;

const FLOOR: &[u8] = b"!floor";
const ROWS: &[u8] = b"!rows";
const CANDIDATE: u8 = b'=';
const FOREIGN: &str = "the input is not from `mr-frequent map`";
/// What a candidate takes beyond its bytes, in the heap and in the set.
const CANDIDATE_BYTES: usize = 160;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let affordable = (crate::shared::memory::for_data()? / CANDIDATE_BYTES).max(8192) as u64;
    let wanted =
        flags.candidates.map_or(flags.k.saturating_mul(16).clamp(4096, affordable / 2), u64::from);
    ensure!(
        2 * wanted <= affordable,
        "{wanted} candidates do not fit in the task's memory; ask for fewer, or raise --memory"
    );
    let key_bytes = (crate::shared::memory::for_data()? / 2).max(1 << 20) as isize;
    let mut sketch = Sketch::new(wanted as usize, key_bytes);
    flags.each_batch(input, |keys| {
        sketch.add(keys);
        if sketch.rows > u32::MAX - BATCH as u32 {
            std::mem::replace(&mut sketch, Sketch::new(wanted as usize, key_bytes))
                .write(output)?;
        }
        Ok(())
    })?;
    Ok(sketch.write(output)?)
}

struct Sketch {
    filter: CountingFilter<u32>,
    /// The least on top. An estimate here may have risen since.
    heap: BinaryHeap<Reverse<(u32, u128, Vec<u8>)>>,
    in_heap: HashSet<u128, foldhash::fast::FixedState>,
    /// Twice the C that is promised, since an estimate that is too high takes a place too.
    capacity: usize,
    /// For the candidates' keys. Long ones lower the capacity.
    spare_bytes: isize,
    rows: u32,
    /// An estimate must be above this to count.
    floor: u32,
}

impl Sketch {
    fn new(candidates: usize, spare_bytes: isize) -> Sketch {
        let (heap, in_heap) = Default::default();
        Sketch {
            filter: CountingFilter::new(),
            heap,
            in_heap,
            capacity: 2 * candidates,
            spare_bytes,
            rows: 0,
            floor: 0,
        }
    }

    /// In three passes, of which the first two have no branch to mispredict.
    fn add(&mut self, keys: Spans) {
        let mut hashes = [0; BATCH];
        for (index, hash) in hashes[..keys.spans.len()].iter_mut().enumerate() {
            *hash = xxh3_128(keys.get(index));
            self.filter.prefetch(*hash);
        }
        let (mut high, mut count) = ([(0, 0); BATCH], 0);
        for (index, &hash) in hashes[..keys.spans.len()].iter().enumerate() {
            let estimate = self.filter.add(hash);
            high[count % BATCH] = (index, estimate);
            count += usize::from(estimate > self.floor);
        }
        self.rows += keys.spans.len() as u32;
        for &(index, estimate) in &high[..count] {
            if !self.in_heap.contains(&hashes[index]) {
                self.admit(keys.get(index), hashes[index], estimate);
            }
        }
    }

    #[cold]
    fn admit(&mut self, key: &[u8], hash: u128, estimate: u32) {
        // Where all keys are about as rare, this spares the heap a change for each row.
        self.floor = self.floor.max(self.rows / self.capacity as u32);
        while self.heap.len() == self.capacity && estimate > self.floor {
            let Some(mut least) = self.heap.peek_mut() else { return };
            let (noted, current) = (least.0.0, self.filter.estimate(least.0.1));
            if noted < current {
                least.0.0 = current;
                continue;
            }
            self.floor = self.floor.max(current);
            if estimate > current {
                drop(least);
                self.evict();
            }
        }
        if estimate > self.floor {
            self.in_heap.insert(hash);
            self.heap.push(Reverse((estimate, hash, key.to_vec())));
            self.spare_bytes -= key.len() as isize;
        }
        while self.spare_bytes < 0 && self.heap.len() > 1 {
            self.evict();
            self.capacity = self.heap.len();
        }
    }

    fn evict(&mut self) {
        if let Some(Reverse((_, hash, key))) = self.heap.pop() {
            self.in_heap.remove(&hash);
            self.floor = self.floor.max(self.filter.estimate(hash));
            self.spare_bytes += key.len() as isize;
        }
    }

    fn write(self, output: &mut Output) -> io::Result<()> {
        output.count(FLOOR, self.floor.into())?;
        output.count(ROWS, self.rows.into())?;
        (0..CHUNKS).try_for_each(|chunk| write_chunk(&self.filter, chunk, output))?;
        self.heap
            .into_iter()
            .try_for_each(|Reverse((.., key))| output.line(&[&[CANDIDATE], &key[..]].concat()))
    }
}

fn write_chunk<T: Copy + Ord + Default + Into<u64>>(
    filter: &CountingFilter<T>,
    chunk: usize,
    output: &mut Output,
) -> io::Result<()> {
    let mut text = Vec::new();
    filter.write_chunk(chunk, &mut text);
    if text.is_empty() { Ok(()) } else { output.pair(format!("#{chunk:02}").as_bytes(), &text) }
}

/// Adds up the lines of one chunk, and returns its number.
fn add_chunks(filter: &mut CountingFilter<u64>, group: &mut Group<impl Read>) -> Result<usize> {
    let chunk = group.key().strip_prefix(b"#").and_then(parse_count).context(FOREIGN)? as usize;
    while let Some(text) = group.next_value()? {
        filter.add_chunk(chunk, text).context(FOREIGN)?;
    }
    Ok(chunk)
}

pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    let (mut groups, mut filter) = (Groups::new(input), CountingFilter::new());
    while let Some(mut group) = groups.next_group()? {
        match group.key() {
            FLOOR | ROWS => {
                total(&mut group).and_then(|sum| Ok(output.count(group.key(), sum)?))?
            }
            [CANDIDATE, ..] => output.line(group.key())?,
            _ => add_chunks(&mut filter, &mut group)
                .and_then(|chunk| Ok(write_chunk(&filter, chunk, output)?))?,
        }
    }
    Ok(())
}

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    ensure!(
        task::reducers() <= Some(1),
        "the estimates need all of the filter, so the job must have one reducer"
    );
    let kept = if flags.shortlist { flags.k.saturating_mul(4).saturating_add(1) } else { flags.k };
    let (mut groups, mut filter, mut ranking) =
        (Groups::new(input), CountingFilter::new(), Ranking::new(kept)?);
    let (mut floor, mut rows, mut candidates) = (0, 0, 0);
    while let Some(mut group) = groups.next_group()? {
        match group.key() {
            FLOOR => floor = total(&mut group)?,
            ROWS => rows = total(&mut group)?,
            [CANDIDATE, key @ ..] => {
                // Mappers, which have less memory, must hold a shortlist too.
                ranking.best.keep_within(if flags.shortlist { 16 } else { 1 });
                ranking.offer(key, filter.estimate(xxh3_128(key)));
                candidates += 1;
            }
            _ => drop(add_chunks(&mut filter, &mut group)?),
        }
    }
    let is_cut = ranking.best.len() < candidates;
    let worst = ranking
        .best
        .last()
        .filter(|_| is_cut)
        .map_or(Ok(0), |line| unrank(line).map(|(_, count)| count))?;
    if flags.shortlist {
        return write_shortlist(flags.k, floor.max(worst), ranking, output);
    } else if ranking.best.len() < flags.k && (is_cut || floor > 0) {
        floor = floor.max(worst);
        report::log(
            "warning: fewer than K keys stood out or fit in memory; raise --candidates or --memory, or use `frequent`",
        );
    }
    let bound = error_bound(rows);
    report::log(&format!(
        "no count is too low, and 98% are too high by at most {bound}; no key with a count above {floor} was missed"
    ));
    if task::under_engine() {
        report::counter(COUNTERS, "error-bound", bound as i64);
    }
    flags.printer()?.print_all(ranking, output)
}

/// The first line is a count that no key off the list exceeds.
fn write_shortlist(k: u64, bound: u64, ranking: Ranking, output: &mut Output) -> Result<()> {
    let lines = ranking.best.into_sorted();
    if let Some(kth) = lines.get(k as usize - 1)
        && unrank(kth)?.1 > bound
    {
        report::counter(report::STEERING, "shortlisted", lines.len() as i64);
    }
    output.line(bound.to_string().as_bytes())?;
    lines.iter().try_for_each(|line| Ok(output.line(unrank(line)?.0)?))
}
