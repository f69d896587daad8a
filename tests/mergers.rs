//! A merger between the mappers and the one reducer shrinks their lines, and changes no answer.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

/// Cuts `in` into 24 splits, and runs the mapper on each. Each of three mergers then gets a random
/// third of all lines, as a combiner may. The files `mapped` and `merged` have the lines before and
/// after that.
fn map_and_merge(sandbox: &Sandbox, mapper: &str, merger: &str) {
    sandbox.stdout(&format!(
        "set -e; split -n l/24 in split-; export mapreduce_task_partition=0
        for split in split-*; do {mapper} < $split; done | sort > mapped
        awk 'BEGIN {{ srand(1) }} {{ print > \"third-\" int(rand() * 3) }}' mapped
        for third in third-*; do {merger} < $third | tee one | sort -c -s -t $'\\t' -k 1,1; cat one; done | sort > merged"
    ));
}

fn lines_in(sandbox: &Sandbox, file: &str) -> usize {
    sandbox.read(file).lines().count()
}

#[test]
fn thinned_pivots_still_lead_to_the_exact_quantiles() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(1);
    let values =
        (0..300_000).map(|_| if random.bool() { random.u64(..) >> 30 } else { random.u64(..9) });
    sandbox.write("in", values.map(|value| format!("{value}\n")).collect::<String>());
    let flags = "--by 1 --at 0.1,0.5,0.77,1";
    let wanted = sandbox.stdout(&format!("tabmill quantile in {flags}"));
    let merger = "TABMILL_TASK_MEMORY=1K mr-quantile combine";
    let reduce = format!("mapreduce_task_partition=0 mr-quantile reduce {flags} < merged");

    map_and_merge(&sandbox, &format!("mr-quantile map {flags}"), merger);
    assert!(lines_in(&sandbox, "merged") < lines_in(&sandbox, "mapped") / 2);
    assert!(sandbox.stdout(&format!("{reduce} | tee windows")).starts_with(b"between"));
    map_and_merge(&sandbox, &format!("mr-quantile map {flags} --previous windows"), merger);
    sandbox.prints(&reduce, wanted);
}

#[test]
fn merged_sketches_keep_a_key_that_leads_in_no_split() {
    let sandbox = Sandbox::new();
    // Each split has keys of its own that are more frequent there than `steady`.
    let row = |number: usize| match number % 20 {
        0 => "steady\n".to_owned(),
        1..=8 => format!("local{}-{}\n", number / 2000, number % 4),
        _ => format!("rare{number}\n"),
    };
    sandbox.write("in", (0..48_000).map(row).collect::<String>());
    let flags = "-k 1 --candidates 10";
    map_and_merge(
        &sandbox,
        &format!("mr-frequent map {flags}"),
        &format!("mr-frequent merge {flags}"),
    );
    let candidates = sandbox.read("merged").lines().filter(|line| line.starts_with(b"@")).count();
    assert!(candidates <= 3 * 20, "{candidates}");
    sandbox.prints("grep -o 'local[0-9-]*' mapped | sort -u | wc -l", "96\n");
    let wanted = sandbox.stdout("mr-frequent reduce -k 1 < mapped");
    assert!(wanted.starts_with(b"steady\t240"), "{wanted}");
    sandbox.prints("mr-frequent reduce -k 1 < merged", wanted);
}

#[test]
fn a_thinned_sample_still_cuts_evenly() {
    let sandbox = Sandbox::new();
    sandbox.stdout("seq 200000 > in");
    let sample = "mr-partition sample --by 1:num --buckets 4";
    map_and_merge(&sandbox, sample, "mr-partition thin --buckets 4");
    assert!(lines_in(&sandbox, "merged") < lines_in(&sandbox, "mapped") / 4);
    let script = "mr-partition cuts --buckets 4 < merged > cuts
        mr-partition range --by 1:num --cuts cuts --into out < in";
    sandbox.stdout(script);
    for part in 0..4 {
        let rows = lines_in(&sandbox, &format!("out/part-0000{part}"));
        assert!((48_000..52_000).contains(&rows), "{rows}");
    }
}

#[test]
fn merged_counts_of_keys_give_the_same_capacity() {
    let sandbox = Sandbox::new();
    sandbox.stdout("seq 50000 > in");
    map_and_merge(&sandbox, "mr-bloom count", "mr-bloom subtotal");
    assert_eq!(lines_in(&sandbox, "merged"), 3);
    sandbox.prints("mr-bloom total < merged", sandbox.stdout("mr-bloom total < mapped"));
}

#[test]
fn the_first_rows_pass_their_merger_whole() {
    let sandbox = Sandbox::with(&[("in", "1\ta\n2\tb\n3\tc\n")]);
    let script = "mr-filter first --limit 3 < in | mr-filter combine --limit 2 | mr-filter cut";
    sandbox.prints(script, "1\ta\n2\tb\n");
}

#[test]
fn this_machine_runs_no_merger_and_a_map_only_job_has_none() {
    let sandbox = Sandbox::with_job("mapper: cat\nmerger: 'false'\nreducer: cat", "a\tb\n");
    sandbox.prints_calmly("tabmill run job.yaml in.txt", "a\tb\n");
    let sandbox = Sandbox::with_job("mapper: cat\nmerger: cat", "");
    sandbox.fails("tabmill run job.yaml in.txt", 2, &["merger", "add a reducer"]);
}
