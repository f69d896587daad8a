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
