//! `filter --limit`.

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

#[test]
fn the_first_rows_are_the_same_however_the_input_is_cut() {
    let sandbox = Sandbox::new();
    sandbox.stdout("seq 3000 > a; seq 3001 6000 | gzip > b.gz; seq 6001 9000 > c");
    for limit in [0, 1, 299, 300, 301, 650, 5000] {
        let wanted = sandbox.stdout(&format!("seq 10 10 9000 | awk 'NR <= {limit}'"));
        for flags in ["", "--split-size 1K -j 4", &format!("--split-size 2K {NO_CAPABILITIES}")] {
            let filter = format!("filter a b.gz c --where '#1 % 10 = 0' --limit {limit} {flags}");
            sandbox.prints(&format!("tabmill {filter}"), &wanted);
        }
    }
}

#[test]
fn an_endless_input_is_left_unread() {
    let sandbox = Sandbox::new();
    sandbox.prints("tabmill filter - --limit 2 < <(yes)", "y\ny\n");
    sandbox.prints("mr-filter map --limit 2 < <(yes)", "y\ny\n");
}

#[test]
fn a_bad_row_counts_only_before_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.stdout("{ echo n; seq 2000; echo x; seq 2000; } > in.csv");
    for flags in ["", "--split-size 1K -j 4"] {
        let filter = format!("tabmill filter in.csv --where 'n > 1998' {flags} --limit");
        sandbox.prints(&format!("{filter} 2"), "n\n1999\n2000\n");
        sandbox.fails(&format!("{filter} 3"), 1, &["in.csv", "`x` is not a number"]);
        sandbox.prints(&format!("{filter} 3 --max-bad 1"), "n\n1999\n2000\n1999\n");
    }
}

#[test]
fn a_filter_merges_the_sorted_parts_of_the_step_before() {
    let sandbox = Sandbox::new();
    let row = |id: usize| format!("{id},k\\{} é,{}.5\n", id * 7 % 53, id * id % 101);
    sandbox.write("in.csv", format!("id,key,amount\n{}", (0..900).map(row).collect::<String>()));
    let steps = [
        "groupby in.csv --key amount:num:desc,key",
        "distinct in.csv",
        "topk in.csv --by amount --per key -k 3",
        "frequent in.csv --key amount --per key -k 2",
        "wordcount in.csv",
        "pagerank in.csv --source key --target amount",
    ];
    for step in steps {
        let rows = sandbox.stdout(&format!(
            "tabmill {step} --reducers 1 -o one --overwrite; tabmill filter one --select 2"
        ));
        let chain =
            format!("tabmill {step} --reducers 4 --split-size 300 --stats stats --then filter");
        sandbox.prints(&format!("{chain} --select 2"), &rows);
        let first = sandbox.stdout("tabmill filter one --where '2 != 3' --limit 20");
        sandbox.prints(&format!("{chain} --where '2 != 3' --then filter --limit 20"), &first);
        let limited = format!("{chain} --where '2 != 3' --limit 20 --keep kept --overwrite");
        sandbox.prints(&limited, &first);
        // Only on a cluster does the step before keep its reducers.
        sandbox.prints(&format!("tabmill shim -- {limited} --engine hadoop"), &first);
    }
    assert!(sandbox.path("kept/groupby/groups/part-00003").exists());
}

#[test]
fn a_filter_that_rewrites_the_sorted_column_still_gets_the_order() {
    let sandbox = Sandbox::with(&[("in.csv", "k\n1\n2\n3\n4\n5\n")]);
    let chain =
        "groupby in.csv --key k:num --reducers 3 --then filter --derive 'k = 0 - k' --limit 2";
    sandbox.prints(&format!("tabmill {chain}"), "k\tcount\n-1\t1\n-2\t1\n");
}
