//! Mappers that take their split for a whole file.

use crate::gallery::{SUM, job, python};

#[test]
fn a_mapper_that_numbers_its_lines() {
    job()
        .mapper(r#"awk '{ print NR "\t" $1 }'"#)
        .finds(&["many splits", "keeps state across lines"]);
}

#[test]
fn a_mapper_that_drops_duplicates_by_itself() {
    job().mapper("cut -f 2 | awk '!seen[$0]++'").finds(&["many splits", "mapper"]);
}

#[test]
fn a_mapper_that_never_writes_its_last_batch() {
    let mapper = r#"awk '{ batch = batch $1 "\t" $3 "\n" } NR % 50 == 0 { printf "%s", batch; batch = "" }'"#;
    job().mapper(mapper).reducer(SUM).finds(&["loses what it still holds"]);
}

#[test]
fn a_header_that_every_split_skips() {
    let mapper = r#"awk -F, 'NR > 1 { print $1 "\t" $3 }'"#;
    job()
        .arguments("sales.csv")
        .mapper(mapper)
        .reducer(SUM)
        .finds(&["first line of every split for a header"]);
}

#[test]
fn a_header_that_only_the_first_split_has() {
    let mapper = python(
        "import csv\nfor row in csv.DictReader(sys.stdin): print(row['city'], row['amount'], sep='\\t')",
    );
    job()
        .arguments("sales.csv")
        .mapper(&mapper)
        .reducer(SUM)
        .finds(&["many splits", "reads a header"]);
}

#[test]
fn a_skipped_header_beside_a_combiner_that_is_allowed() {
    let count = r#"cut -f 1 | uniq -c | awk '{ print $2 "\t" $1 }'"#;
    let case = job().arguments("sales.tsv --allow combiner").mapper("tail -n +2");
    case.combiner(count).reducer(count).finds(&["many splits", "header"]);
}
