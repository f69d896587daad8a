//! Combiners that change the answer.

use super::SUM_WITHOUT_END;
use crate::gallery::{AMOUNTS, SUM, job};

const MEAN: &str = r#"awk -F'\t' '{ n[$1]++; sum[$1] += $2 } END { for (k in n) print k "\t" sum[k] / n[k] }' | sort"#;

#[test]
fn an_average_of_averages() {
    job().mapper(AMOUNTS).combiner(MEAN).reducer(MEAN).finds(&[
        "not associative",
        "before:",
        "after:",
    ]);
}

#[test]
fn an_average_of_averages_of_only_three_values() {
    let case = job().file("few.tsv", "a\t10\na\t20\na\t60\n").arguments("few.tsv --allow rounding");
    case.mapper("cat").combiner(MEAN).reducer(MEAN).finds(&["not associative"]);
}

#[test]
fn a_combiner_that_filters() {
    let large = format!("{SUM} | awk '$2 > 3000'");
    job()
        .mapper(AMOUNTS)
        .combiner(&large)
        .reducer(&large)
        .finds(&["filter", "only in the reducer"]);
}

#[test]
fn a_reducer_that_counts_the_lines_of_a_combiner() {
    let count = r#"cut -f 1 | uniq -c | awk '{ print $2 "\t" $1 }'"#;
    let ones = r#"awk '{ print $1 "\t1" }'"#;
    job()
        .mapper(ones)
        .combiner(count)
        .reducer(count)
        .finds(&["combiner run 0 times", "counts lines"]);
}

#[test]
fn a_combiner_that_changes_the_key() {
    let shouting = format!("{SUM} | tr a-z A-Z");
    job().mapper(AMOUNTS).combiner(&shouting).reducer(SUM).finds(&["changes the key", "`ACCRA\\t"]);
}

#[test]
fn a_combiner_that_changes_the_format() {
    let labelled = format!("{SUM} | sed 's/\t/\tsum=/'");
    job().mapper(AMOUNTS).combiner(&labelled).reducer(SUM).finds(&["changes the format", "sum="]);
}

#[test]
fn a_combiner_that_loses_its_last_key() {
    job()
        .mapper(AMOUNTS)
        .combiner(SUM_WITHOUT_END)
        .reducer(SUM)
        .finds(&["combiner loses its last key"]);
}

#[test]
fn a_combiner_that_crashes_on_one_key() {
    let choking = "awk '/^Lima/ { exit 3 } 1'";
    job()
        .mapper(AMOUNTS)
        .combiner(choking)
        .reducer(SUM)
        .finds(&["the combiner failed", "the key `Lima`"]);
}

#[test]
fn a_float_sum_that_is_printed_on_its_way() {
    let roots = r#"awk '{ printf "%s\t%.9f\n", $1, sqrt($3) }'"#;
    let case = job().mapper(roots).combiner(SUM).reducer(SUM);
    case.finds(&["rounding", "--allow rounding"]);
    case.arguments("sales.tsv --allow rounding").passes();
}
