//! Runs that are written for another process, divided into ranges and merged, against a plain sort.

use std::io::{self, Seek};
use std::os::unix::fs::FileExt;

use proptest::collection::vec;
use proptest::prelude::*;
use tabmill_shuffle::handover::{RunAppender, RunFile, read_list, write_list};
use tabmill_shuffle::{Run, Segment, Store, by_partition, divide, merge};

/// The first two bytes of a record are its group.
fn group_of(record: &[u8]) -> &[u8] {
    &record[..record.len().min(2)]
}

/// Some are longer than a page, or than the sort buffer.
fn records() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let padding = prop_oneof![20 => 0..300usize, 1 => 4000..9000usize];
    let record =
        (vec(0..6u8, 0..4), padding).prop_map(|(start, len)| [start, vec![1; len]].concat());
    vec(record, 0..300)
}

fn append(store: &Store, file: &RunFile, records: &[Vec<u8>], memory: usize) {
    let mut appender = RunAppender::new(store, file.handle().unwrap(), 1, memory).unwrap();
    for record in records {
        let (start, end) = record.split_at(record.len() / 2);
        appender.push(0, &[start, end]).unwrap();
    }
    appender.flush().unwrap();
}

/// Does what a reducer does with the list of these segments.
fn merged(store: &Store, segments: &[Segment]) -> io::Result<Vec<Vec<u8>>> {
    let runs: Vec<Run> = read_list(store, write_list(store, segments)?)?;
    let mut merged = merge(store, &by_partition(&runs, 1)[0], 1 << 20)?;
    let mut records = Vec::new();
    while let Some(record) = merged.next_record()? {
        records.push(record.bytes.to_vec());
    }
    Ok(records)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]
    #[test]
    fn the_ranges_hold_all_records_in_order_and_part_no_group(
        tasks in vec(records(), 1..4),
        memory in prop_oneof![5000..30_000usize, Just(1 << 20)],
        count in 1..9usize,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path(), 0);
        let mut file = RunFile::create(&store, 0).unwrap();
        let mut runs = Vec::new();
        for records in &tasks {
            append(&store, &file, records, memory);
            runs.extend(file.take_runs(&store).unwrap());
        }
        let ranges = divide(&store, by_partition(&runs, 1).remove(0), count, group_of).unwrap();
        prop_assert!(ranges.len() <= count);

        let ranges: Vec<_> = ranges.iter().map(|range| merged(&store, range).unwrap()).collect();
        for [earlier, later] in ranges.array_windows() {
            prop_assert!(group_of(earlier.last().unwrap()) < group_of(&later[0]));
        }
        let mut wanted = tasks.concat();
        wanted.sort();
        prop_assert!(ranges.concat() == wanted);
    }
}

#[test]
fn the_ranges_are_about_equally_large() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path(), 0);
    let mut file = RunFile::create(&store, 0).unwrap();
    let record = |n: u16| [&n.wrapping_mul(n).to_be_bytes()[..], &[0; 100]].concat();
    append(&store, &file, &Vec::from_iter((0..20_000).map(record)), 300_000);
    let runs = file.take_runs(&store).unwrap();
    for range in divide(&store, by_partition(&runs, 1).remove(0), 4, group_of).unwrap() {
        let count = merged(&store, &range).unwrap().len();
        assert!((4000..6000).contains(&count), "{count}");
    }
}

#[test]
fn a_gauge_follows_a_merge() {
    let folder = tempfile::tempdir().unwrap();
    let mut gauge = tempfile::tempfile().unwrap();
    let store = Store::new(folder.path(), 0).with_gauge(gauge.try_clone().unwrap());
    let mut file = RunFile::create(&store, 0).unwrap();
    append(&store, &file, &vec![vec![1; 100]; 10_000], 1 << 22);
    let runs = file.take_runs(&store).unwrap();
    let segments = by_partition(&runs, 1).remove(0);
    let all_bytes: u64 = segments.iter().map(Segment::stored_bytes).sum();

    let mut merged = merge(&store, &segments, 1 << 20).unwrap();
    assert!(merged.advance().unwrap());
    assert!((1..all_bytes / 2).contains(&gauge.stream_position().unwrap()));
    while merged.advance().unwrap() {}
    assert_eq!(gauge.stream_position().unwrap(), all_bytes);
}

#[test]
fn a_changed_byte_anywhere_is_an_error_or_harmless() {
    let records: Vec<_> = (0..200u8).map(|n| vec![n; 50]).collect();
    let mut errors = 0;
    for distance_from_end in (1..100).chain((100..10_000).step_by(997)) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path(), 0);
        let mut file = RunFile::create(&store, 0).unwrap();
        append(&store, &file, &records, 1 << 20);
        let path = folder.path().join("runs-0");
        let bytes = std::fs::read(&path).unwrap();
        let at = bytes.len() - distance_from_end;
        let writer = std::fs::File::options().write(true).open(path).unwrap();
        writer.write_all_at(&[!bytes[at]], at as u64).unwrap();

        let runs = file.take_runs(&store);
        match runs.and_then(|runs| merged(&store, &by_partition(&runs, 1)[0])) {
            Ok(found) => assert!(found == records, "byte {at}"),
            Err(_) => errors += 1,
        }
    }
    assert!(errors > 90, "{errors}");
}
