//! `partition-by` and `sort-by`.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

#[test]
fn lines_reach_their_reducer_unchanged_and_in_order() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut row = || (random.u8(..9), random.alphabetic(), random.i32(-40..40), random.u8(..3));
    let rows: Vec<_> = (0..500).map(|_| row()).collect();
    let line = |&(group, letter, tenths, tail): &(u8, char, i32, u8)| {
        format!("g{group}\t{letter}\t{}\t{tail}\n", f64::from(tenths) / 10.0)
    };
    let mut sorted = rows.clone();
    sorted.sort_by_key(|row| (row.0, -row.2, line(row)));
    let wanted: String = sorted.iter().map(line).collect();

    for keys in ["partition-by: 1\nsort-by: 1,3:num:desc", "sort-by: [1, 3:desc:num]"] {
        let input: String = rows.iter().map(line).collect();
        let sandbox = Sandbox::with_job(&format!("mapper: cat\nreducer: cat\n{keys}"), &input);
        sandbox.prints_calmly("tabmill run job.yaml in.txt --split-size 1K --reducers 1", &wanted);
        sandbox.prints("tabmill explain job.yaml in.txt --as pipe | sh", &wanted);
        // If a group were in two parts, a stable sort by group would not restore the order.
        sandbox.prints("tabmill run job.yaml in.txt --reducers 4 | sort -s -k 1,1", &wanted);
    }
}

#[test]
fn several_columns_pick_the_reducer() {
    let input: String = (0..200).map(|n| format!("{n},{},{}\n", n % 3, n % 5)).collect();
    let keys = "mapper: cat\nreducer: sh -c 'cut -d , -f 2,3 | uniq'\npartition-by: [2, 3]
                conf: { stream.map.output.field.separator: ',' }";
    let groups = Sandbox::with_job(keys, &input).stdout("tabmill run job.yaml in.txt --reducers 4");
    assert_eq!(groups.lines().count(), 15);
}

#[test]
fn an_order_that_mixes_the_groups_gets_a_warning() {
    let keys = "mapper: cat\nreducer: cat\npartition-by: 1\nsort-by: 2:num";
    let sandbox = Sandbox::with_job(keys, "a\t3\nb\t2\na\t1\n");
    sandbox.warns("tabmill run job.yaml in.txt", &["sort-by", "name those first"]);
    sandbox.prints("tabmill run job.yaml in.txt", "a\t1\nb\t2\na\t3\n");
}

#[test]
fn mistakes_are_refused_before_any_job() {
    for (keys, words) in [
        ("sort-by: 1", "use `reducer: cat`"),
        ("reducer: cat\nsort-by: amount", "count from 1"),
        ("reducer: cat\nsort-by: 0", "count from 1"),
        ("reducer: cat\nsort-by: 1,2:numeric", "none of `num`"),
        ("reducer: cat\npartition-by: 1:num", "belong in `sort-by`"),
        ("reducer: cat\npartition-by: 1\npartitioner: x", "remove `partitioner`"),
        ("reducer: cat\nsort-by: 1\nshuffle: keys", "remove `shuffle: keys`"),
        (
            "reducer: cat\nsort-by: 1\nconf: { mapred.text.key.comparator.options: -n }",
            "would undo",
        ),
    ] {
        let sandbox = Sandbox::with_job(&format!("mapper: cat\n{keys}"), "a\n");
        sandbox.fails("tabmill run job.yaml in.txt", 2, &["job.yaml:", words]);
    }
}
