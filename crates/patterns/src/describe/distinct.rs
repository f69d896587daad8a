//! The k minimum values sketch of Bar-Yossef and others (2002), which counts different values.
//!
//! It keeps the k lowest hashes of a column. While there are fewer, their number is exact, and after
//! that the k-th tells how densely they lie. The standard error is one over the root of k.
//!
//! A HyperLogLog would be smaller, but could not tell that a value has come before. This can for most
//! columns, and such a value then needs no more than to be counted.

use std::hint::select_unpredictable;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use protocol::prefetch::prefetch;

/// Stands in a slot that has no hash. A hash of this value is never below the bar.
const FREE: u64 = u64::MAX;
const MIN_SLOTS: usize = 8;

pub struct LowestHashes {
    /// It is at least 2.
    k: usize,
    /// A hash table with linear probing. It holds all hashes below `bar`, which are up to twice k.
    slots: Vec<u64>,
    count: usize,
    bar: u64,
}

impl LowestHashes {
    pub fn new(k: usize) -> LowestHashes {
        LowestHashes { k, slots: vec![FREE; MIN_SLOTS], count: 0, bar: FREE }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// Starts to load the slot of a hash, if [`Self::insert`] will look at that.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        let slot = hash as usize & (self.slots.len() - 1);
        prefetch(&self.slots, select_unpredictable(hash < self.bar, slot, 0));
    }

    /// Adds a hash. Returns false only if it has certainly come before.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64) -> bool {
        if hash >= self.bar {
            return true;
        }
        let slot = self.slot_for(hash);
        let is_new = self.slots[slot] == FREE;
        if is_new {
            self.fill(slot, hash);
        }
        is_new
    }

    /// The slot that has this hash, or else the free one where it belongs.
    #[inline(always)]
    fn slot_for(&self, hash: u64) -> usize {
        let last = self.slots.len() - 1;
        let mut slot = hash as usize & last;
        while self.slots[slot] != hash && self.slots[slot] != FREE {
            slot = (slot + 1) & last;
        }
        slot
    }

    #[cold]
    fn fill(&mut self, slot: usize, hash: u64) {
        self.slots[slot] = hash;
        self.count += 1;
        // A table that may still hold all of a column stays sparse, since every value is looked up.
        let is_crowded = 4 * self.count > self.slots.len() && self.slots.len() < 4 * self.k;
        if !is_crowded && self.count < 2 * self.k {
            return;
        }

        let kept = self.lowest();
        if kept.len() < self.count {
            self.bar = kept.iter().max().map_or(FREE, |highest| highest + 1);
        }
        self.slots = vec![FREE; self.slots.len() << u32::from(is_crowded)];
        self.count = kept.len();
        for hash in kept {
            let slot = self.slot_for(hash);
            self.slots[slot] = hash;
        }
    }

    /// The k lowest hashes, in no order.
    fn lowest(&self) -> Vec<u64> {
        let mut hashes: Vec<u64> =
            self.slots.iter().copied().filter(|&hash| hash != FREE).collect();
        if hashes.len() > self.k {
            hashes.select_nth_unstable(self.k);
            hashes.truncate(self.k);
        }
        hashes
    }

    pub fn estimate(&self) -> u64 {
        let hashes = self.lowest();
        match hashes.iter().max() {
            Some(&kth) if hashes.len() == self.k => {
                (((self.k as u128 - 1) << u64::BITS) / u128::from(kth)).max(self.k as u128) as u64
            }
            _ => hashes.len() as u64,
        }
    }

    /// Appends the sketch as text.
    pub fn write(&self, into: &mut Vec<u8>) {
        let bytes: Vec<u8> = self.lowest().into_iter().flat_map(u64::to_le_bytes).collect();
        into.extend(BASE64.encode(bytes).bytes());
    }

    /// Adds the hashes that [`Self::write`] wrote, or returns `None` if `text` is not of that form.
    pub fn merge(&mut self, text: &[u8]) -> Option<()> {
        let bytes = BASE64.decode(text).ok()?;
        let (hashes, []) = bytes.as_chunks() else { return None };
        for &hash in hashes {
            self.insert(u64::from_le_bytes(hash));
        }
        Some(())
    }
}
