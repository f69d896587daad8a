//! The local engine, as a user's commands see it.

use bstr::ByteSlice;
use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn splits_give_each_line_to_one_mapper(text in "\u{feff}?[ab\r\n]{0,30}", size in 1..12usize) {
        let sandbox = Sandbox::with_job("mapper: cat\nshuffle: lines", &text);
        let clean = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let wanted: String = clean.lines().map(|line| format!("{line}\n")).collect();
        sandbox.prints(&format!("tabmill run job.yaml in.txt --split-size {size}"), wanted);
    }

    #[test]
    fn equal_keys_keep_the_order_of_the_input(
        keys in vec("[ab\x01]{0,2}", 0..60),
        size in 40..200usize,
        memory in prop::sample::select(&["1K", "64M"]),
    ) {
        // The values fall, so sorting whole lines gives another order than a stable sort by key.
        let mut lines: Vec<_> =
            keys.iter().zip((0..100).rev()).map(|(key, n)| format!("{key}\t{n}\n")).collect();
        let input = lines.concat();
        let script = format!("tabmill run job.yaml in.txt --split-size {size} --memory {memory}");

        lines.sort_by_key(|line| line.split_once('\t').unwrap().0.to_owned());
        Sandbox::with_job("mapper: cat\nreducer: cat", &input).prints(&script, lines.concat());

        lines.sort();
        Sandbox::with_job("mapper: cat\nreducer: cat\nshuffle: lines", &input)
            .prints(&script, lines.concat());
    }
}

#[test]
fn keys_go_to_the_reducers_that_hadoop_picks() {
    // (31 + byte) % 3, and the line without a tab gains one.
    let sandbox = Sandbox::with_job("mapper: cat\nreducer: cat", "a\t1\nb\t2\nc\nd\t4\n");
    sandbox.stdout("tabmill run job.yaml in.txt --reducers 3 -o deep/out");
    assert_eq!(sandbox.names("deep/out"), ["_SUCCESS", "part-00000", "part-00001", "part-00002"]);
    let parts = [0, 1, 2].map(|n| sandbox.read(&format!("deep/out/part-0000{n}")));
    assert_eq!(parts, ["b\t2\n", "c\t\n", "a\t1\nd\t4\n"]);
}

#[test]
fn the_combiner_runs_on_each_spill() {
    let keys = r#"mapper: cat
        combiner: awk 'END { print "spill\t" NR }'
        reducer: cat"#;
    let sandbox = Sandbox::with_job(keys, &"key\t1\n".repeat(100));
    let spills = sandbox.stdout("tabmill run job.yaml in.txt --memory 4K");
    let sizes: Vec<u32> =
        spills.lines().map(|line| line[6..].to_str().unwrap().parse().unwrap()).collect();
    assert!(sizes.len() > 3 && sizes.iter().sum::<u32>() == 100, "{sizes:?}");
}

#[test]
fn a_combiner_that_reorders_keys_is_named() {
    let sandbox = Sandbox::with_job("mapper: cat\ncombiner: sort -r\nreducer: cat", "a\nb\n");
    sandbox.warns("tabmill run job.yaml in.txt", &["combiner", "out of order"]);
}

#[test]
fn counters_are_summed_and_logs_are_labelled() {
    let keys = "mapper: sh -c 'cat; echo reporter:counter:Mill,tasks,2 >&2; echo hello >&2'";
    let sandbox = Sandbox::with_job(keys, "a\t1\nb\t2\nc\t3\n");
    let script = "tabmill run job.yaml in.txt --split-size 4";
    sandbox.run(script).success().stderr(contains("Mill: tasks=6").and(contains("[map 2] hello")));
    sandbox.run(&format!("{script} -q")).success().stderr("");
}

#[test]
fn a_flood_on_stderr_blocks_nothing() {
    let keys = "mapper: sh -c 'yes noise | head -n 100000 >&2; head -c 1000000 /dev/zero >&2; cat'";
    Sandbox::with_job(keys, "a\t1\n").prints("tabmill run job.yaml in.txt -q", "a\t1\n");
}

#[test]
fn tasks_run_side_by_side_and_share_the_memory() {
    let sandbox = Sandbox::with_job("mapper: sh meet.sh\nfiles: meet.sh\nshuffle: lines", "a\nb\n");
    let meet = "touch $HERE/$mapreduce_task_partition; \
                until test -e $HERE/0 -a -e $HERE/1; do sleep 0.01; done";
    sandbox.write("meet.sh", format!("{meet}; echo $TABMILL_TASK_MEMORY"));
    let shares = sandbox.stdout("tabmill run job.yaml in.txt --split-size 2 -j 2 --memory 256M");
    let shares: Vec<u64> =
        shares.lines().map(|line| line.to_str().unwrap().parse().unwrap()).collect();
    assert!(
        shares.len() == 2 && (64 << 20..192 << 20).contains(&shares.iter().sum::<u64>()),
        "{shares:?}"
    );
}

#[test]
fn more_parts_and_runs_than_file_descriptors() {
    let sandbox = Sandbox::new();
    let wanted = sandbox.stdout(r"seq 300 > in.txt; sort in.txt | sed 's/$/\t1/'");
    let script =
        "ulimit -n 48; tabmill run wordcount in.txt --reducers 70 --split-size 16 --memory 1K";
    sandbox.prints(script, wanted);
}

#[test]
fn more_tasks_than_the_limit_on_open_files_allows() {
    let sandbox =
        Sandbox::with_job("mapper: sh -c 'sleep 0.1; cat'\ncombiner: cat\nreducer: cat", "");
    sandbox.stdout("seq 1000 > in.txt");
    for limit in ["-Sn 40", "-n 40", "-n 112"] {
        let run = "tabmill run job.yaml in.txt -j 16 --memory 1G --split-size 250";
        sandbox.prints(&format!("ulimit {limit}; {run} | wc -l"), "1000\n");
    }
}

#[test]
fn a_daemon_cannot_reach_a_later_task() {
    let sandbox = Sandbox::with_job("mapper: sh m.sh\nfiles: [m.sh]", "first\n");
    let daemon = "touch $HERE/started; until test -e $HERE/second; do sleep 0.01; done; \
                  touch late; touch $HERE/done";
    let wait = |name| format!("until test -e $HERE/{name}; do sleep 0.01; done");
    let first = format!("setsid sh -c '{daemon}' > /dev/null 2>&1 & {}", wait("started"));
    let second = format!("touch $HERE/second; {}; ls", wait("done"));
    sandbox.write("m.sh", format!("if grep -q first; then {first}; else {second}; fi"));
    sandbox.write("later.txt", "x\n");
    sandbox.prints("tabmill run job.yaml in.txt later.txt -j 1", "m.sh\t\n");
}

#[test]
fn no_task_finds_what_an_earlier_one_left() {
    for mess in [
        "true",
        "touch new $TMPDIR/new",
        "sed -i s/a/b/ shipped",
        "chmod 500 .",
        "mkdir -p $out/deep",
    ] {
        let sandbox = Sandbox::with_job("mapper: sh m.sh\nfiles: [m.sh, shipped]", "");
        sandbox.write("shipped", "a\n");
        let look = "out=${mapreduce_task_output_dir#file:}; \
                    echo $(ls -A . $TMPDIR $out | grep -v :) $(cat shipped) $(stat -c %a .)";
        sandbox.write("m.sh", format!("{look}; {mess}"));
        sandbox.prints(
            "umask 022; tabmill run job.yaml in.txt in.txt in.txt -j 1",
            "m.sh shipped a 755\t\n".repeat(3),
        );
    }
}
