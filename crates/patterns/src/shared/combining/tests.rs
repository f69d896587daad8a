//! Each kind of table against a `HashMap`, on enough keys that it grows and is drained.
//!
//! The tests count the growths and the drains, so none can pass by staying small.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;

use proptest::prelude::*;
use record::{BATCH, Keys, Spans};

use super::entries::Entries;
use super::long_keys::LENGTH_BYTES;
use super::packed::{INLINE_BYTES, folded_multiply};
use super::probation::CACHED_KEYS;
use super::set::KeySet;
use super::table::{FIRST_SLOTS, LARGE_SLOTS, MAX_TABLE_BYTES, Table};

const LONGEST_KEY: usize = 48;

#[derive(Clone, Copy, Debug)]
enum Lengths {
    Inline,
    Long,
    Mixed,
}

/// A numbered supply of keys.
#[derive(Clone, Copy, Debug)]
struct KeySource {
    lengths: Lengths,
    seed: u64,
}

impl KeySource {
    fn of_all_lengths(seed: u64) -> [KeySource; 3] {
        [Lengths::Inline, Lengths::Long, Lengths::Mixed].map(|lengths| KeySource { lengths, seed })
    }

    /// A pseudo-random number below `bound`, which is the same for the same `index`.
    fn random(self, index: usize, bound: usize) -> usize {
        let mixed = folded_multiply(self.seed ^ index as u64, 0x9E37_79B9_7F4A_7C15);
        folded_multiply(mixed, 0xA076_1D64_78BD_642F) as usize % bound
    }

    /// Different numbers give different keys. The rest of a key is padding before or after its
    /// number, of the bytes that a packed key has as its own padding and as the tag of a long key.
    fn key(self, number: usize) -> Vec<u8> {
        let mut key = number.to_string().into_bytes();
        let lengths = match self.lengths {
            Lengths::Inline => key.len()..INLINE_BYTES + 1,
            Lengths::Long => INLINE_BYTES + 1..LONGEST_KEY + 1,
            Lengths::Mixed => key.len()..2 * INLINE_BYTES,
        };
        let digits = key.len();
        let padding = if number.is_multiple_of(2) { 0 } else { 0xFF };
        key.resize(lengths.start + self.random(number, lengths.len()), padding);
        if number.is_multiple_of(3) {
            key.rotate_left(digits);
        }
        key
    }

    /// The first `count` keys, each once.
    fn distinct(self, count: usize) -> Vec<Vec<u8>> {
        (0..count).map(|number| self.key(number)).collect()
    }

    /// `count` keys, drawn at random from the first `distinct`.
    fn scattered(self, count: usize, distinct: usize) -> Vec<Vec<u8>> {
        (0..count).map(|index| self.key(self.random(!index, distinct))).collect()
    }
}

fn as_batch<'a>(keys: &[Vec<u8>], buffer: &'a mut Keys) -> Spans<'a> {
    for key in keys {
        buffer.begin().extend_from_slice(key);
        buffer.keep();
    }
    buffer.take()
}

/// A table that counts keys, and beside it the model of what it must hold.
struct Checked {
    table: Table<u64>,
    /// The counts since the last drain.
    model: HashMap<Vec<u8>, u64>,
    /// How often the table grew while it had keys to move.
    growths: usize,
    /// How often the table refused to make room, and was drained.
    flushes: usize,
    most_keys: usize,
    most_bytes: usize,
}

impl Checked {
    /// Counts `keys`, most of them in batches of many sizes and some one by one.
    fn count(table: Table<u64>, keys: &[Vec<u8>]) -> Checked {
        let model = HashMap::new();
        let mut checked =
            Checked { table, model, growths: 0, flushes: 0, most_keys: 0, most_bytes: 0 };
        let mut rest = keys;
        for size in [BATCH, 1, BATCH - 1, 0, 37].into_iter().cycle() {
            let (batch, later) = rest.split_at(size.min(rest.len()));
            checked.make_room(batch.len());
            checked.add(batch);
            rest = later;
            if rest.is_empty() {
                break;
            }
        }
        checked.check_lookups(keys);
        checked.drain();
        checked
    }

    fn make_room(&mut self, keys: usize) {
        let slots_before = self.table.entries.slot_count();
        let has_room = self.table.make_room(keys);
        if self.table.entries.slot_count() > slots_before && !self.model.is_empty() {
            self.growths += 1;
        }
        if !has_room {
            self.flushes += 1;
            self.drain();
            assert!(self.table.make_room(keys), "an empty table must make room");
        }
    }

    fn add(&mut self, batch: &[Vec<u8>]) {
        let mut add_one = |key: &Vec<u8>, count: &mut u64| {
            let wanted = self.model.entry(key.clone()).or_default();
            assert_eq!(count, wanted, "the count of {key:?}");
            *count += 1;
            *wanted += 1;
        };
        if let [key] = batch {
            add_one(key, self.table.entry(key));
        } else {
            let mut buffer = Keys::default();
            let keys = as_batch(batch, &mut buffer);
            self.table.look_up(keys, |index, count| add_one(&batch[index], count));
        }
        let entries = &self.table.entries;
        assert_eq!(entries.key_count(), self.model.len());
        self.most_keys = self.most_keys.max(entries.key_count());
        self.most_bytes = self.most_bytes.max(entries.bytes());
    }

    /// Looks up some of `keys` without adding any. Those that were drained must be missing.
    fn check_lookups(&self, keys: &[Vec<u8>]) {
        for batch in keys.chunks(BATCH).step_by(8) {
            let mut found = vec![None; batch.len()];
            let mut buffer = Keys::default();
            let spans = as_batch(batch, &mut buffer);
            self.table.find_all(spans, |index, count| found[index] = Some(count));
            for (key, found) in batch.iter().zip(found) {
                assert_eq!(found, self.model.get(key), "the count of {key:?}");
                assert_eq!(self.table.contains(key), found.is_some(), "whether it has {key:?}");
            }
        }
    }

    /// Checks that the table gives up exactly the model's keys and counts, each once.
    fn drain(&mut self) {
        let Ok(()) = self.table.drain(|key, count| {
            assert_eq!(self.model.remove(key), Some(count), "the count of {key:?}");
            Ok::<(), Infallible>(())
        });
        assert_eq!(self.model.len(), 0, "keys were lost");
    }
}

/// Passes `keys` through a set, one by one or in batches, and returns the keys of each flush. The
/// last is that of `finish`.
fn flushes_of_set(keys: &[Vec<u8>], memory: usize, one_by_one: bool) -> Vec<Vec<Vec<u8>>> {
    let mut set = KeySet::new(memory);
    let mut flushes = Vec::new();
    for batch in keys.chunks(BATCH) {
        let mut emitted = Vec::new();
        let mut emit = |key: &[u8]| {
            emitted.push(key.to_vec());
            Ok(())
        };
        if one_by_one {
            for key in batch {
                set.add(appending(b"withdrawn", false), &mut emit).unwrap();
                set.add(appending(key, true), &mut emit).unwrap();
            }
        } else {
            set.add_all(as_batch(batch, &mut Keys::default()), emit).unwrap();
        }
        if !emitted.is_empty() {
            flushes.push(emitted);
        }
    }
    let mut last = Vec::new();
    let finished = set.finish(|key| {
        last.push(key.to_vec());
        Ok(())
    });
    finished.unwrap();
    flushes.push(last);
    flushes
}

/// A writer of one key for [`KeySet::add`].
fn appending(key: &[u8], keep: bool) -> impl FnOnce(&mut Vec<u8>) -> anyhow::Result<bool> {
    move |into| {
        into.extend_from_slice(key);
        Ok(keep)
    }
}

proptest! {
    // A case has tens of thousands of keys of each length, and a smaller seed is no simpler.
    #![proptest_config(ProptestConfig { cases: 2, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn a_growing_table_grows_to_its_budget_and_then_flushes(
        seed: u64,
        memory in 450_000..600_000usize,
    ) {
        for source in KeySource::of_all_lengths(seed) {
            let keys = source.scattered(30_000, 25_000);
            let checked = Checked::count(Table::growing(memory), &keys);
            prop_assert!(checked.growths >= 2, "{source:?}");
            prop_assert!(checked.flushes >= 1, "{source:?}");
            let one_batch = BATCH * (Entries::<u64>::BYTES_PER_ENTRY + LENGTH_BYTES + LONGEST_KEY);
            prop_assert!(checked.most_bytes <= memory + one_batch, "{source:?}");
        }
    }

    #[test]
    fn a_table_on_probation_stays_small_while_keys_do_not_come_back(seed: u64) {
        for source in KeySource::of_all_lengths(seed) {
            let keys = source.distinct(3 * CACHED_KEYS + 1);
            let checked = Checked::count(Table::new(MAX_TABLE_BYTES), &keys);
            prop_assert!(checked.growths >= 2, "{source:?}");
            prop_assert!(checked.flushes >= 3, "{source:?}");
            prop_assert!(checked.most_keys <= CACHED_KEYS, "{source:?}");
        }
    }

    #[test]
    fn a_table_on_probation_outgrows_the_cache_once_keys_come_back(seed: u64) {
        for source in KeySource::of_all_lengths(seed) {
            let keys = source.scattered(36_000, 2 * CACHED_KEYS);
            let checked = Checked::count(Table::new(MAX_TABLE_BYTES), &keys);
            // One flush samples the keys, and the next sample finds about half of them again.
            prop_assert_eq!(checked.flushes, 1, "{:?}", source);
            prop_assert!(checked.growths >= 3, "{source:?}");
            prop_assert!(checked.most_keys > CACHED_KEYS, "{source:?}");
        }
    }

    #[test]
    fn a_table_with_a_capacity_grows_only_beyond_it(seed: u64, capacity in 1000..3000usize) {
        for source in KeySource::of_all_lengths(seed) {
            let keys = source.distinct(5 * capacity);
            let within = Checked::count(Table::with_capacity(capacity), &keys[..capacity - 1]);
            prop_assert_eq!(within.growths + within.flushes, 0, "{:?}", source);

            let beyond = Checked::count(Table::with_capacity(capacity), &keys);
            prop_assert!(beyond.growths >= 2, "{source:?}");
            prop_assert_eq!(beyond.flushes, 0, "{:?}", source);
        }
    }

    #[test]
    fn a_set_grows_and_flushes_and_loses_no_key(seed: u64, memory in 200_000..300_000usize) {
        for source in KeySource::of_all_lengths(seed) {
            let keys = source.scattered(15_000, 20_000);
            let wanted: HashSet<_> = keys.iter().collect();
            for one_by_one in [false, true] {
                let flushes = flushes_of_set(&keys, memory, one_by_one);
                prop_assert!(flushes.len() >= 2, "{source:?}");
                // Only a set that has grown can hold more keys than it had slots at first.
                prop_assert!(flushes[0].len() > FIRST_SLOTS, "{source:?}");
                let first: HashSet<_> = flushes[0].iter().collect();
                prop_assert_eq!(first.len(), flushes[0].len(), "{:?}", source);
                let emitted: HashSet<_> = flushes.iter().flatten().collect();
                prop_assert!(emitted == wanted, "{source:?}");
            }
        }
    }
}

/// Keys around the longest inline length, many of which differ only in trailing zeros.
fn similar_keys() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let tail = prop::collection::vec(prop_oneof![Just(0u8), 0..9u8], 0..4);
    let key = (0..20usize, tail).prop_map(|(shared, tail)| [vec![0xFF; shared], tail].concat());
    prop::collection::vec(key, 1000..1500)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn a_budget_too_small_for_a_batch_still_gives_right_counts(
        keys in similar_keys(),
        memory in 0..2000usize,
    ) {
        prop_assert!(Checked::count(Table::new(memory), &keys).flushes >= 1);
    }
}

/// The model here is that each key's value is its own number, since a `HashMap` would be slow.
#[test]
fn a_large_table_doubles_when_it_is_half_full() {
    let key = |number: u32| {
        let mut key = [0xFF; INLINE_BYTES + 1];
        key[..4].copy_from_slice(&number.to_le_bytes());
        let len = if number.is_multiple_of(8) { INLINE_BYTES + 1 } else { INLINE_BYTES };
        key[..len].to_vec()
    };
    let mut table = Table::<u32>::with_capacity(LARGE_SLOTS / 2);
    let half = (LARGE_SLOTS / 2) as u32;
    for number in 0..half {
        assert!(table.make_room(1));
        *table.entry(&key(number)) = number;
    }
    assert_eq!(table.entries.slot_count(), LARGE_SLOTS);
    assert!(table.make_room(1));
    assert_eq!(table.entries.slot_count(), 2 * LARGE_SLOTS);
    for number in 0..half {
        assert_eq!(*table.entry(&key(number)), number);
    }
    assert_eq!(table.entries.key_count(), half as usize);
}

#[test]
fn keys_that_come_in_runs_get_the_same_numbers_as_any() {
    for source in KeySource::of_all_lengths(7) {
        // Now and then a key comes back after a few others.
        let number_at = |index: usize| index / 4 + source.random(index, 3) / 2;
        let keys: Vec<_> = (0..12 * CACHED_KEYS).map(|at| source.key(number_at(at))).collect();
        let mut table = Table::<()>::new(MAX_TABLE_BYTES);
        let mut model = HashMap::new();
        let mut flushes = 0;
        for batch in keys.chunks(BATCH - 1) {
            if !table.make_room(batch.len()) {
                table.clear();
                model.clear();
                flushes += 1;
            }
            let mut numbers = [0; BATCH];
            table.number(as_batch(batch, &mut Keys::default()), &mut numbers);
            for (key, number) in batch.iter().zip(numbers) {
                let next = model.len() as u32;
                assert_eq!(number, *model.entry(key).or_insert(next), "{key:?}");
            }
        }
        assert!(flushes >= 2);
    }
}
