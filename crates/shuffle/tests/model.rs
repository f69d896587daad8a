//! The shuffle against a stable sort in memory, with buffers so small that ten records spill.

use std::collections::BTreeMap;
use std::io;

use proptest::collection::vec;
use proptest::prelude::*;
use tabmill_shuffle::{Record, Run, Sorter, Store, by_partition, merge};

/// The number of partitions, and the bytes of the sort buffer, the store and the merge.
#[derive(Clone, Debug)]
struct Limits {
    partitions: u32,
    buffer: usize,
    store: usize,
    merge: usize,
}

fn limits() -> impl Strategy<Value = Limits> {
    // A partition number takes another byte of a sort entry beyond 1, 256 and 65,536 partitions.
    let partitions = prop_oneof![1..4u32, Just(256), Just(257), Just(70_000)];
    let merge = prop_oneof![1..100usize, Just(100_000), Just(1 << 20)];
    (partitions, prop_oneof![1..400usize, Just(1 << 20)], 0..2000usize, merge)
        .prop_map(|(partitions, buffer, store, merge)| Limits { partitions, buffer, store, merge })
}

/// Keys that often tie, share long prefixes, or differ only in trailing zeros.
fn keys() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let tail = vec(prop_oneof![Just(0u8), Just(b'a'), Just(0xff)], 0..5);
    let shared = prop_oneof![Just(0), 0..30usize];
    vec((shared, tail).prop_map(|(shared, tail)| [vec![b'k'; shared], tail].concat()), 0..200)
}

/// The last partition, or for a key of odd length one that differs from it in the lowest byte.
fn partition_of(key: &[u8], partitions: u32) -> u32 {
    let before_last = if key.len().is_multiple_of(2) { 0 } else { 255 % partitions };
    partitions - 1 - before_last
}

#[derive(Clone, Debug, PartialEq)]
struct Row {
    partition: u32,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl Row {
    fn in_first_partition(key: &[u8], value: Vec<u8>) -> Row {
        Row { partition: 0, key: key.to_vec(), value }
    }
}

/// The model.
fn stably_sorted(rows: &[Row]) -> Vec<Row> {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| a.partition.cmp(&b.partition).then(a.key.cmp(&b.key)));
    rows
}

struct Shuffled {
    rows: Vec<Row>,
    spilled_bytes: u64,
}

/// Shuffles `rows`, making each run with `spill`.
fn shuffle(
    rows: &[Row],
    limits: &Limits,
    spill: impl Fn(&mut Sorter) -> io::Result<Run>,
) -> Shuffled {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path(), limits.store);
    let mut sorter = Sorter::new(&store, limits.partitions, limits.buffer);
    let mut runs = Vec::new();
    for row in rows {
        let bytes = [&row.key[..], &row.value].concat();
        sorter.push(row.partition, Record { bytes: &bytes, key_len: row.key.len() });
        if sorter.is_full() {
            runs.push(spill(&mut sorter).unwrap());
        }
    }
    runs.push(spill(&mut sorter).unwrap());

    let mut found = Vec::new();
    let partitions = (0..).zip(by_partition(&runs, limits.partitions));
    for (partition, segments) in partitions.filter(|(_, segments)| !segments.is_empty()) {
        let mut merged = merge(&store, &segments, limits.merge).unwrap();
        while let Some(record) = merged.next_record().unwrap() {
            let (key, value) = record.bytes.split_at(record.key_len);
            found.push(Row { partition, key: key.to_vec(), value: value.to_vec() });
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "spill files have no names");
    Shuffled { rows: found, spilled_bytes: store.spilled_bytes() }
}

/// Each key with its number as a value of one byte, which shows whether equal keys keep order.
fn numbered(keys: Vec<Vec<u8>>, partitions: u32) -> Vec<Row> {
    let mut rows = Vec::new();
    for (key, number) in keys.into_iter().zip(0..PADDING) {
        rows.push(Row { partition: partition_of(&key, partitions), key, value: vec![number] });
    }
    rows
}

/// A byte that is no row's number.
const PADDING: u8 = u8::MAX;

/// Spills through a combiner that joins the numbers of each key, and adds `padding` bytes.
fn spill_joined(sorter: &mut Sorter, padding: usize) -> io::Result<Run> {
    sorter.spill_through(|sorted, run| {
        let records: Vec<_> = sorted.collect();
        for group in records.chunk_by(|a, b| a.key() == b.key()) {
            let mut bytes = group[0].key().to_vec();
            for record in group {
                bytes.extend(&record.bytes[record.key_len..]);
            }
            bytes.resize(bytes.len() + padding, PADDING);
            run.push(Record { bytes: &bytes, key_len: group[0].key_len })?;
        }
        Ok(())
    })
}

/// The numbers of each partition and key, in the order in which they come.
fn numbers_by_key(rows: Vec<Row>) -> BTreeMap<(u32, Vec<u8>), Vec<u8>> {
    let mut numbers: BTreeMap<_, Vec<u8>> = BTreeMap::new();
    for row in rows {
        let unpadded = row.value.into_iter().filter(|&byte| byte != PADDING);
        numbers.entry((row.partition, row.key)).or_default().extend(unpadded);
    }
    numbers
}

proptest! {
    #[test]
    fn equals_a_stable_sort(keys in keys(), limits in limits()) {
        let rows = numbered(keys, limits.partitions);
        let found = shuffle(&rows, &limits, |sorter| sorter.spill());
        prop_assert_eq!(found.rows, stably_sorted(&rows));
    }

    #[test]
    fn a_combiner_may_shrink_or_grow_a_run(
        keys in keys(),
        limits in limits(),
        padding in 0..40usize,
    ) {
        let rows = numbered(keys, limits.partitions);
        let found = shuffle(&rows, &limits, |sorter| spill_joined(sorter, padding));
        prop_assert_eq!(&found.rows, &stably_sorted(&found.rows));
        prop_assert_eq!(numbers_by_key(found.rows), numbers_by_key(rows));
    }
}

/// Checks a shuffle in which every run goes to disk, and returns how many bytes it wrote there.
fn spilled_bytes(rows: &[Row], buffer: usize, merge: usize) -> u64 {
    let limits = Limits { partitions: 1, buffer, store: 0, merge };
    let found = shuffle(rows, &limits, |sorter| sorter.spill());
    // The rows are too many to print.
    assert!(found.rows == stably_sorted(rows));
    found.spilled_bytes
}

#[test]
fn a_narrow_merge_takes_several_passes() {
    let rows: Vec<_> =
        (0..160).rev().map(|n| Row::in_first_partition(&[n], vec![n; 999])).collect();
    // Sixteen runs of ten records, merged two at a time, take three passes before the last.
    let in_one_pass = spilled_bytes(&rows, 10_000, 1 << 20);
    let times_written = spilled_bytes(&rows, 10_000, 1) as f64 / in_one_pass as f64;
    assert!((3.99..4.01).contains(&times_written), "{times_written}");
}

#[test]
fn long_records_narrow_the_merge() {
    let rows: Vec<_> = (0..8).map(|n| Row::in_first_partition(&[n], vec![n; 300_000])).collect();
    // Only three of the eight runs can be read at once, so most are written a second time.
    assert!(spilled_bytes(&rows, 1, 1 << 20) > 12 * 300_000);
}

#[test]
fn records_straddle_the_blocks_of_a_run_on_disk() {
    let row = |n: u32| {
        let scrambled = n * 7919 % 20_000;
        Row::in_first_partition(&scrambled.to_be_bytes(), vec![7; n as usize % 23])
    };
    let rows: Vec<_> = (0..20_000).map(row).collect();
    assert!(spilled_bytes(&rows, 200_000, 1) > 200_000);
}
