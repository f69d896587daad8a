//! Files that an `mr-*` executable opens for itself. None is read as text if it is compressed.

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
/// Only its first bytes give `unnamed` away.
fn with_compressed_files() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("in", "1\n2\n"),
        ("named.snappy", "\0\0\0\x04\0\0\0\x06\x04\x0c1\n2\n"),
        ("by-name/a", "1\n"),
        ("by-content/a", "1\n"),
    ]);
    sandbox.stdout("gzip < in > unnamed; cp named.snappy by-name; cp unnamed by-content");
    sandbox
}

#[test]
fn a_compressed_side_file_is_refused_by_name() {
    let sandbox = with_compressed_files();
    for (side, culprit) in [
        ("named.snappy", "named.snappy is compressed"),
        ("unnamed", "unnamed is compressed"),
        ("by-name", "by-name/named.snappy is compressed"),
        ("by-content", "by-content/unnamed is compressed"),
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
    sandbox.fails("mr-filter map --key 1 --keys <(seq 50 | gzip)", 1, &["is compressed"]);
}

#[test]
fn no_row_is_printed_from_a_folder_with_a_compressed_part() {
    let sandbox = with_compressed_files();
    for (folder, part) in [("by-name", "named.snappy"), ("by-content", "unnamed")] {
        for flags in ["", "--merge", "--to csv", "--merge --to jsonl"] {
            let print = format!("mr-table print {folder} {flags} > rows");
            sandbox.fails(&print, 1, &[&format!("{folder}/{part} is compressed")]);
            assert_eq!(sandbox.read("rows"), "");
        }
    }
}

#[test]
fn a_compressed_file_is_not_probed() {
    let sandbox = with_compressed_files();
    for command in ["mr-table probe", "mr-sort plan"] {
        sandbox.fails(&format!("{command} in named.snappy"), 1, &["named.snappy is compressed"]);
        sandbox.fails(&format!("{command} unnamed"), 1, &["unnamed is compressed"]);
        sandbox.fails(&format!("{command} < unnamed"), 1, &["stdin is compressed"]);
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
