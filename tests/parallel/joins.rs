//! The table that the mappers of a join share, and the splits of a self-join.

use super::{count_tasks, stats_of};
use crate::sandbox::Sandbox;

#[test]
fn a_shared_table_may_take_the_memory_of_all_mappers() {
    let sandbox = Sandbox::new();
    let row = |n: usize| format!("{n}\t{}\n", "x".repeat(1000));
    sandbox.write("left", (0..20_000).map(row).collect::<String>());
    sandbox.write("right", (0..20_000).map(|n| row(2 * n)).collect::<String>());
    // One of eight mappers has 10 MiB for its data, and either side takes 20.
    let join = "tabmill join-replicated --left left --right right --on 1 -j 8 --split-size 2M";
    sandbox.stdout(&format!("{join} --memory 256M | cut -f 1 | sort -n | cmp - <(seq 0 2 19999)"));
    sandbox.fails(&format!("{join} --memory 32M"), 1, &["--memory"]);
}

#[test]
fn a_self_join_has_a_task_for_each_split() {
    let sandbox = Sandbox::new();
    sandbox.stdout(r#"seq 3000 | awk '{ print $1 "\t" $1 + 1 }' > in"#);
    let wanted = r#"seq 2999 | awk -v OFS='\t' '{ print $1, $1 + 1, $1 + 1, $1 + 2 }'"#;
    let join = "tabmill join-repartition --left in --right in --on 2=1 -j 4 --split-size 4K";
    sandbox.stdout(&format!("{join} --stats stats | sort -n | cmp - <({wanted})"));
    assert!(count_tasks(&stats_of(&sandbox, "repartition"), "map") > 4);
}
