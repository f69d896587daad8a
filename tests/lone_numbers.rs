//! The sort sends a row that is nothing but a number as one word. No other row may go that way.

use crate::sandbox::Sandbox;

/// Sorts `input` by `column` in a pipe, with each kind of cuts and with none.
#[track_caller]
fn assert_sorted(flags: &str, column: &str, input: &str, wanted: &str) {
    let sandbox = Sandbox::with(&[("in", input)]);
    // Cuts that were drawn from bare numbers invite the mapper to send words.
    sandbox.stdout("seq 9 | mr-partition sample --by 1:num | sort | mr-partition cuts > cuts");
    for cuts in ["--range 0..10", "--cuts cuts", ""] {
        let map = format!("mr-sort map {flags} --by {column}:num {cuts}");
        sandbox.prints(&format!("{map} < in | sort | mr-sort reduce"), wanted);
    }
}

#[test]
fn json_rows_stay_whole() {
    let seven = "{\"id\":\"a\",\"n\":7}\n";
    let three = "{\"n\":3}\n";
    let input = [seven, three].concat();
    let wanted = [three, seven].concat();
    assert_sorted("--format jsonl", "n", &input, &wanted);
    let sandbox = Sandbox::with(&[("a.jsonl", &input)]);
    sandbox.prints("tabmill run sort a.jsonl --by n:num --range 0..10", wanted);
}

#[test]
fn log_lines_stay_whole() {
    assert_sorted("--log-format '[$n]'", "n", "[7]\n[3]\n", "[3]\n[7]\n");
    assert_sorted("--log-format '$n'", "n", "7\n3\n", "3\n7\n");
    // A log's line is cut only as far as the last column in use.
    assert_sorted("--log-format '$n $path'", "n", "7 /a\n3 /b\n", "3 /b\n7 /a\n");
}

#[test]
fn fields_beyond_the_key_stay() {
    assert_sorted("", "1", "7\ta\n5\n3\t\n", "3\t\n5\n7\ta\n");
    assert_sorted("", "last", "a\t7\n5\n", "5\na\t7\n");
    assert_sorted("--delimiter ';'", "1", "7;a\n5\n3;\n", "3\t\n5\n7\ta\n");
    assert_sorted("--delimiter .", "1", "7.5\n5\n", "5\n7\t5\n");
    assert_sorted("--escaped y", "1", "7\ta\\tb\n5\n", "5\n7\ta\\tb\n");
    assert_sorted("--format csv", "n", "n\n7,\n5\n", "5\n7\t\n");
}

#[test]
fn one_column_is_printed_as_it_is_without_cuts() {
    assert_sorted("--format csv", "n", "n\n\"7\"\n\" 5\"\n3.0\n\"\"\n", "3.0\n 5\n7\n\n");
    assert_sorted("", "1", "7\r\n+5\r\n03\r\n4 \r\n", "03\n4 \n+5\n7\n");
    assert_sorted("--escaped y", "1", "7\\n\n5\n\n", "5\n7\\n\n\n");
    assert_sorted("--decimal-comma", "1", "7,5\n5\n", "5\n7,5\n");
    assert_sorted("--null 5", "1", "7\n5\n3\n", "3\n7\n5\n");
}
