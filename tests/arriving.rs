//! A large stdin, which a job takes as it arrives.

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

/// Writes `in.csv`, of some 12 MB. Each of its 120,000 rows has its line's number, a key and padding.
const MAKE_TABLE: &str = r#"awk 'BEGIN {
    printf "n,key,rest\r\n"
    for (n = 2; n <= 120001; n++) printf "%d,k%d,\"%085d,\"\r\n", n, n * n % 101, n
}' > in.csv"#;

/// The setting with which a script takes a stream as it arrives.
const RAW: &str = "conf: { tabmill.input.raw: true }";

fn with_table() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stdout(MAKE_TABLE);
    sandbox
}

/// Writes the table, and then waits until `test` holds or for a minute. Only then does it end.
fn held_open(test: &str) -> String {
    format!("(cat in.csv; for i in $(seq 600); do {test} && exit; sleep 0.1; done; touch waited)")
}

#[test]
fn a_stream_gives_the_rows_of_its_file() {
    let sandbox = with_table();
    sandbox.write("keys.csv", "key,name\nk4,four\n");
    sandbox.stdout("gzip -1 < in.csv | gzip -1 > twice.csv.gz");
    for call in [
        "groupby IN --key key --agg count,sum:n",
        &format!("groupby IN --key key {NO_CAPABILITIES}"),
        "filter IN --where 'key = k4' --to jsonl",
        "filter IN --where 'key = k4' --skip-footer 5",
        "frequent IN --key key --sketch-above 0",
        "median IN --by n",
        "join --left IN --right keys.csv --on key | sort",
    ] {
        let run = |input: &str| {
            format!("tabmill run {}", call.replace("IN", &format!("{input} -j 3 --format csv")))
        };
        let wanted = sandbox.stdout(&run("in.csv"));
        sandbox.prints(&format!("cat in.csv | {}", run("-")), &wanted);
        sandbox.prints(&run("twice.csv.gz"), &wanted);
    }
}

#[test]
fn a_mapper_starts_before_the_stream_ends_and_its_piece_is_then_removed() {
    let sandbox = with_table();
    let job = format!("{{ input: $(input), files: [map.sh], mapper: sh map.sh, {RAW} }}");
    sandbox.write(
        "job.yaml",
        format!("params: {{ input: {{ type: path }} }}\njobs: {{ copy: {job} }}"),
    );
    sandbox.write("map.sh", "cat; touch \"$HERE/task-$mapreduce_task_partition\"");
    let source = held_open("[ -e task-3 ] && [ -z \"$(find $TMPDIR -name piece-0)\" ]");
    sandbox.stdout(&format!("{source} | tabmill run job.yaml - -j 2 > copy && test ! -e waited"));
    sandbox.stdout("cmp <(tr -d '\\t' < copy) <(tr -d '\\r' < in.csv)");
}

#[test]
fn any_other_script_finds_all_of_the_stream_in_its_input_file() {
    let sandbox = with_table();
    let job = "{ input: $(input), files: [map.sh], mapper: sh map.sh }";
    sandbox.write(
        "job.yaml",
        format!("params: {{ input: {{ type: path }} }}\njobs: {{ look: {job} }}"),
    );
    let look = "echo $mapreduce_job_maps $(wc -l < ${mapreduce_map_input_file#file:})";
    sandbox.write("map.sh", format!("cat > /dev/null; {look}"));
    let run = "cat in.csv | tabmill run job.yaml - --split-size 7M";
    sandbox.prints(run, "2 120001\t\n2 120001\t\n");
}

#[test]
fn a_total_at_the_end_of_a_stream_is_warned_of_once() {
    let sandbox = with_table();
    sandbox.stdout("sed -i 's/^\\([0-9]*\\),\\(k[0-9]*\\),.*\"/\\2,\\1,'$(printf %085d 0)'/; 1s/n,key/key,n/' in.csv");
    sandbox.stdout("echo Total,7200180000, >> in.csv");
    for call in ["groupby - --agg sum:n", "sort - --by key"] {
        let run = format!("cat in.csv | tabmill run {call} --format csv 2>&1 > /dev/null");
        sandbox.prints(&format!("{run} | grep -c 'Total,7200180000,. looks like a total'"), "1\n");
    }
}

#[test]
fn a_header_that_comes_again_at_the_end_of_a_stream_is_warned_of() {
    let sandbox = with_table();
    let run = "(cat in.csv; head -3 in.csv) | tabmill run groupby - --format csv";
    let said = sandbox.stdout(&format!("{run} 2>&1")).to_string();
    assert!(said.contains("the end of the stream calls for `--repeated-header`"), "{said}");
    assert!(!said.contains("dropped"), "{said}");
    sandbox.prints(&format!("{run} --repeated-header"), "count\n120002\n");
}

#[test]
fn a_stream_is_not_cut_inside_quotes_that_its_start_gave_no_sign_of() {
    let sandbox = with_table();
    let field = "a line\n".repeat(300);
    sandbox.write("late.csv", format!("1,k,\"{field}\"\r\n").repeat(3000));
    let run = "cat in.csv late.csv | tabmill run groupby - --format csv --split-size 2M";
    sandbox.prints(run, "count\n123000\n");
}

#[test]
fn a_bad_row_ends_the_run_at_once_and_has_its_line() {
    let sandbox = with_table();
    sandbox.stdout("sed -i '70000s/^/x/' in.csv");
    let run = "{ tabmill run groupby - --format csv --agg sum:n -j 4; echo $? > status; }";
    let script = format!(
        "({} || true) | {run}; test ! -e waited && exit $(cat status)",
        held_open("[ -e status ]")
    );
    sandbox.fails(&script, 1, &["stdin, line 70000, column n"]);
}

#[test]
fn the_record_that_fails_a_script_is_found_in_a_stream() {
    let sandbox = with_table();
    let job = format!("{{ input: $(input), mapper: \"awk '/^110000,/ {{ exit 3 }}'\", {RAW} }}");
    sandbox.write(
        "job.yaml",
        format!("params: {{ input: {{ type: path }} }}\njobs: {{ test: {job} }}"),
    );
    sandbox.fails("tabmill run job.yaml - --find-bad-record < in.csv", 1, &["stdin, line 110000"]);
}

#[test]
fn a_stream_that_is_cut_off_late_fails_the_run() {
    let sandbox = with_table();
    for call in ["groupby - --key key", "sort -"] {
        let run = format!(
            "gzip -1 < in.csv > in.gz; head -c -99 in.gz | tabmill run {call} --format csv -o out"
        );
        sandbox.fails(&run, 1, &["cannot read stdin", "gzip"]);
    }
}

#[test]
fn pipes_that_one_program_fills_in_turn_are_all_read() {
    let sandbox = with_table();
    let writer = "mkfifo a b; (cat in.csv > a; cat in.csv > b) &";
    sandbox.prints(&format!("{writer} tabmill run groupby a b --format csv"), "count\n240000\n");
}
