//! The shuffle against a stable sort in memory, with buffers so small that ten records spill.

use std::collections::BTreeMap;
use std::io;

use proptest::collection::vec;
use proptest::prelude::*;
use tabmill_shuffle::{Record, Run, Sorter, Store, by_partition, merge};

#[derive(Clone, Debug)]
struct Limits {
    partitions: u32,
    buffer: usize,
    store: usize,
    merge: usize,
}

fn limits() -> impl Strategy<Value = Limits> {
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

fn partition_of(key: &[u8], partitions: u32) -> u32 {
    partitions - 1 - (key.len() as u32 % 2 * 255) % partitions
}

type Row = (u32, Vec<u8>, Vec<u8>);

fn shuffled(
    rows: &[Row],
    limits: &Limits,
    spill: impl Fn(&mut Sorter) -> io::Result<Run>,
) -> (Vec<Row>, u64) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path(), limits.store);
    let (mut sorter, mut runs) =
        (Sorter::new(&store, limits.partitions, limits.buffer), Vec::new());
    for (partition, key, value) in rows {
        sorter.push(*partition, Record { bytes: &[&key[..], value].concat(), key_len: key.len() });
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
            found.push((partition, record.key().to_vec(), record.bytes[record.key_len..].to_vec()));
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "spill files have no names");
    (found, store.spilled_bytes())
}

fn numbered(keys: Vec<Vec<u8>>, partitions: u32) -> Vec<Row> {
    let row = |(key, number): (Vec<u8>, u8)| (partition_of(&key, partitions), key, vec![number]);
    keys.into_iter().zip(0..=u8::MAX).map(row).collect()
}

proptest! {
    #[test]
    fn equals_a_stable_sort(keys in keys(), limits in limits()) {
        let mut rows = numbered(keys, limits.partitions);
        let (found, _) = shuffled(&rows, &limits, |sorter| sorter.spill());
        rows.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        prop_assert_eq!(found, rows);
    }

    #[test]
    fn a_combiner_may_shrink_or_grow_a_run(keys in keys(), limits in limits(), padding in 0..40usize) {
        let rows = numbered(keys, limits.partitions);
        let join_values = |sorter: &mut Sorter| sorter.spill_through(|sorted, run| {
            for group in sorted.collect::<Vec<_>>().chunk_by(|a, b| a.key() == b.key()) {
                let mut bytes = group[0].key().to_vec();
                bytes.extend(group.iter().flat_map(|record| record.bytes.last()));
                bytes.resize(bytes.len() + padding, u8::MAX);
                run.push(Record { bytes: &bytes, key_len: group[0].key_len })?;
            }
            Ok(())
        });
        let by_key = |rows: Vec<Row>| {
            let mut values: BTreeMap<_, Vec<u8>> = BTreeMap::new();
            for (partition, key, value) in rows {
                let unpadded = value.into_iter().filter(|&byte| byte != u8::MAX);
                values.entry((partition, key)).or_default().extend(unpadded);
            }
            values
        };
        let (found, _) = shuffled(&rows, &limits, join_values);
        prop_assert!(found.is_sorted_by_key(|row| (row.0, &row.1)));
        prop_assert_eq!(by_key(found), by_key(rows));
    }
}

#[test]
fn a_narrow_merge_takes_several_passes() {
    let rows: Vec<Row> = (0..160u8).rev().map(|n| (0, vec![n], Vec::new())).collect();
    let spilled = |merge| {
        let limits = Limits { partitions: 1, buffer: 250, store: 0, merge };
        let (found, spilled) = shuffled(&rows, &limits, |sorter| sorter.spill());
        assert!(found.iter().eq(rows.iter().rev()));
        spilled
    };
    // Sixteen runs of ten records, two at a time: three passes before the last.
    assert_eq!(spilled(1), 4 * spilled(1 << 20));
}

#[test]
fn long_records_narrow_the_merge() {
    let rows: Vec<Row> = (0..8u8).map(|n| (0, vec![n], vec![n; 300_000])).collect();
    let limits = Limits { partitions: 1, buffer: 1, store: 0, merge: 1 << 20 };
    let (found, spilled) = shuffled(&rows, &limits, |sorter| sorter.spill());
    assert!(found == rows && spilled > 12 * 300_000);
}

#[test]
fn records_straddle_the_blocks_of_a_run_on_disk() {
    let row = |n: u32| (0, (n * 7919 % 20_000).to_be_bytes().to_vec(), vec![7; n as usize % 23]);
    let mut rows: Vec<Row> = (0..20_000).map(row).collect();
    let limits = Limits { partitions: 1, buffer: 200_000, store: 0, merge: 1 };
    let (found, _) = shuffled(&rows, &limits, |sorter| sorter.spill());
    rows.sort();
    assert!(found == rows);
}
