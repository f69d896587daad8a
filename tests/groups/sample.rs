//! Samples: their size, their fairness, and that nothing but the seed changes them.

use proptest::prelude::*;

use super::{by_group, lines_of, rows, way};
use crate::sandbox::Sandbox;
use crate::shapes::table;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]
    #[test]
    fn each_group_gives_n_of_its_rows_whatever_their_order(rows in rows(), n in 1..20usize, seed: i32, way in way()) {
        let call = format!("sample in.tsv -n {n} --per group --seed={seed}");
        let drawn = lines_of(&rows, &call);
        let mut rest = &drawn[..];
        for group in by_group(&rows).values() {
            let mut left: Vec<_> = group.iter().map(|row| row.line()).collect();
            for line in rest.split_off(..n.min(group.len())).unwrap() {
                left.swap_remove(left.iter().position(|own| own == line).unwrap());
            }
        }
        prop_assert!(rest.is_empty());

        let reversed: Vec<_> = rows.iter().rev().cloned().collect();
        prop_assert_eq!(lines_of(&reversed, &format!("{call} {way}")), drawn);
    }
}

/// Each group is a trial of its own, since its name goes into the tickets of its rows.
#[test]
fn each_row_is_as_likely_as_any_other() {
    const TRIALS: usize = 3000;
    let rows = ["a", "b", "b", "c", "c", "c", "d", "d", "d", "d"];
    let trials = (0..TRIALS).flat_map(|trial| rows.map(|row| [trial.to_string(), row.to_owned()]));
    let sandbox = Sandbox::with(&[("in.tsv", &table(trials))]);
    let counts =
        sandbox.stdout("tabmill sample in.tsv -n 3 --per 1 --then groupby --key 2 | cut -f 2");

    let counts: Vec<f64> = counts.to_string().lines().map(|count| count.parse().unwrap()).collect();
    assert_eq!(counts.len(), 4);
    for (copies, count) in (1..).zip(counts) {
        let expected = (TRIALS * 3 * copies / rows.len()) as f64;
        assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{copies}: {count}");
    }
}

#[test]
fn the_survey_cuts_what_the_mappers_send_and_changes_no_row() {
    let sandbox = Sandbox::new();
    // One row makes up a tenth of its group, and one group is small.
    sandbox.stdout(r#"seq 150000 | awk '{ print ($1 % 2000 ? $1 % 2 : "rare") "\t" ($1 % 20 ? $1 : 0) }' > in.tsv"#);
    for flags in ["-n 30 --seed 5", "-n 30 --per 1"] {
        let plain = format!(
            "mr-sample map {flags} < in.tsv | tee all | sort | mr-sample draw {flags} | sort | mr-sample reduce {flags}"
        );
        let wanted = sandbox.stdout(&plain);
        sandbox.prints(
            &format!("tabmill sample in.tsv {flags} --split-size 300K --reducers 3"),
            &wanted,
        );
        sandbox.stdout(&format!(
            "mr-sample survey {flags} < in.tsv | sort | mr-sample total {flags} > survey
             test $(mr-sample map {flags} --survey survey < in.tsv | wc -c) -lt $(($(wc -c < all) / 20))"
        ));
    }
}

#[test]
fn another_seed_gives_another_sample() {
    let sandbox = Sandbox::new();
    let draw = |seed: &str| sandbox.stdout(&format!("seq 1000 | tabmill sample - -n 10 {seed}"));
    assert_eq!(draw(""), draw("--seed 0"));
    assert_ne!(draw("--seed 1"), draw("--seed 2"));
}
