//! Reducers that keep state across keys, or rely on the order of values or on being alone.

use crate::gallery::{AMOUNTS, SUM, TOP_THREE, TOTAL, job};

#[test]
fn a_sum_that_is_not_reset() {
    let reducer = SUM.replace("; sum = 0", "");
    job().mapper(AMOUNTS).reducer(&reducer).finds(&["keeps state across keys"]);
}

#[test]
fn a_set_that_is_not_cleared_with_three_pinned_reducers() {
    let reducer = r#"awk -F'\t' 'NR > 1 && $1 != key { print key "\t" n; n = 0 }
        { key = $1; n += !seen[$2]++ } END { if (NR) print key "\t" n }'"#;
    job()
        .mapper("cut -f 1,2")
        .reducer(reducer)
        .key("reducers: 3")
        .finds(&["keeps state across keys"]);
}

#[test]
fn a_reducer_that_drops_the_first_value_of_later_keys() {
    let reducer = SUM.replace("sum = 0 }", "sum = 0; key = $1; next }");
    job()
        .mapper(AMOUNTS)
        .reducer(&reducer)
        .finds(&["keeps state across keys", "from its first line"]);
}

#[test]
fn the_last_value_wins() {
    let last = r#"awk -F'\t' '{ last[$1] = $2 } END { for (k in last) print k "\t" last[k] }'"#;
    job().mapper(AMOUNTS).reducer(last).finds(&["order of a key's values", "`sort-by`"]);
}

#[test]
fn a_join_that_expects_the_name_first() {
    let reducer = r#"awk -F'\t' '$1 != key { key = $1; name = "?" } $2 ~ /^N/ { name = $2; next } { print name "\t" $2 }'"#;
    job()
        .file("names.tsv", "Cork\t\tName of Cork\nLima\t\tName of Lima\n")
        .arguments("names.tsv sales.tsv")
        .mapper(AMOUNTS)
        .reducer(reducer)
        .finds(&["order of a key's values"]);
}

#[test]
fn a_total_without_one_reducer() {
    job().mapper(AMOUNTS).reducer(TOTAL).finds(&["relies on one reducer", "`reducers: 1`"]);
}

#[test]
fn a_top_list_without_one_reducer() {
    job()
        .mapper(AMOUNTS)
        .reducer(SUM)
        .then("top")
        .mapper("cat")
        .reducer(TOP_THREE)
        .finds(&["job `top`", "relies on one reducer"]);
}

#[test]
fn a_header_from_every_reducer() {
    job()
        .mapper(AMOUNTS)
        .reducer(&format!("echo 'city\tsum'; {SUM}"))
        .finds(&["each reducer writes a line"]);
}

#[test]
fn a_secondary_sort_without_its_partitioner() {
    job()
        .mapper(AMOUNTS)
        .reducer("awk '!seen[$1]++'")
        .key("conf: { stream.num.map.output.key.fields: 2 }")
        .finds(&["a group is torn apart", "`partition-by`"]);
}

#[test]
fn a_space_in_place_of_the_tab() {
    let reducer = SUM.replace(r"-F'\t'", "");
    job().mapper("awk '{ print $1, $3 }'").reducer(&reducer).finds(&["Put a tab after the group"]);
}

#[test]
fn a_reducer_that_fails_on_nothing() {
    let reducer = format!("test -n \"$(tee rows)\" && < rows {SUM}");
    job().mapper("cut -f 2,3").reducer(&reducer).finds(&["fails on empty input"]);
}

#[test]
fn the_last_of_some_close_or_tiny_values_wins() {
    for rows in ["a\t1700003600.0\na\t1700008700.0\n", "a\t3.6e-14\na\t9.1e-14\n"] {
        let case = job().file("few.tsv", rows).arguments("few.tsv --allow rounding");
        case.mapper("cat").reducer("tail -n 1").finds(&["order of a key's values"]);
    }
}

#[test]
fn the_first_of_two_buggy_jobs_is_named() {
    let first = job().mapper(AMOUNTS).reducer(&SUM.replace("; sum = 0", ""));
    first.then("total").mapper("cat").reducer(TOTAL).finds(&["job `first`", "keeps state"]);
}

#[test]
fn a_buggy_job_after_one_whose_rows_may_differ() {
    let first = job().mapper(AMOUNTS).reducer(&format!("{SUM} | {TOP_THREE}"));
    let merged = first.then("merge").mapper("cat").reducer(TOP_THREE).key("reducers: 1");
    merged
        .then("total")
        .mapper("cat")
        .reducer(TOTAL)
        .finds(&["job `total`", "relies on one reducer"]);
}
