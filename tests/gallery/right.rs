//! Each of these jobs is right, and most look like a buggy one.

use super::{AMOUNTS, SUM, TOP_THREE, TOTAL, job, python};

/// Writes `orders.tsv` and the smaller `customers.tsv`, which is itself larger than a sample.
const JOIN_SIDES: &str = r#"
    awk 'BEGIN { for (n = 0; n < 2000; n++) print "c" n "\tname" }' > customers.tsv
    awk 'BEGIN { for (n = 0; n < 40000; n++) print "c" 1999 - n % 2000 "\t" n }' > orders.tsv"#;
/// It fails on an order whose customer it has not seen.
const STRICT_JOIN: &str = r#"awk -F'\t' '$2 == "name" { known[$1] } $2 != "name" { orders[$1]++ }
    END { for (k in orders) { if (!(k in known)) exit 1; print k "\t" orders[k] } }'"#;

#[test]
fn a_sum_with_a_combiner() {
    let verdict = job().mapper(AMOUNTS).combiner(SUM).reducer(SUM).passes();
    assert!(verdict.starts_with("On the whole input, the answer of 11 rows"), "{verdict}");
    assert!(!verdict.contains("note:"), "{verdict}");
}

#[test]
fn a_mean_from_sums_and_counts() {
    let add = r#"awk -F'\t' '{ sum[$1] += $2; n[$1] += $3 } END { for (k in n) print k "\t" sum[k] "\t" n[k] }' | sort"#;
    let mean = format!(r#"{add} | awk '{{ print $1 "\t" $2 / $3 }}'"#);
    job().mapper(r#"awk '{ print $1 "\t" $3 "\t1" }'"#).combiner(add).reducer(&mean).passes();
}

#[test]
fn a_float_sum_that_is_printed_in_full() {
    let reducer = r#"awk -F'\t' '{ sum[$1] += $2 / 7 } END { for (k in sum) printf "%.17g\t%s\n", sum[k], k }'"#;
    job().mapper(AMOUNTS).reducer(reducer).passes();
}

#[test]
fn combining_within_the_mapper() {
    let mapper = r#"awk '{ sum[$1] += $3 } END { for (k in sum) print k "\t" sum[k] }'"#;
    job().mapper(mapper).reducer(SUM).passes();
}

#[test]
fn a_header_that_only_the_first_split_skips() {
    let mapper =
        r#"awk -F, 'NR > 1 || ENVIRON["mapreduce_map_input_start"] > 0 { print $1 "\t" $3 }'"#;
    job().arguments("sales.csv").mapper(mapper).reducer(SUM).passes();
}

#[test]
fn a_total_with_one_reducer() {
    job().mapper(AMOUNTS).reducer(TOTAL).key("reducers: 1").passes();
}

#[test]
fn a_running_total_with_one_reducer() {
    let verdict =
        job().mapper(AMOUNTS).reducer(&SUM.replace("; sum = 0", "")).key("reducers: 1").passes();
    assert!(verdict.contains("note: the reducer of job `first` keeps state"), "{verdict}");
}

#[test]
fn keys_above_the_mean_with_one_reducer() {
    let above = format!(
        "{SUM} | awk '{{ sum[$1] = $2; all += $2 }} END {{ for (k in sum) if (sum[k] > all / NR) print k }}'"
    );
    job().mapper(AMOUNTS).reducer(&above).key("reducers: 1").passes();
}

#[test]
fn the_gap_to_the_next_key_with_one_reducer() {
    let gaps = format!("{SUM} | awk 'NR > 1 {{ print key, $2 - sum }} {{ key = $1; sum = $2 }}'");
    job().mapper(AMOUNTS).reducer(&gaps).key("reducers: 1").passes();
}

#[test]
fn a_list_with_a_comma_after_all_but_the_last_key() {
    job()
        .mapper("cut -f 1")
        .reducer("cut -f 1 | uniq | sed '$!s/$/,/'")
        .key("reducers: 1")
        .passes();
}

#[test]
fn a_report_with_a_heading_and_a_footer() {
    let report = format!("echo Sales by city; {SUM}; echo 'Error rate: none'");
    job().mapper(AMOUNTS).reducer(&report).key("reducers: 1").passes();
}

#[test]
fn top_lists_that_a_later_job_merges() {
    let first = job().mapper(AMOUNTS).reducer(&format!("{SUM} | {TOP_THREE}"));
    let verdict = first.then("merge").mapper("cat").reducer(TOP_THREE).key("reducers: 1").passes();
    assert!(verdict.contains("note: job `first` is the first whose rows change"), "{verdict}");
}

#[test]
fn a_random_salt_that_a_later_job_removes() {
    let salting =
        r#"awk -v seed=$$ 'BEGIN { srand(seed) } { print $1 "@" int(4 * rand()) "\t" $3 }'"#;
    job().mapper(salting).reducer(SUM).then("merge").mapper("sed 's/@.//'").reducer(SUM).passes();
}

#[test]
fn a_secondary_sort() {
    job().mapper(AMOUNTS).key("sort-by: 1,2:num:desc").reducer("awk '!seen[$1]++'").passes();
}

#[test]
fn whole_lines_in_order() {
    job()
        .mapper(AMOUNTS)
        .key("shuffle: lines")
        .key("reducers: 3")
        .reducer("awk '!seen[$1]++'")
        .passes();
}

#[test]
fn the_levels_of_a_log_as_keys() {
    let mapper = r#"awk 'BEGIN { split("DEBUG INFO ERROR FATAL", level) } { print level[$3 % 4 + 1] "\t1" }'"#;
    job().mapper(mapper).reducer(SUM).passes();
}

#[test]
fn lines_of_a_log_as_rows() {
    let log = "DEBUG: starting up\nreading the disk\tok\nERROR: it is full\n".repeat(5);
    job()
        .file("app.log", &log)
        .arguments("app.log")
        .mapper("awk '/DEBUG|ERROR|reading/'")
        .reducer("cat")
        .passes();
}

#[test]
fn alerts_as_rows() {
    job().mapper(r#"awk '{ print ($3 > 800 ? "WARNING: " : "OK: ") $1 }'"#).passes();
}

#[test]
fn a_mapper_that_needs_a_line_on_a_tiny_input() {
    let case = job().file("few.txt", "500\n9000\n30\n").arguments("few.txt");
    case.mapper("sort -n | tail -n 1 | grep .")
        .reducer("sort -n | tail -n 1")
        .key("reducers: 1")
        .passes();
}

#[test]
fn a_join_in_a_folder_of_many_other_files() {
    let case = job().mapper("cat").reducer(STRICT_JOIN).arguments("all --sample 4K");
    case.sandbox.stdout(&format!("mkdir all; cd all; touch {{a..t}}.tsv\n{JOIN_SIDES}"));
    case.passes();
}

#[test]
fn logs_and_counters_on_stderr() {
    job().mapper("echo \"DEBUG: started at $(date +%N)\" >&2; echo reporter:counter:Sales,tasks,1 >&2; cat").passes();
}

#[test]
fn a_variable_that_the_job_sets() {
    let mapper = "awk -v least=\"$LEAST\" '$3 > least'";
    job().setup("export LEAST=500").mapper(mapper).key("env: { LEAST: 500 }").passes();
}

#[test]
fn a_module_that_is_shipped() {
    let mapper = python("import shipped_helper\nprint(sys.stdin.read(), end='')");
    let verdict = job().file("shipped_helper.py", "").mapper(&mapper).passes();
    assert!(verdict.contains("Set PYTHONPATH=."), "{verdict}");
}

#[test]
fn the_names_of_the_input_files() {
    let script = r#"awk -F'\t' -v file="${mapreduce_map_input_file##*/}" '
        NR == FNR { if (index($1, file)) name = $2; next } { print name "\t1" }' "$1" -"#;
    job()
        .file("shipped-names", script)
        .setup("cp sales.tsv .hidden")
        .arguments("sales.tsv sales.csv .hidden")
        .key("mapper: sh shipped-names $(input.names)")
        .reducer(SUM)
        .passes();
}

#[test]
fn the_name_of_an_earlier_jobs_folder() {
    let mapper = "cat > /dev/null; echo \"${mapreduce_map_input_file%/*}\"";
    job().mapper("cat").then("where").mapper(mapper).reducer("uniq").passes();
}

#[test]
fn a_join_whose_small_side_is_larger_than_the_sample() {
    let case = job().setup(JOIN_SIDES).arguments("orders.tsv customers.tsv --sample 4K");
    let verdict = case.mapper("cat").reducer(STRICT_JOIN).passes();
    assert!(verdict.contains("the first 4 KiB of each large input"), "{verdict}");
}

#[test]
fn a_join_whose_small_side_is_many_files() {
    let case = job().mapper("cat").reducer(STRICT_JOIN);
    case.sandbox
        .stdout(&format!("{JOIN_SIDES}\nmkdir parts; split -d -n l/20 customers.tsv parts/part-"));
    case.arguments("orders.tsv parts --sample 4K").passes();
}

#[test]
fn a_filter_whose_only_row_lies_past_the_sample() {
    let setup = "seq 900000 > numbers";
    job().setup(setup).arguments("numbers").mapper("grep -x 899999 || true").passes();
}

#[test]
fn a_loop_that_converges() {
    let mapper = r#"awk '{ print } END { print "reporter:counter:Loop,left,0" > "/dev/stderr" }'"#;
    job()
        .mapper(mapper)
        .key("repeat: { until: $(this.left) = 0 and $(round) > 1, limit: 5 }")
        .passes();
}
