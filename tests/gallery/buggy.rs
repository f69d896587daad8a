//! Each of these jobs has one bug.

use super::{AMOUNTS, SUM, TOP_THREE, TOTAL, job, python};

const MEAN: &str = r#"awk -F'\t' '{ n[$1]++; sum[$1] += $2 } END { for (k in n) print k "\t" sum[k] / n[k] }' | sort"#;
const SUM_WITHOUT_END: &str =
    r#"awk -F'\t' 'NR > 1 && $1 != key { print key "\t" sum; sum = 0 } { key = $1; sum += $2 }'"#;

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
fn a_missing_last_key() {
    let verdict = job()
        .mapper(AMOUNTS)
        .reducer(SUM_WITHOUT_END)
        .finds(&["loses its last key", "only if another key follows"]);
    assert!(!verdict.contains("reducers: 1"), "{verdict}");
}

#[test]
fn a_missing_last_key_with_one_pinned_reducer_and_a_filter() {
    let reducer = format!("{SUM_WITHOUT_END} | awk '$2 > 13000'");
    job().mapper(AMOUNTS).reducer(&reducer).key("reducers: 1").finds(&["loses its last key"]);
}

#[test]
fn a_missing_last_key_among_lines_with_commas() {
    let reducer = SUM_WITHOUT_END.replace(r"-F'\t'", "-F,");
    let case = job().mapper("cut -f 1,3 | tr '\t' ,").reducer(&reducer).key("reducers: 1");
    case.finds(&["loses its last key"]);
}

#[test]
fn a_row_for_the_empty_key_of_awk() {
    let reducer = SUM.replace("NR > 1 && ", "").replace("\" sum;", "\" sum + 0;");
    job().mapper(AMOUNTS).reducer(&reducer).key("reducers: 1").finds(&["before its first key"]);
}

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
fn the_last_of_some_close_or_tiny_values_wins() {
    for rows in ["a\t1700003600.0\na\t1700008700.0\n", "a\t3.6e-14\na\t9.1e-14\n"] {
        let case = job().file("few.tsv", rows).arguments("few.tsv --allow rounding");
        case.mapper("cat").reducer("tail -n 1").finds(&["order of a key's values"]);
    }
}

#[test]
fn a_skipped_header_beside_a_combiner_that_is_allowed() {
    let count = r#"cut -f 1 | uniq -c | awk '{ print $2 "\t" $1 }'"#;
    let case = job().arguments("sales.tsv --allow combiner").mapper("tail -n +2");
    case.combiner(count).reducer(count).finds(&["many splits", "header"]);
}

#[test]
fn a_missing_last_key_that_the_answer_hides() {
    let first = job().mapper(AMOUNTS).reducer(SUM_WITHOUT_END);
    first
        .then("any")
        .mapper("cat")
        .reducer("cat > /dev/null; echo some")
        .key("reducers: 1")
        .finds(&["job `first`", "last key"]);
}

#[test]
fn a_row_before_the_first_key() {
    let reducer = python(
        "key = None
for line in sys.stdin:
    if line.split()[0] != key: print(key, 'seen', sep='\\t')
    key = line.split()[0]
print(key, 'seen', sep='\\t')",
    );
    job()
        .mapper(AMOUNTS)
        .reducer(&reducer)
        .key("reducers: 1")
        .finds(&["before its first key", "None"]);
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
fn crlf_in_a_shebang() {
    job().mapper("#!/bin/sh\r\ncat\r\n").finds(&["CRLF"]);
}

#[test]
fn grep_as_a_mapper() {
    job().key("mapper: grep -w 299").finds(&["grep exits with 1"]);
}

#[test]
fn a_variable_that_it_cannot_do_without() {
    let mapper = python("least = int(os.environ['LEAST'])\nprint(sys.stdin.read(), end='')");
    job().setup("export LEAST=5").mapper(&mapper).finds(&["environment variable LEAST", "`env`"]);
}

#[test]
fn a_variable_that_has_a_default() {
    let mapper = "awk -v least=\"${LEAST:-0}\" '$3 > least'";
    job().setup("export LEAST=500").mapper(mapper).finds(&["environment variable LEAST"]);
}

#[test]
fn a_sibling_module() {
    let mapper = python("import helper\nprint(sys.stdin.read(), end='')");
    job().file("helper.py", "").mapper(&mapper).finds(&["Add helper.py"]);
    job().file("helper.py", "").mapper(&mapper).arguments("sales.tsv --allow files").passes();
}

#[test]
fn a_package_that_only_the_users_path_has() {
    let mapper = python("from tools.text import strip\nprint(sys.stdin.read(), end='')");
    job()
        .file("lib/tools/text.py", "strip = 1")
        .setup("export PYTHONPATH=$HERE/lib")
        .mapper(&mapper)
        .finds(&["PYTHONPATH", "not shipped"]);
}

#[test]
fn a_module_in_a_folder_of_this_machine() {
    let case = job().file("lib/helper.py", "");
    let folder = case.sandbox.path("lib").display().to_string();
    let mapper = python(&format!(
        "sys.path.append('{folder}')\nimport helper\nprint(sys.stdin.read(), end='')"
    ));
    case.mapper(&mapper).finds(&["lib/helper.py, which is not shipped"]);
}

#[test]
fn a_program_from_the_projects_folder() {
    let setup = "mkdir bin; cp /bin/cat bin/copy; PATH=$HERE/bin:$PATH";
    job().setup(setup).mapper("copy").finds(&["environment variable PATH"]);
}

#[test]
fn a_stop_list_that_may_be_missing() {
    let mapper = "if test -e stop.txt; then grep -vf stop.txt; else cat; fi";
    job().file("stop.txt", "Lima\n").mapper(mapper).finds(&["Add stop.txt"]);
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

#[test]
fn options_for_a_comparator_that_is_not_there() {
    let options = "conf: { mapreduce.partition.keycomparator.options: -nr }";
    job().mapper("cut -f 3").reducer("cat").key(options).finds(&["does nothing without"]);
}

#[test]
fn a_float_sum_that_is_printed_on_its_way() {
    let roots = r#"awk '{ printf "%s\t%.9f\n", $1, sqrt($3) }'"#;
    let case = job().mapper(roots).combiner(SUM).reducer(SUM);
    case.finds(&["rounding", "--allow rounding"]);
    case.arguments("sales.tsv --allow rounding").passes();
}
