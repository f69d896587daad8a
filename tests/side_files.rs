//! Files that an `mr-*` executable opens for itself. None is read as text if it is compressed.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

/// Each command reads the file or folder in `$side`.
const READERS: [&str; 7] = [
    "mr-filter map --key 1 --keys $side",
    "mr-filter map --key 1 --bloom $side",
    "mr-sort map --cuts $side",
    "mr-quantile map --previous $side",
    "mr-frequent count --only $side",
    "mr-join replicated $side --on 1",
    "mr-join map --side left --on 1 --keys $side",
];

/// The same two files lie in `.` and, beside a plain part, in a folder of their own.
///
/// Hadoop's Snappy files start with no fixed bytes, so only the name gives `named.snappy` away.
/// Only its first bytes give `unnamed` away, which is a zip archive.
fn with_compressed_files() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("in", "1\n2\n"),
        ("named.snappy", "\0\0\0\x04\0\0\0\x06\x04\x0c1\n2\n"),
        ("unnamed", "PK\x03\x04"),
        ("by-name/a", "1\n"),
        ("by-content/a", "1\n"),
    ]);
    sandbox.stdout("cp named.snappy by-name; cp unnamed by-content");
    sandbox
}

#[test]
fn a_side_file_that_cannot_be_unpacked_is_refused() {
    let sandbox = with_compressed_files();
    for (side, culprit) in [
        ("named.snappy", "named.snappy: Hadoop's snappy codec"),
        ("unnamed", "unnamed: it is a zip"),
        ("by-name", "by-name/named.snappy: Hadoop's snappy codec"),
        ("by-content", "by-content/unnamed: it is a zip"),
    ] {
        for reader in READERS {
            sandbox.fails(&format!("side={side}; {reader} < in"), 1, &[culprit]);
        }
    }
}

#[test]
fn a_pipe_is_checked_without_losing_its_first_bytes() {
    let sandbox = Sandbox::new();
    sandbox.prints("seq 99 | mr-filter map --key 1 --keys <(seq 50) | cmp - <(seq 50)", "");
    sandbox.prints("seq 99 | mr-filter map --key 1 --keys <(seq 2 | gzip)", "1\n2\n");
}

#[test]
fn no_row_is_printed_from_a_folder_with_a_part_that_cannot_be_unpacked() {
    let sandbox = with_compressed_files();
    for (folder, part) in [("by-name", "named.snappy"), ("by-content", "unnamed")] {
        for flags in ["", "--merge", "--to csv", "--merge --to jsonl"] {
            let print = format!("mr-table print {folder} {flags} > rows");
            sandbox.fails(&print, 1, &[&format!("cannot read {folder}/{part}")]);
            assert_eq!(sandbox.read("rows"), "");
        }
    }
}

#[test]
fn a_file_that_cannot_be_unpacked_is_not_probed() {
    let sandbox = with_compressed_files();
    for command in ["mr-table probe", "mr-sort plan"] {
        sandbox.fails(&format!("{command} in named.snappy"), 1, &["named.snappy", "codec"]);
        sandbox.fails(&format!("{command} unnamed"), 1, &["unnamed", "zip"]);
        sandbox.fails(&format!("{command} < unnamed"), 1, &["stdin", "zip"]);
    }
}

#[test]
fn a_compressed_side_file_is_unpacked() {
    let sandbox = Sandbox::with(&[("in", "1\n2\n3\n")]);
    for (maker, reader) in [
        ("cat", "mr-filter map --key 1 --keys side"),
        ("mr-bloom map --key 1 --capacity 9", "mr-filter map --key 1 --bloom side"),
        ("mr-join small --on 1", "mr-join replicated side --on 1"),
    ] {
        let wanted = sandbox.stdout(&format!("seq 2 | {maker} > side; {reader} < in"));
        assert!(wanted.starts_with(b"1"));
        sandbox.prints(&format!("gzip side; mv side.gz side; {reader} < in"), &wanted);
        sandbox.fails(&format!("truncate -s -4 side; {reader} < in"), 1, &["side", "cut off"]);
    }
}

#[test]
fn a_small_side_is_measured_unpacked() {
    let script = "yes 1 | head -n 2000000 | sed 's/$/\\tx/' | gzip -1 > side
                  echo 1 | TABMILL_TASK_MEMORY=4M mr-join replicated side --on 1";
    Sandbox::new().fails(script, 1, &["does not fit"]);
}

#[test]
fn a_compressed_file_is_probed_as_its_text_is() {
    let sandbox = Sandbox::with(&[("a.csv", "city;n\nOslo;1\n")]);
    let wanted = sandbox.stdout("mr-groupby plan a.csv --key city; gzip a.csv");
    let costly = wanted.replace("rereadable-bytes=14", "rereadable-bytes=0");
    sandbox.prints("mr-groupby plan a.csv.gz --key city", costly);
    sandbox.prints("mr-groupby plan --format csv --key city < a.csv.gz", &wanted);
}

#[test]
fn compressed_parts_are_printed() {
    let sandbox = Sandbox::with(&[("out/part-0", "a\nc"), ("out/part-1", "b\n")]);
    sandbox.stdout("gzip out/part-0");
    for format in ["tsv", "csv"] {
        sandbox.prints(&format!("mr-table print out --to {format} | sort"), "a\nb\nc\n");
        sandbox.prints(&format!("mr-table print out --to {format} --merge"), "a\nb\nc\n");
    }
}

#[test]
fn each_file_in_a_folder_of_keys_is_read_as_it_would_be_alone() {
    let sandbox = Sandbox::with(&[
        ("keys/a", "1\n2"),
        ("keys/b", ""),
        ("keys/c", "\u{feff}3\r\n4"),
        ("keys/e", "7\n"),
    ]);
    sandbox.stdout(r"printf '5\n6' | iconv -t UTF-16 > keys/d");
    sandbox.prints("seq 99 | mr-filter map --key 1 --keys keys | xargs", "1 2 3 4 5 6 7\n");
}

#[test]
fn a_part_with_no_last_line_break_does_not_run_into_the_next() {
    let sandbox = Sandbox::with(&[("out/part-0", "a"), ("out/part-1", ""), ("out/part-2", "b\nc")]);
    for flags in ["", "--merge", "--to csv", "--merge --to csv"] {
        sandbox.prints(&format!("mr-table print out {flags}"), "a\nb\nc\n");
    }
}
