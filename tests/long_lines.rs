//! A long line takes time and memory in proportion to its length.
//!
//! Each process runs under a limit on its processor time, which a busy machine does not use up.
//! The lines are so long that work which is quadratic in their length exceeds it many times over.

use crate::peak::measure;
use crate::sandbox::Sandbox;

const LIMIT: &str = "ulimit -t 20";

/// A command that prints one line of `bytes` times `x`.
fn long_line(bytes: usize) -> String {
    format!("(head -c {bytes} /dev/zero | tr '\\0' x; echo)")
}

#[test]
fn merged_parts_are_printed_in_linear_time() {
    let sandbox = Sandbox::with(&[("parts/part-00001", "a\ny\n")]);
    let line = long_line(150_000_000);
    sandbox.stdout(&format!("{line} > parts/part-00000"));
    sandbox.stdout(&format!(
        "{LIMIT}; mr-table print --merge parts | cmp - <(echo a; {line}; echo y)"
    ));
}

#[test]
fn rows_are_converted_in_linear_time() {
    let count = 500_000;
    let quotes = "\"".repeat(count);
    let backslashes = "\\".repeat(count);
    let row = format!("{quotes}\t{backslashes}{backslashes}{}\n", "\tx".repeat(count));
    let sandbox = Sandbox::with(&[
        ("parts/_columns", "tabmill-columns=1\nformat=tsv\nescaped=y\n"),
        ("parts/part-00000", &row),
        ("parts/part-00001", "z\n"),
    ]);
    let csv = format!("\"{quotes}{quotes}\",{backslashes}{}\nz\n", ",x".repeat(count));
    let mut json = format!(r#"{{"1":"{}","2":"{backslashes}{backslashes}""#, "\\\"".repeat(count));
    json.extend((3..count + 3).map(|column| format!(r#","{column}":"x""#)));
    json += "}\n{\"1\":\"z\"}\n";
    sandbox.write("wanted.csv", csv);
    sandbox.write("wanted.jsonl", json);
    for merge in ["", "--merge"] {
        for format in ["csv", "jsonl"] {
            let print = format!("mr-table print parts {merge} --to {format}");
            sandbox.stdout(&format!("{LIMIT}; {print} | cmp - wanted.{format}"));
        }
    }
}

#[test]
fn patterns_take_a_long_row_among_many_short_ones_in_linear_time() {
    // The long row is the greatest and the commonest. It comes first, so every short row meets it.
    let long = format!("5\t{}\n", "x".repeat(2_000_000));
    let short: String = (0..20_000).map(|n| format!("1\t{n}\n")).collect();
    let sandbox = Sandbox::with(&[("in", &(long.repeat(5) + &short))]);
    sandbox.write("row", &long);
    let pipe = |pattern: &str, flags: &str| {
        format!("mr-{pattern} map {flags} < in | sort | mr-{pattern} reduce {flags}")
    };
    for job in [
        pipe("sort", "") + " | tail -n 1",
        pipe("sort", "--range 0..9") + " | tail -n 1",
        pipe("topk", "-k 1"),
        pipe("topk", "--by 2:text -k 1"),
        pipe("quantile", "--by 2:text -k 1") + " | sed 's/^/5\\t/'",
        pipe("frequent", "-k 1") + " | cut -f 1,2",
        "mr-frequent scan -k 1 < in | cut -f 1,2".to_owned(),
        "mr-frequent count < in | sort | mr-frequent best -k 1 | mr-frequent finish | cut -f 1,2"
            .to_owned(),
    ] {
        sandbox.stdout(&format!("{LIMIT}; {job} | cmp - row"));
    }
}

#[test]
fn a_long_line_is_held_at_most_three_times() {
    const BYTES: usize = 32 << 20;
    let short: String = (0..1000).map(|n| format!("k{}\t{n}\tv\n", n % 50)).collect();
    let long = format!("k7\t5\t{}\n", "x".repeat(BYTES));
    let sandbox = Sandbox::with(&[("long", &(long + &short)), ("short", "k7\ta\nk7\tb\n")]);
    for call in [
        "sort long --by 2:num",
        "distinct long",
        "topk long --by 2 --smallest -k 20",
        "join --left long --right short --on 1",
        "join-repartition --left long --right short --on 1",
        "join-repartition --left short --right long --on 1",
    ] {
        let run = measure(&sandbox, &format!("tabmill {call} -j 1 --memory 32M > out 2> log"));
        assert!(run.status.success(), "{call}");
        assert!(sandbox.read("out").len() > BYTES, "{call}");
        // The processes themselves take the rest.
        assert!(run.peak_bytes < 3 * BYTES + BYTES / 2, "{call}: {}", run.peak_bytes);
    }
}
