//! Jobs that write a log, a wrong counter, something random or nothing at all.

use crate::gallery::{AMOUNTS, SUM, job, python};

#[test]
fn a_print_for_debugging_above_rows_of_csv() {
    let reducer = format!("echo Starting reducer...; {SUM} | tr '\t' ,");
    job().mapper(AMOUNTS).reducer(&reducer).key("reducers: 1").finds(&["log line", "Starting"]);
}

#[test]
fn a_print_of_a_python_list() {
    let mapper = python("for line in sys.stdin: print(line.split()); print(line, end='')");
    job().mapper(&mapper).finds(&["log line", "['"]);
}

#[test]
fn a_print_of_each_line_with_its_tabs() {
    let mapper = r#"awk '{ print "line: " $0; print $1 "\t" $3 }'"#;
    job().mapper(mapper).reducer(SUM).finds(&["log line", "line: "]);
}

#[test]
fn unseeded_randomness() {
    let mapper = python(
        "import random\nfor line in sys.stdin:\n    if random.random() < 0.5: print(line, end='')",
    );
    job().mapper(&mapper).finds(&["from one run to the next", "chance"]);
}

#[test]
fn the_time_in_a_row() {
    job()
        .mapper(AMOUNTS)
        .reducer(&format!("{SUM} | sed \"s/$/ $(date +%s)/\""))
        .finds(&["the time"]);
}

#[test]
fn a_mapper_that_prints_for_debugging() {
    let mapper = r#"awk '{ print "looking at " $1; print $1 "\t" $3 }'"#;
    job()
        .mapper(mapper)
        .reducer(SUM)
        .finds(&["the mapper writes a log line to stdout", "looking at"]);
}

#[test]
fn a_reducer_that_prints_for_debugging() {
    let reducer = format!("echo '[reducer] is up'; {SUM}");
    job()
        .mapper(AMOUNTS)
        .reducer(&reducer)
        .key("reducers: 1")
        .finds(&["the reducer writes a log line"]);
}

#[test]
fn a_counter_on_stdout() {
    job()
        .mapper("cat; echo reporter:counter:Sales,tasks,1")
        .finds(&["log line to stdout", "reporter:"]);
}

#[test]
fn a_counter_with_a_fraction() {
    job().mapper("cat; echo reporter:counter:Sales,share,0.5 >&2").finds(&["Hadoop drops", "0.5"]);
}

#[test]
fn a_loop_that_reads_a_misspelt_counter() {
    job()
        .mapper("cat; echo reporter:counter:Loop,changed,1 >&2")
        .key("repeat: { until: $(this.chnaged) = 0, limit: 3 }")
        .finds(&["`$(this.chnaged)`", "`first.changed`"]);
}

#[test]
fn a_mapper_with_the_wrong_delimiter() {
    let mapper = r#"awk -F, 'NF == 4 { print $1 "\t" $3 }'"#;
    job().mapper(mapper).reducer(SUM).finds(&["no rows at all", "reads 300 lines and writes none"]);
}

#[test]
fn an_early_job_with_no_rows() {
    let first = job().mapper(AMOUNTS).reducer("awk 'NF == 3'");
    first
        .then("count")
        .mapper(r#"echo "rows\t$(wc -l)""#)
        .reducer(SUM)
        .finds(&["job `first`", "the reducer writes none"]);
}
