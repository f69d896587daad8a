//! The one combining table: a bounded hash table from byte keys to small values.
//!
//! A general-purpose table took three times as long here. This one keeps short keys in the slot,
//! so that a lookup is one cache miss, and splits a lookup in two, so that a batch of them can
//! wait for memory together.

mod batch;
mod packed;
mod set;

use std::hint::select_unpredictable;

use protocol::prefetch::{prefetch, prefetch_end};
use record::BATCH;

use packed::{INLINE_BYTES, LONG, Packed, fold, hash, long_key, pack, pack_slowly};
pub use set::KeySet;

/// A larger table no longer saves the shuffle more than it costs to fill.
pub const MAX_TABLE_BYTES: usize = 256 << 20;

const FIRST_SLOTS: usize = 1 << 10;
/// From here on fresh memory costs more than longer probes, so a table grows later and by less.
const LARGE_SLOTS: usize = 1 << 20;
/// So many keys, with their slots and values, stay in the second-level cache.
const CACHED_KEYS: usize = 8000;
/// One key in 32 is noted when it is drained, as one of this many bits.
const NOTED_BITS: usize = 1 << 20;

#[derive(Clone, Default)]
struct Slot<V> {
    key: Packed,
    value: V,
}

/// The first half of a lookup. It is good until the table next [makes room](Table::make_room).
#[derive(Clone, Copy, Default)]
pub struct Probe {
    key: Packed,
    slot: usize,
}

pub struct Table<V> {
    /// Open addressing with linear probing. Some slot is always free.
    slots: Vec<Slot<V>>,
    /// Keys too long for a slot, each after its length as a `u32`.
    long_keys: Vec<u8>,
    len: usize,
    memory: usize,
    /// Differs between tables and between sizes. Keys that arrive in the slot order of a table
    /// with the same hash would pile up in one run.
    seed: u64,
    /// A sample of the keys that were drained while the table was small. Only if they come back
    /// does a larger one save anything; then this is dropped, and the table grows.
    noted: Option<Vec<u64>>,
}

impl<V: Clone + Default> Table<V> {
    /// Tables that feed each other need different seeds.
    pub fn new(memory: usize, seed: u64) -> Self {
        Table {
            slots: Vec::new(),
            long_keys: Vec::new(),
            len: 0,
            memory,
            seed,
            noted: Some(Vec::new()),
        }
    }

    /// A table that keeps its keys for as long as its memory lasts.
    pub fn growing(memory: usize, seed: u64) -> Self {
        Table { noted: None, ..Table::new(memory, seed) }
    }

    /// A table that has room for so many keys, and no more.
    pub fn with_capacity(keys: usize) -> Self {
        Table {
            slots: vec![Slot::default(); (2 * keys).max(FIRST_SLOTS)],
            ..Table::growing(usize::MAX, 1)
        }
    }

    /// What such a table takes for a key of this length.
    pub fn bytes_for_key(len: usize) -> usize {
        2 * size_of::<Slot<V>>() + if len > INLINE_BYTES { len + size_of::<u32>() } else { 0 }
    }

    /// Prepares for `keys` new keys. False if the table must be [drained](Self::drain) first,
    /// which is never so of an empty one.
    #[inline]
    pub fn make_room(&mut self, keys: usize) -> bool {
        let wanted = self.len + keys;
        if wanted > CACHED_KEYS && self.noted.is_some() && !self.keys_come_back() {
            return false;
        }
        let sixths = if self.slots.len() < LARGE_SLOTS { 3 } else { 4 };
        if 6 * wanted >= sixths * self.slots.len() {
            self.grow(wanted);
        }
        let fits = self.long_keys.len() + size_of_val(&self.slots[..]) <= self.memory;
        self.len == 0 || fits && 4 * wanted < 3 * self.slots.len()
    }

    /// Starts to look up the first `len` bytes of `text`. Any bytes after them only add speed.
    #[inline(always)]
    pub fn probe(&self, text: &[u8], len: usize) -> Probe {
        let key = match text.first_chunk() {
            Some(window) if len <= INLINE_BYTES => pack(window, len),
            _ => pack_slowly(&text[..len]),
        };
        let slot = self.home(key);
        prefetch(&self.slots, slot);
        if !size_of::<Slot<V>>().is_power_of_two() {
            // It may reach into the next line of the cache.
            prefetch_end(&self.slots, slot);
        }
        Probe { key, slot }
    }

    /// Finishes a lookup. A new key gets the default value. `key` is called only for a long key.
    #[inline(always)]
    pub fn value<'k>(&mut self, probe: Probe, key: impl FnOnce() -> &'k [u8]) -> &mut V {
        let slot = if self.slots[probe.slot].key == probe.key {
            probe.slot
        } else if probe.key[1] == LONG {
            self.find_long(probe, key())
        } else {
            self.find_short(probe)
        };
        &mut self.slots[slot].value
    }

    /// A whole lookup, for keys that do not come in batches.
    pub fn entry(&mut self, key: &[u8]) -> &mut V {
        self.value(self.probe(key, key.len()), || key)
    }

    /// Where it would be if it is in one of its first two slots.
    #[inline(always)]
    fn prefetch_long_key(&self, probe: Probe) {
        if let [home, next, ..] = &self.slots[probe.slot..] {
            let key = select_unpredictable(home.key[0] == probe.key[0], home.key, next.key);
            let start = select_unpredictable(key[1] > LONG, (key[1] & !LONG) as usize, 0);
            prefetch(&self.long_keys, start.saturating_sub(size_of::<u32>()));
            prefetch(&self.long_keys, start + 48);
        }
    }

    #[inline(always)]
    fn may_have(&self, probe: Probe) -> bool {
        self.slots.get(probe.slot).is_some_and(|slot| slot.key[1] != 0)
    }

    /// Finishes a lookup that adds nothing.
    #[inline(always)]
    pub fn get<'k>(&self, probe: Probe, bytes: impl Fn() -> &'k [u8]) -> Option<&V> {
        let slot = match self.slots.get(probe.slot)? {
            slot if slot.key == probe.key => return Some(&slot.value),
            _ if probe.key[1] == LONG => {
                self.find(probe.slot, |key| self.is_long_key(key, probe, bytes()))
            }
            _ => self.find(probe.slot, |key| key == probe.key),
        };
        Some(&self.slots[slot]).filter(|slot| slot.key[1] != 0).map(|slot| &slot.value)
    }

    #[inline]
    fn is_long_key(&self, key: Packed, probe: Probe, bytes: &[u8]) -> bool {
        key[0] == probe.key[0] && key[1] > LONG && long_key(&self.long_keys, key) == bytes
    }

    /// Empties the table through `visit`, in no useful order.
    pub fn drain<E>(&mut self, mut visit: impl FnMut(&[u8], V) -> Result<(), E>) -> Result<(), E> {
        for slot in self.slots.iter_mut().filter(|slot| slot.key[1] != 0) {
            let Slot { key, value } = std::mem::take(slot);
            if key[1] >= LONG {
                visit(long_key(&self.long_keys, key), value)?;
            } else {
                let bytes = (u128::from(key[0]) | u128::from(key[1]) << 64).to_le_bytes();
                visit(&bytes[..usize::from(bytes[INLINE_BYTES]) - 1], value)?;
            }
        }
        self.len = 0;
        self.long_keys = Vec::new();
        Ok(())
    }

    #[inline(always)]
    fn home(&self, key: Packed) -> usize {
        ((u128::from(hash(key, self.seed)) * self.slots.len() as u128) >> 64) as usize
    }

    /// The first slot from `slot` on that is free or that `matches`.
    #[inline(always)]
    fn find(&self, mut slot: usize, matches: impl Fn(Packed) -> bool) -> usize {
        while !matches(self.slots[slot].key) && self.slots[slot].key[1] != 0 {
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
        slot
    }

    #[inline]
    fn find_short(&mut self, probe: Probe) -> usize {
        let slot = self.find(probe.slot, |key| key == probe.key);
        self.len += usize::from(self.slots[slot].key[1] == 0);
        self.slots[slot].key = probe.key;
        slot
    }

    fn find_long(&mut self, probe: Probe, bytes: &[u8]) -> usize {
        let slot = self.find(probe.slot, |key| self.is_long_key(key, probe, bytes));
        if self.slots[slot].key[1] == 0 {
            self.long_keys.extend((bytes.len() as u32).to_le_bytes());
            // Never 0, so that a probe cannot equal a stored key by its hash alone.
            self.slots[slot].key = [probe.key[0], LONG | self.long_keys.len() as u64];
            self.long_keys.extend_from_slice(bytes);
            self.len += 1;
        }
        slot
    }

    /// Notes the keys, which the caller is about to drain unless many were noted before.
    #[cold]
    fn keys_come_back(&mut self) -> bool {
        let Some(noted) = self.noted.as_mut().filter(|_| self.len > 0) else { return true };
        noted.resize(NOTED_BITS / 64, 0);
        let (mut sampled, mut known) = (0, 0);
        // The hash decides which keys lie there, so they are the same ones each time.
        for Slot { key, .. } in
            self.slots[..self.slots.len() / 32].iter().filter(|slot| slot.key[1] != 0)
        {
            let hash = hash(*key, 0x2545_F491_4F6C_DD1D) as usize;
            let (word, bit) = (&mut noted[hash % NOTED_BITS / 64], 1 << (hash % 64));
            (sampled, known) = (sampled + 1, known + usize::from(*word & bit != 0));
            *word |= bit;
        }
        self.noted.take_if(|_| 10 * known > sampled).is_some()
    }

    #[cold]
    fn grow(&mut self, wanted: usize) {
        // Both arrays exist for a moment, and long keys will grow with the slots.
        let long_bytes_per_slot = self.long_keys.len() / self.slots.len().max(1);
        let spare = self.memory.saturating_sub(size_of_val(&self.slots[..]));
        let affordable = spare / (size_of::<Slot<V>>() + 2 * long_bytes_per_slot);
        let factor = if self.slots.len() < LARGE_SLOTS { 4 } else { 2 };
        let mut count = (factor * self.slots.len()).max(FIRST_SLOTS).min(affordable);
        if self.len == 0 && 4 * wanted >= 3 * self.slots.len() {
            count = count.max(2 * wanted + 1);
        } else if 2 * count < 3 * self.slots.len() {
            return;
        }
        self.seed = fold(self.seed ^ count as u64, 0xA076_1D64_78BD_642F);
        let mut old = std::mem::replace(&mut self.slots, vec![Slot::default(); count]);
        for chunk in old.chunks_mut(BATCH) {
            // Sifted without a branch, since taken and free slots come in no order.
            let (mut taken, mut count) = ([0; BATCH], 0);
            for (index, slot) in chunk.iter().enumerate() {
                taken[count % BATCH] = index;
                count += usize::from(slot.key[1] != 0);
                prefetch(&self.slots, self.home(slot.key));
            }
            for &index in &taken[..count] {
                let free = self.find(self.home(chunk[index].key), |_| false);
                self.slots[free] = std::mem::take(&mut chunk[index]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]
        #[test]
        fn counts_equal_a_map_at_any_budget(
            keys in vec((0..20usize, vec(prop_oneof![Just(0u8), 0..9u8], 0..4)), 0..1500),
            memory in prop_oneof![0..2000usize, Just(1 << 20)],
        ) {
            let (mut table, mut found, mut wanted) = (Table::<u64>::new(memory, 1), BTreeMap::new(), BTreeMap::new());
            let mut collect = |key: &[u8], count| -> Result<(), ()> {
                *found.entry(key.to_vec()).or_insert(0) += count;
                Ok(())
            };
            for (shared, tail) in keys {
                let key = [vec![0xFF; shared], tail].concat();
                while !table.make_room(1) {
                    table.drain(&mut collect).unwrap();
                }
                let padded = [&key[..], &[7; 16]].concat();
                *table.value(table.probe(&padded, key.len()), || &key) += 1;
                *table.entry(&key) += 1;
                *wanted.entry(key).or_insert(0) += 2;
            }
            table.drain(collect).unwrap();
            prop_assert_eq!(found, wanted);
        }
    }
}
