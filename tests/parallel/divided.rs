//! Reducers whose work is shared by ranges of keys, and the sort's slices.

use super::{count_tasks, stats_of};
use crate::sandbox::{NO_CAPABILITIES, Sandbox};

/// Writes `in`, with 6 MB in rows of a long key and a number. Each key has three rows.
fn with_long_keys() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |n: usize| format!("{:04}{}\t{n}\n", n * 7919 % 4000, "é".repeat(250));
    sandbox.write("in", (0..12_000).map(row).collect::<String>());
    sandbox
}

#[test]
fn a_sorted_result_is_written_by_several_tasks_and_stays_in_order() {
    let sandbox = with_long_keys();
    let calls = [
        ("distinct in", "distinct"),
        ("wordcount in", "counts"),
        ("groupby in --key 1,2:num:desc --to csv --print-header", "groups"),
        ("sort in --by 2:num", "sort"),
    ];
    for (call, job) in calls {
        let plain = sandbox.stdout(&format!("tabmill {call} {NO_CAPABILITIES}"));
        let run = format!("tabmill {call} -j 4 --split-size 1M --stats stats");
        for script in [
            run.clone(),
            format!("{run} > out; cat out"),
            format!("echo earlier > out; {run} >> out; sed 1d out"),
        ] {
            // The rows are too many to print.
            assert!(sandbox.stdout(&script) == plain, "{script}");
            assert!(count_tasks(&stats_of(&sandbox, job), "reduce") > 1, "{script}");
        }
    }
}

#[test]
fn a_folder_has_the_parts_of_its_reducers_however_many_tasks_wrote_them() {
    let sandbox = with_long_keys();
    sandbox.stdout("tabmill distinct in -j 4 --reducers 1 -o out --stats stats");
    assert!(count_tasks(&stats_of(&sandbox, "distinct"), "reduce") > 1);
    assert_eq!(sandbox.names("out"), ["_SUCCESS", "_columns", "part-00000"]);
    sandbox.stdout("sort in | cmp - out/part-00000");
}

#[test]
fn a_script_is_divided_only_if_it_promises_that_it_can_be() {
    let sandbox = with_long_keys();
    let job = "mapper: cat\nreducer: sh -c 'cut -f 1 | uniq -c'\nreducers: 1\nshuffle: lines";
    sandbox.write("job.yaml", Sandbox::with_job(job, "").read("job.yaml"));
    let run = "tabmill run job.yaml in -j 4 --stats stats -D tabmill.output.direct=true";
    for (promise, is_divided) in [("", false), ("-D tabmill.output.divisible=true", true)] {
        sandbox.stdout(&format!("{run} {promise} | cmp - <(cut -f 1 in | sort | uniq -c)"));
        assert_eq!(count_tasks(&stats_of(&sandbox, "only"), "reduce") > 1, is_divided);
    }
}

#[test]
fn a_sample_of_stripes_reads_little_and_cuts_evenly() {
    let sandbox = Sandbox::new();
    let row = |n: usize| format!("{:05},{}\r\n", n * 7919 % 40_000, "x".repeat(490));
    sandbox.write("in.csv", format!("id,text\r\n{}", (0..40_000).map(row).collect::<String>()));
    sandbox.stdout("tabmill sort in.csv --by id --reducers 4 -o out --stats stats");
    assert!(stats_of(&sandbox, "cuts")["records_in"].as_u64().unwrap() < 8000);
    sandbox.stdout("cat out/part-* | cut -f 1 | cmp - <(seq -w 0 39999)");
    for count in sandbox.stdout("grep -hc . out/part-*").to_string().lines() {
        assert!((8000..12_000).contains(&count.parse::<u32>().unwrap()), "{count}");
    }
}

#[test]
fn rows_that_are_longer_than_the_stride_are_sampled_too() {
    let sandbox = Sandbox::new();
    let row = |n: usize| format!("{}\t{}\n", n * 7 % 200, "x".repeat(100_000));
    sandbox.write("in", (0..200).map(row).collect::<String>());
    sandbox.stdout("tabmill sort in --by 1:num --reducers 2 -o out");
    sandbox.stdout("cat out/part-* | cut -f 1 | cmp - <(seq 0 199)");
    let count: u32 = sandbox.stdout("wc -l < out/part-00000").to_string().trim().parse().unwrap();
    assert!((70..130).contains(&count), "{count}");
}

#[test]
fn a_pipeline_with_a_print_command_of_its_own_still_gets_its_merge() {
    let sandbox = with_long_keys();
    let pipeline = r#"
extends: distinct
print: mr-table print $(result) $(--to)
task-print: ["$(table.if-task-print)$(to) $(typed) $(print-header)", $(table.columns)]
"#;
    sandbox.write("job.yaml", pipeline);
    sandbox.stdout("tabmill run job.yaml in -j 4 --to csv | cmp - <(sort in | tr '\\t' ,)");
}
