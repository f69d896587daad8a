//! A mapper's summary of its split: a Count-Min sketch, and a heap of the likely heavy hitters.
//!
//! The filter estimates the count of any key, but cannot name keys. So the keys with the highest
//! estimates are kept beside it as *candidates*. The *floor* is what makes the result trustworthy:
//! no key that is not a candidate has occurred more often than that.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::io;

use protocol::Output;
use record::{BATCH, Spans};
use xxhash_rust::xxh3::xxh3_128;

use super::counting_filter::{CHUNKS, CountingFilter};
use super::wire::{self, EXCESS, FLOOR, ROWS};
use crate::shared::bins::Packets;

/// The most rows that one key of a batch may stand for.
pub const MAX_WEIGHT: u32 = 1 << 16;

/// The most that the heap may hold.
#[derive(Clone, Copy)]
pub struct Limits {
    /// At least 1. A sketch lowers it if the keys are too long for `key_bytes`.
    pub candidates: usize,
    /// For the keys of all candidates together.
    pub key_bytes: usize,
    /// Whether a candidate is sent with its excess over the floor, which a merger needs.
    pub sends_excess: bool,
}

/// Candidates compare by their estimates first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The estimate when it was last looked up. It may have risen since, because keeping the heap
    /// up to date would take a search for every row.
    estimate: u32,
    hash: u128,
    key: Vec<u8>,
}

pub struct Sketch {
    filter: CountingFilter<u32>,
    /// The candidate with the lowest estimate is on top.
    heap: BinaryHeap<Reverse<Candidate>>,
    /// The hash of each candidate in `heap`.
    hashes: HashSet<u128, foldhash::fast::FixedState>,
    /// The length of all keys in `heap`.
    key_bytes: usize,
    limits: Limits,
    rows: u32,
    /// A key becomes a candidate only with an estimate above this. It never falls.
    floor: u32,
}

/// A key of the current batch whose estimate is above the floor.
#[derive(Clone, Copy, Default)]
struct Contender {
    index: u32,
    estimate: u32,
}

impl Sketch {
    pub fn new(limits: Limits) -> Sketch {
        Sketch {
            filter: CountingFilter::new(),
            heap: BinaryHeap::new(),
            hashes: HashSet::default(),
            key_bytes: 0,
            limits,
            rows: 0,
            floor: 0,
        }
    }

    /// Writes the sketch and starts over, if another batch could overflow the counters.
    #[inline]
    pub fn write_if_full(&mut self, output: &mut Output) -> io::Result<()> {
        if self.rows > u32::MAX - BATCH as u32 * MAX_WEIGHT {
            std::mem::replace(self, Sketch::new(self.limits)).write(output)?;
        }
        Ok(())
    }

    /// Counts a batch of keys. The one at an index stands for `weight` rows, up to [`MAX_WEIGHT`].
    ///
    /// It makes three passes, so that the counters are fetched while other keys are hashed, and so
    /// that the counting has no branch to mispredict.
    pub fn add(&mut self, keys: Spans, weight: impl Fn(usize) -> u32) {
        let mut hashes = [0; BATCH];
        let hashes = &mut hashes[..keys.spans.len()];
        for (index, hash) in hashes.iter_mut().enumerate() {
            *hash = xxh3_128(keys.get(index));
            self.filter.prefetch(*hash);
        }

        let mut contenders = [Contender::default(); BATCH];
        let mut count = 0;
        for (index, &hash) in hashes.iter().enumerate() {
            let estimate = self.filter.add(hash, weight(index));
            // The remainder never wraps. It only lets the compiler drop the bounds check.
            contenders[count % BATCH] = Contender { index: index as u32, estimate };
            count += usize::from(estimate > self.floor);
        }
        self.rows += (0..hashes.len()).map(weight).sum::<u32>();

        for &Contender { index, estimate } in &contenders[..count] {
            let index = index as usize;
            if !self.hashes.contains(&hashes[index]) {
                self.consider(keys.get(index), hashes[index], estimate);
            }
        }
    }

    /// Makes a key a candidate if its estimate earns it a place.
    #[cold]
    fn consider(&mut self, key: &[u8], hash: u128, estimate: u32) {
        // A key with no more than an even share of the rows is not one of those promised. Where all
        // keys are about equally rare, leaving such keys out spares the heap a change for each row.
        self.floor = self.floor.max(self.rows / self.limits.candidates as u32);
        self.make_room_for(estimate);
        if estimate > self.floor {
            self.hashes.insert(hash);
            self.heap.push(Reverse(Candidate { estimate, hash, key: key.to_vec() }));
            self.key_bytes += key.len();
        }
        while self.key_bytes > self.limits.key_bytes && self.heap.len() > 1 {
            self.evict_lowest();
            self.limits.candidates = self.heap.len();
        }
    }

    /// If the heap is full, this either evicts a candidate with a lower estimate, or finds that
    /// there is none and raises the floor to at least `estimate`.
    #[inline]
    fn make_room_for(&mut self, estimate: u32) {
        if self.heap.len() < self.limits.candidates || estimate <= self.floor {
            return;
        }
        let lowest = self.lowest_estimate();
        self.floor = self.floor.max(lowest);
        if estimate > lowest {
            self.evict_lowest();
        }
    }

    /// Updates the top of a heap that is not empty until its estimate is current, and returns that.
    #[inline]
    fn lowest_estimate(&mut self) -> u32 {
        loop {
            let mut top = self.heap.peek_mut().expect("a full heap has a candidate");
            let current = self.filter.estimate(top.0.hash);
            if top.0.estimate >= current {
                return current;
            }
            top.0.estimate = current;
        }
    }

    fn evict_lowest(&mut self) {
        if let Some(Reverse(candidate)) = self.heap.pop() {
            self.hashes.remove(&candidate.hash);
            self.floor = self.floor.max(self.filter.estimate(candidate.hash));
            self.key_bytes -= candidate.key.len();
        }
    }

    pub fn write(&self, output: &mut Output) -> io::Result<()> {
        if self.limits.sends_excess {
            output.count(EXCESS, 1)?;
        }
        output.count(FLOOR, self.floor.into())?;
        output.count(ROWS, self.rows.into())?;
        for chunk in 0..CHUNKS {
            wire::write_chunk(&self.filter, chunk, output)?;
        }
        let mut packets = Packets::new();
        for Reverse(candidate) in &self.heap {
            // The filter has all the rows of a candidate, so beside exact counts it adds none.
            let mut count = 0;
            if self.limits.sends_excess {
                let estimate = self.filter.estimate(xxh3_128(&candidate.key));
                count = estimate.saturating_sub(self.floor);
            }
            packets.add(&candidate.key, count.into(), output)?;
        }
        packets.finish(output)
    }
}
