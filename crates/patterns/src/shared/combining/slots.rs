//! A hash table with open addressing and linear probing, which never grows by itself.
//!
//! A key's hash picks its home slot. The key lies there, or in the first slot after it that was
//! free, wrapping around at the end. Keys leave only all at once, so there are no tombstones, and a
//! free slot ends every search.
//!
//! A lookup has two halves. [`Slots::probe`] hashes the key and prefetches its home slot, and
//! [`Slots::value`] or [`Slots::get`] searches from there. A caller with many keys takes the first
//! half for all of them before it takes the second for any.

use std::hint::select_unpredictable;

use protocol::prefetch::{prefetch, prefetch_end};

use super::long_keys::LongKeys;
use super::packed::{PackedKey, folded_multiply};

/// How many old slots are prefetched for at a time, while the table is rehashed.
const REHASH_BATCH: usize = 128;

#[derive(Clone, Default)]
struct Slot<V> {
    key: PackedKey,
    /// In a free slot this is the default, which is what a new key starts with.
    value: V,
}

/// The first half of a lookup. It is good until the table is next rehashed.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    key: PackedKey,
    /// The index of the key's home slot.
    home: usize,
}

pub struct Slots<V> {
    /// Of any length. The caller adds keys only while that leaves a slot free, since a search of a
    /// full table would never end.
    slots: Vec<Slot<V>>,
    long_keys: LongKeys,
    /// How many slots are taken.
    key_count: usize,
    /// Differs between tables and between sizes. Keys that arrive in the slot order of a table
    /// with the same hash would pile up in one cluster, and make probing quadratic.
    seed: u64,
}

impl<V: Clone + Default> Slots<V> {
    pub const BYTES_PER_SLOT: usize = size_of::<Slot<V>>();

    pub fn new(slot_count: usize, seed: u64) -> Self {
        let slots = vec![Slot::default(); slot_count];
        Slots { slots, long_keys: LongKeys::default(), key_count: 0, seed }
    }

    #[inline]
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn key_count(&self) -> usize {
        self.key_count
    }

    /// The memory that the slots take, whether they are free or not.
    #[inline]
    pub fn slot_bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    #[inline]
    pub fn long_key_bytes(&self) -> usize {
        self.long_keys.memory()
    }

    /// Starts to look up the first `len` bytes of `text`. Any bytes after them only add speed.
    #[inline(always)]
    pub fn probe(&self, text: &[u8], len: usize) -> Probe {
        let key = PackedKey::new(text, len);
        let home = self.home(key);
        prefetch(&self.slots, home);
        if !Self::BYTES_PER_SLOT.is_power_of_two() {
            // A slot of such a size may reach into the next cache line.
            prefetch_end(&self.slots, home);
        }
        Probe { key, home }
    }

    /// Prefetches the stored bytes with which a long key will be compared.
    ///
    /// This guesses that the key is in its home slot or in the next, and does so without a branch.
    /// A wrong guess costs only a useless prefetch.
    #[inline(always)]
    pub fn prefetch_long_key(&self, probe: Probe) {
        if let [home, next, ..] = &self.slots[probe.home..] {
            let is_at_home = home.key.shares_low_word(probe.key);
            let stored = select_unpredictable(is_at_home, home.key, next.key);
            self.long_keys.prefetch(select_unpredictable(stored.is_long(), stored.offset(), 0));
        }
    }

    /// Finishes a lookup, and adds the key with the default value if it is new.
    ///
    /// `key` returns the bytes that were probed. It is called only for a long key.
    #[inline(always)]
    pub fn value<'k>(&mut self, probe: Probe, key: impl FnOnce() -> &'k [u8]) -> &mut V {
        let index = if self.slots[probe.home].key == probe.key {
            probe.home
        } else if probe.key.is_long() {
            self.find_or_add_long(probe, key())
        } else {
            self.find_or_add_inline(probe)
        };
        &mut self.slots[index].value
    }

    /// False if the key's home slot is free, in which case the table cannot have the key.
    #[inline(always)]
    pub fn may_have(&self, probe: Probe) -> bool {
        self.slots.get(probe.home).is_some_and(|slot| !slot.key.is_free())
    }

    /// Finishes a lookup that adds nothing. `key` is as for [`Self::value`].
    #[inline(always)]
    pub fn get<'k>(&self, probe: Probe, key: impl Fn() -> &'k [u8]) -> Option<&V> {
        // A table that has never had a key may have no slots.
        let home = self.slots.get(probe.home)?;
        if home.key == probe.key {
            return Some(&home.value);
        }
        let index = if probe.key.is_long() {
            self.search(probe.home, |stored| self.holds_long_key(stored, probe, key()))
        } else {
            self.search(probe.home, |stored| stored == probe.key)
        };
        let slot = &self.slots[index];
        if slot.key.is_free() { None } else { Some(&slot.value) }
    }

    /// Forgets all keys, and makes this the number of slots.
    pub fn reset(&mut self, slot_count: usize) {
        if self.key_count > 0 {
            self.slots.clear();
        }
        self.slots.resize(slot_count, Slot::default());
        self.key_count = 0;
        self.long_keys = LongKeys::default();
    }

    /// The keys in the first `count` slots.
    pub fn keys_in_first(&self, count: usize) -> impl Iterator<Item = PackedKey> {
        self.slots[..count].iter().map(|slot| slot.key).filter(|key| !key.is_free())
    }

    /// Empties the table through `visit`, in the order of the slots.
    pub fn drain<E>(&mut self, mut visit: impl FnMut(&[u8], V) -> Result<(), E>) -> Result<(), E> {
        for slot in self.slots.iter_mut().filter(|slot| !slot.key.is_free()) {
            let Slot { key, value } = std::mem::take(slot);
            if key.is_long() {
                visit(self.long_keys.get(key.offset()), value)?;
            } else {
                visit(key.unpack(&mut [0; 16]), value)?;
            }
        }
        self.key_count = 0;
        self.long_keys = LongKeys::default();
        Ok(())
    }

    /// Moves all keys to a new array of `slot_count` slots. The bytes of long keys are not read.
    pub fn rehash(&mut self, slot_count: usize) {
        self.seed = folded_multiply(self.seed ^ slot_count as u64, 0xA076_1D64_78BD_642F);
        let mut old = std::mem::replace(&mut self.slots, vec![Slot::default(); slot_count]);
        for batch in old.chunks_mut(REHASH_BATCH) {
            // Taken and free slots come in no order that a branch could predict. So each index is
            // written to the list, and stays there only if the count then moves past it.
            let mut taken = [0; REHASH_BATCH];
            let mut count = 0;
            for (index, slot) in batch.iter().enumerate() {
                // The remainder never wraps. It only lets the compiler drop the bounds check.
                taken[count % REHASH_BATCH] = index;
                count += usize::from(!slot.key.is_free());
                prefetch(&self.slots, self.home(slot.key));
            }
            for &index in &taken[..count] {
                // The keys are distinct, so none can match.
                let free = self.search(self.home(batch[index].key), |_| false);
                self.slots[free] = std::mem::take(&mut batch[index]);
            }
        }
    }

    /// Scales the hash to the number of slots by a multiplication, which is Lemire's alternative
    /// to a remainder. Unlike a mask it allows any number, so a table can use all of its budget.
    #[inline(always)]
    fn home(&self, key: PackedKey) -> usize {
        let product = u128::from(key.hash(self.seed)) * self.slots.len() as u128;
        (product >> 64) as usize
    }

    /// The first slot from `index` on that is free, or whose key `matches`.
    #[inline(always)]
    fn search(&self, mut index: usize, matches: impl Fn(PackedKey) -> bool) -> usize {
        while !matches(self.slots[index].key) && !self.slots[index].key.is_free() {
            index = if index + 1 == self.slots.len() { 0 } else { index + 1 };
        }
        index
    }

    #[inline]
    fn find_or_add_inline(&mut self, probe: Probe) -> usize {
        let index = self.search(probe.home, |stored| stored == probe.key);
        // Writing the key over itself is harmless, and spares a branch on whether it is new.
        self.key_count += usize::from(self.slots[index].key.is_free());
        self.slots[index].key = probe.key;
        index
    }

    fn find_or_add_long(&mut self, probe: Probe, key: &[u8]) -> usize {
        let index = self.search(probe.home, |stored| self.holds_long_key(stored, probe, key));
        if self.slots[index].key.is_free() {
            let offset = self.long_keys.push(key);
            self.slots[index].key = probe.key.stored_at(offset);
            self.key_count += 1;
        }
        index
    }

    /// Whether `stored` is the long key that was probed. Bytes are compared only if hashes agree.
    #[inline]
    fn holds_long_key(&self, stored: PackedKey, probe: Probe, key: &[u8]) -> bool {
        stored.may_store(probe.key) && self.long_keys.get(stored.offset()) == key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_keys_with_the_same_hash_stay_apart() {
        let first: &[u8] = b"a key that does not fit in a slot";
        let second: &[u8] = b"another key that does not fit in one";
        let mut slots = Slots::<u8>::new(8, 1);
        // One probe for both keys is what equal hashes would give.
        let probe = slots.probe(first, first.len());
        *slots.value(probe, || first) = 1;
        assert_eq!(slots.get(probe, || second), None);
        *slots.value(probe, || second) = 2;
        assert_eq!(slots.get(probe, || first), Some(&1));
        assert_eq!(slots.get(probe, || second), Some(&2));
    }
}
