//! A hash table that keeps its keys in the order in which they came, and never grows by itself.
//!
//! The entries lie side by side, and only the small [`Index`] is sparse, as in Python's `dict`. So a
//! key takes little memory, growing moves no entry, and each key has a number that can index arrays.
//!
//! A lookup has two halves. [`Entries::probe`] hashes the key and prefetches its bucket, and
//! [`Entries::find`] or [`Entries::find_or_add`] searches from there. A caller with many keys takes
//! the first half for all of them before it takes the second for any.

use protocol::prefetch::{prefetch, prefetch_end};
use record::BATCH;

use super::index::{Home, Index};
use super::long_keys::LongKeys;
use super::packed::PackedKey;

/// The memory of so many entries is never given back.
const KEPT_ENTRIES: usize = 1 << 14;

#[derive(Default)]
struct Entry<V> {
    key: PackedKey,
    value: V,
}

/// The first half of a lookup. It is good until the index is next resized.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    key: PackedKey,
    home: Home,
}

pub struct Entries<V> {
    /// The first has no key. A wrong [guess](Index::guess) leads to it, and so needs no branch.
    entries: Vec<Entry<V>>,
    index: Index,
    long_keys: LongKeys,
}

impl<V: Default> Entries<V> {
    pub const BYTES_PER_ENTRY: usize = size_of::<Entry<V>>();

    pub fn new(slots: usize) -> Self {
        let entries = vec![Entry::default()];
        Entries { entries, index: Index::new(slots), long_keys: LongKeys::default() }
    }

    /// The size of the index. The keys must stay fewer than this.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.index.word_count()
    }

    #[inline]
    pub fn key_count(&self) -> usize {
        self.entries.len() - 1
    }

    #[inline]
    pub fn long_key_bytes(&self) -> usize {
        self.long_keys.memory()
    }

    /// The memory that it takes.
    #[inline]
    pub fn bytes(&self) -> usize {
        let index_bytes = self.slot_count() * Index::BYTES_PER_WORD;
        index_bytes + self.key_count() * Self::BYTES_PER_ENTRY + self.long_key_bytes()
    }

    /// Starts to look up the first `len` bytes of `text`. Any bytes after them only add speed.
    #[inline(always)]
    pub fn probe(&self, text: &[u8], len: usize) -> Probe {
        let key = PackedKey::new(text, len);
        Probe { key, home: self.index.home(key.hash()) }
    }

    /// Prefetches the entry that a probe is likely to lead to.
    #[inline(always)]
    pub fn prefetch_entry(&self, probe: Probe) {
        let likely = self.index.guess(probe.home);
        prefetch(&self.entries, likely);
        if !Self::BYTES_PER_ENTRY.is_power_of_two() {
            // An entry of such a size may reach into the next cache line.
            prefetch_end(&self.entries, likely);
        }
    }

    /// Prefetches the stored bytes with which a long key is likely to be compared.
    #[inline(always)]
    pub fn prefetch_long_key(&self, probe: Probe) {
        let stored = self.entries[self.index.guess(probe.home)].key;
        let offset = std::hint::select_unpredictable(stored.is_long(), stored.offset(), 0);
        self.long_keys.prefetch(offset);
    }

    /// False if the index alone shows that the table does not have the key.
    #[inline(always)]
    pub fn may_have(&self, probe: Probe) -> bool {
        (self.index.guess(probe.home) != 0) | self.index.is_full_at(probe.home)
    }

    /// Finishes a lookup, and gives the key's number. `key` returns the bytes that were probed. It
    /// is called only for a long key.
    #[inline(always)]
    pub fn find<'k>(&self, probe: Probe, key: impl Fn() -> &'k [u8]) -> Option<usize> {
        self.search(probe, key).ok()
    }

    /// The same, but a key that is new is added, with the default value.
    #[inline(always)]
    pub fn find_or_add<'k>(&mut self, probe: Probe, key: impl Fn() -> &'k [u8]) -> usize {
        self.search(probe, &key).unwrap_or_else(
            #[inline(always)]
            |home| {
                let mut stored = probe.key;
                if stored.is_long() {
                    stored = stored.stored_at(self.push_long_key(key()));
                }
                self.index.insert(home, self.entries.len());
                self.entries.push(Entry { key: stored, value: V::default() });
                self.key_count() - 1
            },
        )
    }

    #[inline(never)]
    fn push_long_key(&mut self, key: &[u8]) -> usize {
        // Long keys may need the memory that more entries have taken before the last drain.
        if self.long_key_bytes() == 0 {
            self.entries.shrink_to(KEPT_ENTRIES);
        }
        self.long_keys.push(key)
    }

    #[inline(always)]
    fn search<'k>(&self, probe: Probe, key: impl Fn() -> &'k [u8]) -> Result<usize, Home> {
        let likely = self.index.guess(probe.home);
        if self.holds(likely, probe, &key) {
            return Ok(likely - 1);
        }
        Ok(self.index.search(probe.home, |entry| self.holds(entry, probe, &key))? - 1)
    }

    #[inline(always)]
    fn holds<'k>(&self, entry: usize, probe: Probe, key: &impl Fn() -> &'k [u8]) -> bool {
        let stored = self.entries[entry].key;
        // The bytes of a long key are compared only if the hashes agree.
        stored == probe.key
            || (stored.may_store(probe.key) && self.long_keys.get(stored.offset()) == key())
    }

    #[inline(always)]
    pub fn value(&self, number: usize) -> &V {
        &self.entries[number + 1].value
    }

    #[inline(always)]
    pub fn value_mut(&mut self, number: usize) -> &mut V {
        &mut self.entries[number + 1].value
    }

    /// The keys in about one of so many parts. A key's hash decides whether it is among them.
    pub fn sample(&self, parts: usize) -> impl Iterator<Item = PackedKey> {
        self.index.sample(parts).map(|entry| self.entries[entry].key)
    }

    /// Forgets all keys, and has so many slots from now on.
    pub fn reset(&mut self, slots: usize) {
        self.entries.truncate(1);
        self.index.reset(slots);
        self.long_keys = LongKeys::default();
    }

    /// Empties the table through `visit`, in the order of the keys' numbers.
    #[inline]
    pub fn drain<E>(&mut self, mut visit: impl FnMut(&[u8], V) -> Result<(), E>) -> Result<(), E> {
        let mut buffer = [0; 16];
        let visited = self.entries[1..].iter_mut().try_for_each(|Entry { key, value }| {
            let is_long = key.is_long();
            let key =
                if is_long { self.long_keys.get(key.offset()) } else { key.unpack(&mut buffer) };
            visit(key, std::mem::take(value))
        });
        self.reset(self.slot_count());
        visited
    }

    /// Builds the index anew with so many slots. The bytes of long keys are not read.
    pub fn resize_index(&mut self, slots: usize) {
        self.index.reset(slots);
        let mut homes = [Home::default(); BATCH];
        for (first, batch) in (1..).step_by(BATCH).zip(self.entries[1..].chunks(BATCH)) {
            for (home, entry) in homes.iter_mut().zip(batch) {
                *home = self.index.home(entry.key.hash());
            }
            for (entry, &home) in (first..).zip(&homes[..batch.len()]) {
                self.index.insert(home, entry);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_keys_with_the_same_hash_stay_apart() {
        let first: &[u8] = b"a key that does not fit in an entry";
        let second: &[u8] = b"another key that does not fit in one";
        let mut entries = Entries::<()>::new(8);
        // One probe for both keys is what equal hashes would give.
        let probe = entries.probe(first, first.len());
        assert_eq!(entries.find_or_add(probe, || first), 0);
        assert_eq!(entries.find(probe, || second), None);
        assert_eq!(entries.find_or_add(probe, || second), 1);
        assert_eq!(entries.find(probe, || first), Some(0));
        assert_eq!(entries.find(probe, || second), Some(1));
    }
}
