//! The combining table as patterns use it: lookups in batches, within a budget of memory.
//!
//! A lookup never grows the table, so the inner loop has no check for that. The caller asks for
//! room before each batch instead:
//!
//! ```text
//! while !table.make_room(batch.len()) { table.drain(emit) }
//! table.look_up(batch, update)
//! ```

use record::{BATCH, Spans};

use super::probation::{CACHED_KEYS, Probation};
use super::slots::{Probe, Slots};

/// A larger table no longer saves the shuffle more than it costs to fill.
pub const MAX_TABLE_BYTES: usize = 256 << 20;

/// How many slots a table starts with, if its budget allows.
pub(super) const FIRST_SLOTS: usize = 1 << 10;

/// From here on fresh memory costs more than longer probes, so a table grows later and by less.
pub(super) const LARGE_SLOTS: usize = 1 << 20;

/// A share of the slots that are taken.
#[derive(Clone, Copy)]
struct LoadFactor {
    twelfths: usize,
}

impl LoadFactor {
    const HALF: LoadFactor = LoadFactor { twelfths: 6 };
    const TWO_THIRDS: LoadFactor = LoadFactor { twelfths: 8 };
    /// No table gets this full, since linear probing slows down steeply beyond it.
    const LIMIT: LoadFactor = LoadFactor { twelfths: 9 };

    #[inline(always)]
    fn is_reached(self, keys: usize, slots: usize) -> bool {
        12 * keys >= self.twelfths * slots
    }
}

/// When a table grows, and to how many times its size.
struct Growth {
    at: LoadFactor,
    factor: usize,
}

impl Growth {
    #[inline(always)]
    fn of(slots: usize) -> Growth {
        if slots < LARGE_SLOTS {
            Growth { at: LoadFactor::HALF, factor: 4 }
        } else {
            Growth { at: LoadFactor::TWO_THIRDS, factor: 2 }
        }
    }
}

/// A hash table from byte keys to values, which start as their default.
pub struct Table<V> {
    pub(super) slots: Slots<V>,
    /// The budget in bytes for the slots and the long keys. It is checked between batches, so the
    /// keys of one batch may go beyond it.
    memory: usize,
    /// While it is on probation, the table holds at most [`CACHED_KEYS`].
    probation: Option<Probation>,
}

impl<V: Clone + Default> Table<V> {
    /// A table that stays within the cache until its keys show that a larger one would pay.
    ///
    /// A table that is drained into another must have a different `seed` than that one.
    pub fn new(memory: usize, seed: u64) -> Self {
        Table { probation: Some(Probation::default()), ..Table::growing(memory, seed) }
    }

    /// A table that keeps its keys for as long as its memory lasts.
    pub fn growing(memory: usize, seed: u64) -> Self {
        Table { slots: Slots::new(0, seed), memory, probation: None }
    }

    /// A table with no budget, which takes so many keys without a call of [`Self::make_room`].
    pub fn with_capacity(keys: usize) -> Self {
        let slots = Slots::new((2 * keys).max(FIRST_SLOTS), 1);
        Table { slots, memory: usize::MAX, probation: None }
    }

    /// Changes the budget. It must not fall below what the table has taken already.
    pub fn set_memory(&mut self, memory: usize) {
        self.memory = memory;
    }

    pub fn key_count(&self) -> usize {
        self.slots.key_count()
    }

    /// Prepares for `new_keys` more keys, and grows if it must and may. Returns false if the table
    /// has to be [drained](Self::drain) first. An empty table always makes room.
    #[inline]
    pub fn make_room(&mut self, new_keys: usize) -> bool {
        let is_empty = self.slots.key_count() == 0;
        let wanted = self.slots.key_count() + new_keys;
        if wanted > CACHED_KEYS
            && !is_empty
            && let Some(probation) = &mut self.probation
        {
            if !probation.keys_come_back(&self.slots) {
                return false;
            }
            self.probation = None;
        }
        let slot_count = self.slots.slot_count();
        if Growth::of(slot_count).at.is_reached(wanted, slot_count) {
            self.grow(wanted);
        }
        is_empty || self.has_room_for(wanted)
    }

    /// Gives `visit` the index and the value of each key, and adds the keys that are new.
    ///
    /// The caller must have [made room](Self::make_room) for all of them.
    #[inline]
    pub fn look_up(&mut self, keys: Spans, mut visit: impl FnMut(usize, &mut V)) {
        let mut probes = [Probe::default(); BATCH];
        for (index, &probe) in self.probe_all(keys, &mut probes).iter().enumerate() {
            visit(index, self.slots.value(probe, || keys.get(index)));
        }
    }

    /// Adds the keys, and returns the indexes of those that are new. The caller must have made room.
    #[inline]
    pub fn add_new<'i>(&mut self, keys: Spans, indexes: &'i mut [u8; BATCH]) -> &'i [u8] {
        let mut probes = [Probe::default(); BATCH];
        let earlier_keys = self.slots.key_count();
        for (index, &probe) in self.probe_all(keys, &mut probes).iter().enumerate() {
            // The index stays only if the count then moves past it. The remainder never wraps.
            indexes[(self.slots.key_count() - earlier_keys) % BATCH] = index as u8;
            self.slots.value(probe, || keys.get(index));
        }
        &indexes[..self.slots.key_count() - earlier_keys]
    }

    /// Gives `visit` the index and the value of each key that the table has, and adds none.
    #[inline]
    pub fn find_all<'t>(&'t self, keys: Spans, mut visit: impl FnMut(usize, &'t V)) {
        let mut probes = [Probe::default(); BATCH];
        // Hits and misses come in no order that a branch could predict. So each index is written
        // to the list, and stays there only if the count then moves past it. The remainders below
        // never wrap. They only let the compiler drop the bounds checks.
        let mut likely_hits = [0u8; BATCH];
        let mut count = 0;
        for (index, &probe) in self.probe_all(keys, &mut probes).iter().enumerate() {
            likely_hits[count % BATCH] = index as u8;
            count += usize::from(self.slots.may_have(probe));
        }
        for &index in &likely_hits[..count] {
            let index = usize::from(index) % BATCH;
            if let Some(value) = self.slots.get(probes[index], || keys.get(index)) {
                visit(index, value);
            }
        }
    }

    /// The value of one key, which is added if it is new. The caller must have made room for it.
    pub fn entry(&mut self, key: &[u8]) -> &mut V {
        let probe = self.slots.probe(key, key.len());
        self.slots.value(probe, || key)
    }

    /// Whether the table has one key.
    #[inline(always)]
    pub fn contains(&self, key: &[u8]) -> bool {
        let probe = self.slots.probe(key, key.len());
        self.slots.get(probe, || key).is_some()
    }

    /// Empties the table through `visit`, in no useful order. The slots stay allocated.
    pub fn drain<E>(&mut self, visit: impl FnMut(&[u8], V) -> Result<(), E>) -> Result<(), E> {
        self.slots.drain(visit)
    }

    /// Forgets all keys. The slots stay allocated.
    pub fn clear(&mut self) {
        self.slots.reset(self.slots.slot_count());
    }

    /// Forgets all keys, and has room for just so many, so that draining few of them is quick.
    pub fn reset_for(&mut self, keys: usize) {
        self.slots.reset(2 * keys + 1);
    }

    /// Takes the first half of each key's lookup, so that all their cache misses overlap.
    #[inline(never)]
    fn probe_all<'p>(&self, keys: Spans, probes: &'p mut [Probe; BATCH]) -> &'p [Probe] {
        for (probe, &[start, end]) in probes.iter_mut().zip(keys.spans) {
            *probe = self.slots.probe(&keys.text[start as usize..], (end - start) as usize);
        }
        let probes = &probes[..keys.spans.len()];
        // A long key costs a second cache miss, whose address is known only now that the slots
        // are arriving.
        if self.slots.long_key_bytes() > 0 {
            for &probe in probes {
                self.slots.prefetch_long_key(probe);
            }
        }
        probes
    }

    #[inline]
    fn has_room_for(&self, keys: usize) -> bool {
        let is_within_budget = self.slots.slot_bytes() + self.slots.long_key_bytes() <= self.memory;
        is_within_budget && !LoadFactor::LIMIT.is_reached(keys, self.slots.slot_count())
    }

    /// Grows as far as the budget allows, on the way to holding `wanted` keys.
    #[cold]
    fn grow(&mut self, wanted: usize) {
        let old_count = self.slots.slot_count();
        let desired = (Growth::of(old_count).factor * old_count).max(FIRST_SLOTS);
        let new_count = desired.min(self.affordable_slots());

        let is_empty = self.slots.key_count() == 0;
        let grows_by_half = 2 * new_count >= 3 * old_count;
        if is_empty && LoadFactor::LIMIT.is_reached(wanted, old_count) {
            // Draining would not help, so one batch gets its room whatever the budget.
            self.slots.rehash(new_count.max(2 * wanted + 1));
        } else if grows_by_half {
            // A smaller step would not repay moving every key.
            self.slots.rehash(new_count);
        }
    }

    /// How many slots a new array can have within the budget.
    fn affordable_slots(&self) -> usize {
        // The old array lives until its keys have moved.
        let spare = self.memory.saturating_sub(self.slots.slot_bytes());
        // More slots will bring more long keys, in a vector that grows by doubling.
        let long_bytes_per_slot = self.slots.long_key_bytes() / self.slots.slot_count().max(1);
        spare / (Slots::<V>::BYTES_PER_SLOT + 2 * long_bytes_per_slot)
    }
}
