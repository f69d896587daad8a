//! The combining table as patterns use it: lookups in batches, within a budget of memory.
//!
//! A lookup never grows the index, so the inner loop has no check for that. The caller asks for
//! room before each batch instead:
//!
//! ```text
//! while !table.make_room(batch.len()) { table.drain(emit) }
//! table.look_up(batch, update)
//! ```

use record::{BATCH, Spans};

use super::entries::{Entries, Probe};
use super::index::Index;
use super::packed::PackedKey;
use super::probation::{CACHED_KEYS, Probation};

/// A larger table no longer saves the shuffle more than it costs to fill.
pub const MAX_TABLE_BYTES: usize = 256 << 20;

/// How many slots a table starts with, if its budget allows.
pub(super) const FIRST_SLOTS: usize = 1 << 10;

/// An index grows fourfold while it has fewer slots than this, and then only twofold.
pub(super) const LARGE_SLOTS: usize = 1 << 19;

/// A hash table from byte keys to values, which start as their default.
///
/// Its keys are numbered from 0 in the order in which they come, and are drained in that order.
pub struct Table<V> {
    pub(super) entries: Entries<V>,
    /// The budget in bytes. It is checked between batches, so the keys of one may go beyond it.
    memory: usize,
    /// While it is on probation, the table holds at most [`CACHED_KEYS`].
    probation: Option<Probation>,
}

impl<V: Default> Table<V> {
    /// A table that stays within the cache until its keys show that a larger one would pay.
    pub fn new(memory: usize) -> Self {
        Table { probation: Some(Probation::default()), ..Table::growing(memory) }
    }

    /// A table that keeps its keys for as long as its memory lasts.
    pub fn growing(memory: usize) -> Self {
        Table { entries: Entries::new(0), memory, probation: None }
    }

    /// A table with no budget, which takes so many keys without a call of [`Self::make_room`].
    pub fn with_capacity(keys: usize) -> Self {
        let entries = Entries::new((2 * keys).max(FIRST_SLOTS));
        Table { entries, memory: usize::MAX, probation: None }
    }

    /// Changes the budget. It must not fall below what the table has taken already.
    pub fn set_memory(&mut self, memory: usize) {
        self.memory = memory;
    }

    pub fn key_count(&self) -> usize {
        self.entries.key_count()
    }

    /// Prepares for `new_keys` more keys, and grows if it must and may. Returns false if the table
    /// has to be [drained](Self::drain) first. An empty table always makes room.
    #[inline]
    pub fn make_room(&mut self, new_keys: usize) -> bool {
        let is_empty = self.key_count() == 0;
        let wanted = self.key_count() + new_keys;
        if wanted > CACHED_KEYS
            && !is_empty
            && let Some(probation) = &mut self.probation
        {
            if !probation.keys_come_back(&self.entries) {
                return false;
            }
            self.probation = None;
        }
        let is_over_half_full = 2 * wanted > self.entries.slot_count();
        if is_over_half_full {
            self.grow(wanted);
        }
        is_empty || (self.entries.bytes() <= self.memory && !self.is_crowded_with(wanted))
    }

    /// Gives `visit` the index and the value of each key, and adds the keys that are new.
    ///
    /// The caller must have [made room](Self::make_room) for all of them, as for each method that
    /// adds keys.
    #[inline]
    pub fn look_up(&mut self, keys: Spans, mut visit: impl FnMut(usize, &mut V)) {
        let mut probes = [Probe::default(); BATCH];
        for (index, &probe) in self.probe_all(keys, &mut probes).iter().enumerate() {
            let number = self.entries.find_or_add(probe, || keys.get(index));
            visit(index, self.entries.value_mut(number));
        }
    }

    /// Puts the number of each key at the start of `numbers`, and adds the keys that are new.
    #[inline]
    pub fn number(&mut self, keys: Spans, numbers: &mut [u32; BATCH]) {
        // A table stays on probation with many keys only if equal keys come together.
        if self.probation.as_ref().is_some_and(Probation::has_drained) {
            self.number_by_runs(keys, numbers);
        } else {
            self.number_each(keys, numbers);
        }
    }

    #[inline(never)]
    fn number_each(&mut self, keys: Spans, numbers: &mut [u32; BATCH]) {
        let mut probes = [Probe::default(); BATCH];
        let probes = self.probe_all(keys, &mut probes);
        for (index, (&probe, number)) in probes.iter().zip(numbers).enumerate() {
            *number = self.entries.find_or_add(probe, || keys.get(index)) as u32;
        }
    }

    /// The same, with one lookup for each run of equal keys. Whether a key repeats the one before
    /// it cannot be predicted, so no branch depends on that. The remainders never wrap.
    #[inline(never)]
    fn number_by_runs(&mut self, keys: Spans, numbers: &mut [u32; BATCH]) {
        let mut firsts = [[0, 0]; BATCH];
        let mut run_count = 0;
        let mut previous = PackedKey::default();
        for (&span @ [start, end], run) in keys.spans.iter().zip(&mut *numbers) {
            let key = PackedKey::new(&keys.text[start as usize..], (end - start) as usize);
            firsts[run_count % BATCH] = span;
            run_count += usize::from(!key.is_surely(previous));
            *run = run_count as u32 - 1;
            previous = key;
        }
        let mut numbers_of_runs = [0; BATCH];
        self.number_each(Spans { spans: &firsts[..run_count], ..keys }, &mut numbers_of_runs);
        for number in &mut numbers[..keys.spans.len()] {
            *number = numbers_of_runs[*number as usize % BATCH];
        }
    }

    /// Adds the keys, and returns the indexes of those that are new.
    #[inline]
    pub fn add_new<'i>(&mut self, keys: Spans, indexes: &'i mut [u8; BATCH]) -> &'i [u8] {
        let mut probes = [Probe::default(); BATCH];
        let earlier_keys = self.key_count();
        for (index, &probe) in self.probe_all(keys, &mut probes).iter().enumerate() {
            // The index stays only if the count then moves past it. The remainder never wraps.
            indexes[(self.key_count() - earlier_keys) % BATCH] = index as u8;
            self.entries.find_or_add(probe, || keys.get(index));
        }
        &indexes[..self.key_count() - earlier_keys]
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
            count += usize::from(self.entries.may_have(probe));
        }
        for &index in &likely_hits[..count] {
            let index = usize::from(index) % BATCH;
            if let Some(number) = self.entries.find(probes[index], || keys.get(index)) {
                visit(index, self.entries.value(number));
            }
        }
    }

    /// The number of one key, which is added if it is new.
    pub fn number_of(&mut self, key: &[u8]) -> usize {
        let probe = self.entries.probe(key, key.len());
        self.entries.find_or_add(probe, || key)
    }

    /// The value of one key, which is added if it is new.
    pub fn entry(&mut self, key: &[u8]) -> &mut V {
        let number = self.number_of(key);
        self.entries.value_mut(number)
    }

    /// Whether the table has one key.
    #[inline(always)]
    pub fn contains(&self, key: &[u8]) -> bool {
        let probe = self.entries.probe(key, key.len());
        self.entries.find(probe, || key).is_some()
    }

    /// Empties the table through `visit`. The index keeps its size.
    #[inline]
    pub fn drain<E>(&mut self, visit: impl FnMut(&[u8], V) -> Result<(), E>) -> Result<(), E> {
        self.entries.drain(visit)
    }

    /// The same, but `visit` gets each key with its number.
    #[inline]
    pub fn drain_numbered<E>(
        &mut self,
        mut visit: impl FnMut(&[u8], usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut count = 0;
        self.drain(|key, _| {
            count += 1;
            visit(key, count - 1)
        })
    }

    /// Forgets all keys. The index keeps its size.
    pub fn clear(&mut self) {
        self.entries.reset(self.entries.slot_count());
    }

    /// Forgets all keys, and has room for just so many, so that clearing it again is quick.
    pub fn reset_for(&mut self, keys: usize) {
        self.entries.reset(2 * keys + 1);
    }

    /// Takes the first half of each key's lookup, so that all their cache misses overlap.
    #[inline(never)]
    fn probe_all<'p>(&self, keys: Spans, probes: &'p mut [Probe; BATCH]) -> &'p [Probe] {
        for (probe, &[start, end]) in probes.iter_mut().zip(keys.spans) {
            *probe = self.entries.probe(&keys.text[start as usize..], (end - start) as usize);
        }
        let probes = &probes[..keys.spans.len()];
        // The address of an entry is known only once its bucket has arrived, and that of a long key
        // only once its entry has.
        if self.key_count() > 2 * CACHED_KEYS {
            probes.iter().for_each(|&probe| self.entries.prefetch_entry(probe));
            if self.entries.long_key_bytes() > 8 * self.key_count() {
                probes.iter().for_each(|&probe| self.entries.prefetch_long_key(probe));
            }
        }
        probes
    }

    /// Searches slow down steeply in an index that is over three quarters full.
    #[inline]
    fn is_crowded_with(&self, keys: usize) -> bool {
        4 * keys > 3 * self.entries.slot_count()
    }

    /// Grows the index as far as the budget allows, on the way to holding `wanted` keys.
    #[cold]
    fn grow(&mut self, wanted: usize) {
        let old_count = self.entries.slot_count();
        let factor = if old_count < LARGE_SLOTS { 4 } else { 2 };
        let new_count = (factor * old_count).max(FIRST_SLOTS).min(self.affordable_slots());

        let grows_by_a_quarter = 4 * new_count >= 5 * old_count;
        if self.key_count() == 0 && self.is_crowded_with(wanted) {
            // Draining would not help, so one batch gets its room whatever the budget.
            self.entries.resize_index(new_count.max(2 * wanted + 1));
        } else if grows_by_a_quarter {
            // A smaller step would not repay placing every key again.
            self.entries.resize_index(new_count);
        }
    }

    /// How many slots the budget allows, if keys like those so far are to fill half of them.
    fn affordable_slots(&self) -> usize {
        let long_bytes_per_key = self.entries.long_key_bytes() / self.key_count().max(1);
        let bytes_per_key = Entries::<V>::BYTES_PER_ENTRY + long_bytes_per_key;
        (self.memory / (Index::BYTES_PER_WORD + bytes_per_key / 2)).min(Index::MAX_WORDS)
    }
}
