//! The top k rows, against sorting in memory.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;
use crate::shapes::{table, tenths};

fn pipe(flags: &str) -> String {
    format!(
        "mr-topk map {flags} < in.txt | sort | mr-topk combine {flags} | mr-topk reduce {flags}"
    )
}

/// Rows of a name and a number that is given in tenths.
fn text_of(rows: &[(String, i64)]) -> String {
    table(rows.iter().map(|(name, number)| [name.clone(), tenths(*number)]))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn equals_sorting_in_memory(
        mut rows in vec(("[ab\x01]{0,2}", -20..20i64), 0..60),
        k in 1..70usize,
        smallest: bool,
        memory in prop::sample::select(&["300", "1M"]),
    ) {
        let sandbox = Sandbox::with(&[("in.txt", &text_of(&rows))]);
        let sign = if smallest { 1 } else { -1 };
        // Ties go by the bytes of the row, in which a tab follows the name.
        rows.sort_by_key(|(name, number)| (sign * number, format!("{name}\t")));
        rows.truncate(k);
        let flags = format!("--by last -k {k} {}", if smallest { "--smallest" } else { "" });
        sandbox.prints(&format!("TABMILL_TASK_MEMORY={memory} {}", pipe(&flags)), text_of(&rows));
    }
}

#[test]
fn text_is_ranked_too_and_an_empty_input_has_no_rows() {
    let sandbox = Sandbox::with(&[("empty", ""), ("three", "b\t1\na\t2\nc\tNaN\n")]);
    sandbox.prints("tabmill run topk three --by 1:text -k 1", "c\tNaN\n");
    sandbox.prints("tabmill run topk empty", "");
}

#[test]
fn rows_keep_their_bytes_and_missing_values_are_skipped() {
    let sandbox = Sandbox::with(&[(
        "in.txt",
        "\u{feff}007\ta\r\n\r\n\tb\r\n9007199254740993\tc\n9007199254740992\td\n1e1\te",
    )]);
    sandbox.prints(&pipe("-k 9"), "9007199254740993\tc\n9007199254740992\td\n1e1\te\n007\ta\n");
}

#[test]
fn a_bad_row_is_named_by_its_line_in_the_file() {
    let keys = "mapper: mr-topk map --by 2 -k 1\nreducer: mr-topk reduce -k 1";
    let sandbox = Sandbox::with_job(keys, &format!("{}a\ttwelve\n", "a\t1\r\n".repeat(40)));
    for size in [49, 50, 51, 1000] {
        let script = format!("tabmill run job.yaml in.txt --split-size {size}");
        sandbox.fails(&script, 1, &["in.txt, line 41, column 2", "`twelve`"]);
    }
    sandbox.fails("mr-topk map --by 3 -k 1 < in.txt", 1, &["line 1", "column 3", "only 2"]);
    sandbox.fails("mr-topk map -k 0 < in.txt", 2, &["-k"]);
}
