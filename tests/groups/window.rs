//! Windows, against working each value out from the group's sorted rows.

use proptest::prelude::*;

use super::{Row, by_group, lines_of, rows, way};
use crate::sandbox::Sandbox;
use crate::shapes::tenths;

const ADDED: &str =
    "row-number,rank,dense-rank,lag:word,lag3:n,lead2:word,delta:n,cumsum:n,session:1s";

/// The exact values of [`ADDED`] for the row at this place.
fn exact(rows: &[&Row], at: usize) -> Vec<String> {
    let number = rows[at].number;
    let so_far: Vec<_> = rows[..=at].iter().map(|row| row.number).collect();
    let before = |distance| at.checked_sub(distance).map(|place| rows[place]);
    let shown = |number: Option<i64>| number.map(tenths).unwrap_or_default();
    let word_of = |row: Option<&Row>| row.map(|row| row.word.clone()).unwrap_or_default();
    let is_gap =
        |pair: &&[Option<i64>]| pair[0].zip(pair[1]).is_some_and(|(a, b)| (a - b).abs() > 10);
    vec![
        (at + 1).to_string(),
        (so_far.iter().position(|&other| other == number).unwrap() + 1).to_string(),
        so_far.chunk_by(|a, b| a == b).count().to_string(),
        word_of(before(1)),
        shown(before(3).and_then(|row| row.number)),
        word_of(rows.get(at + 2).copied()),
        shown(number.zip(before(1).and_then(|row| row.number)).map(|(own, last)| own - last)),
        shown(so_far.iter().flatten().copied().reduce(|sum, number| sum + number)),
        number
            .map(|_| (1 + so_far.windows(2).filter(is_gap).count()).to_string())
            .unwrap_or_default(),
    ]
}

/// The share and the mean of three rows.
fn quotients(rows: &[&Row], at: usize) -> [Option<f64>; 2] {
    let numbers = |rows: &[&Row]| Vec::from_iter(rows.iter().filter_map(|row| row.number));
    let total: i64 = numbers(rows).iter().sum();
    let recent = numbers(&rows[at.saturating_sub(2)..=at]);
    let share = match rows[at].number {
        Some(number) if total != 0 => Some(number as f64 / total as f64),
        _ => None,
    };
    let mean = (!recent.is_empty())
        .then(|| recent.iter().sum::<i64>() as f64 / 10.0 / recent.len() as f64);
    [share, mean]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]
    #[test]
    fn equals_the_model(rows in rows(), has_groups: bool, descends: bool, way in way()) {
        let per = if has_groups { "--per group" } else { "" };
        let by = if descends { "n:num:desc" } else { "n:num" };
        let call = format!("window in.tsv {per} --by {by} --add {ADDED},share:n,moving-avg3:n {way}");
        let mut lines = lines_of(&rows, &call).into_iter();

        let groups = if has_groups { by_group(&rows).into_values().collect() } else { vec![rows.iter().collect()] };
        for mut group in groups {
            let sign = if descends { -1 } else { 1 };
            group.sort_by_key(|row| (row.number.map_or(i64::MAX, |number| sign * number), row.line()));
            for at in 0..group.len() {
                let line = lines.next().unwrap();
                let mut fields: Vec<&str> = line.split('\t').collect();
                let rounded = fields.split_off(fields.len() - 2);
                prop_assert_eq!(fields, [group[at].fields().to_vec(), exact(&group, at)].concat());
                for (field, wanted) in rounded.iter().zip(quotients(&group, at)) {
                    prop_assert_eq!(field.is_empty(), wanted.is_none());
                    prop_assert!(wanted.is_none_or(|wanted| (field.parse::<f64>().unwrap() - wanted).abs() < 1e-12));
                }
            }
        }
        prop_assert_eq!(lines.next(), None);
    }
}

const LOG: &str = "$REPO/pipelines/examples/access.log --format access-log";

#[test]
fn a_chain_gives_what_its_steps_give_through_folders() {
    let sandbox = Sandbox::new();
    for (added, later) in [
        ("v=session:30m", "groupby --key ip --agg max:v"),
        ("v=rank,share:bytes", "groupby --key status --agg sum:v,max:share_bytes"),
        ("v=delta:time", "groupby --key ip --agg sum:v,max:v"),
        ("v=row-number", "groupby --agg sum:v"),
        ("v=row-number", "groupby --key path --agg sum:v"),
        ("v=cumsum:bytes", "groupby --key path --agg sum:v"),
        ("v=lag:path", "filter --select v --limit 9"),
    ] {
        let window = format!("tabmill window {LOG} --per ip --by time:hour --add {added}");
        let wanted = sandbox.stdout(&format!("{window} -o out --overwrite && tabmill {later} out"));
        sandbox.prints(&format!("{window} --then {later}"), &wanted);
        sandbox.prints(&format!("{window} --then {later} --split-size 9K --reducers 3"), &wanted);
    }
    let gaps = format!("tabmill window {LOG} --per ip --by time:desc --add v=delta:time");
    let wanted = sandbox
        .stdout(&format!("{gaps} -o out --overwrite && tabmill groupby out --agg min:v,count:v"));
    sandbox.prints(&format!("{gaps} --then groupby --agg min:v,count:v"), wanted);

    let visits =
        format!("explain window {LOG} --per ip --by time --add session:1h --then groupby --key ip");
    sandbox
        .stdout(&format!("tabmill {visits} --as hadoop | grep -q -e '--only-group.*--unordered'"));
}

#[test]
fn a_pipe_gives_what_the_pipeline_gives() {
    let sandbox = Sandbox::new();
    let flags = "--format access-log --per ip --by time --add lead:path,share:bytes,delta:time";
    let log = "$REPO/pipelines/examples/access.log";
    let wanted = sandbox.stdout(&format!("tabmill window {log} {flags}"));
    sandbox.prints(
        &format!("mr-window map {flags} < {log} | sort | mr-window reduce {flags}"),
        wanted,
    );
}

#[test]
fn rows_of_json_and_logfmt_gain_keys() {
    let sandbox = Sandbox::with(&[
        ("in.jsonl", "{\"t\":2,\"v\":\"7\"}\n{\"t\":1,\"v\":{\"a\":\t1}}\n{\"t\":3}\n"),
        ("in.log", "t=2 v=b\nt=1 v=\"a b\"\n"),
    ]);
    sandbox.prints(
        "tabmill window in.jsonl --by t --add n=row-number,was=lag:v",
        "{\"t\":1,\"v\":{\"a\":\t1},\"n\":1,\"was\":null}\n\
         {\"t\":2,\"v\":\"7\",\"n\":2,\"was\":{\"a\":\t1}}\n\
         {\"t\":3,\"n\":3,\"was\":\"7\"}\n",
    );
    sandbox.prints_calmly(
        "tabmill window in.jsonl --by t --add s=cumsum:t --then groupby --agg max:s",
        "6\n",
    );
    sandbox.prints(
        "tabmill window in.log --format logfmt --by t --add was=lag:v",
        "t=1 v=\"a b\" was=\nt=2 v=b was=\"a b\"\n",
    );
    sandbox.fails(
        "echo '[1]' | tabmill window - --format jsonl --add rank",
        1,
        &["line 1", "no JSON object"],
    );
}

#[test]
fn a_delta_and_a_session_take_times_or_numbers_with_no_type() {
    let rows =
        "at,second\n2024-03-01T10:00:00Z,0\n2024-03-01T10:30:00Z,1800\n2024-03-01T11:00:01Z,2024\n";
    let sandbox = Sandbox::with(&[("in.csv", rows)]);
    let added = "| tail -n +2 | cut -f 3- | xargs";
    sandbox.prints(
        &format!("tabmill window in.csv --by at --add session:30m,delta:at {added}"),
        "1 1 1800 2 1801\n",
    );
    sandbox.prints(
        &format!("tabmill window in.csv --by second --add session:5m,delta:second {added}"),
        "1 2 1800 2 224\n",
    );
}

#[test]
fn an_added_column_stands_under_its_name_in_a_short_row() {
    let sandbox = Sandbox::with(&[("in.tsv", "a\tb\n2\n1\tx\n")]);
    sandbox.prints("tabmill window in.tsv --by a --add rank", "a\tb\trank\n1\tx\t1\n2\t\t2\n");
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\n1,x\n")]);
    for (added, status, words) in [
        ("rownumber", 2, "did you mean `row-number`"),
        ("moving-avg:a", 2, "moving-avg7:COL"),
        ("lag0:a", 2, "from 1 to"),
        ("rank:a", 2, "takes no column"),
        ("cumsum", 2, "write cumsum:COL"),
        ("session:30", 2, "session:30m"),
        ("session:30m", 1, "needs --by"),
        ("cumsum:b", 1, "line 2"),
        ("share:a:time", 1, "takes numbers"),
        ("b=cumsum:a", 1, "already"),
        ("n=rank --where 'n = 1'", 1, "--then filter"),
    ] {
        sandbox.fails(&format!("tabmill window in.csv --add {added}"), status, &[words]);
    }
    sandbox.warns("tabmill window in.csv --add lag:a", &["without --by"]);
    let too_wide = "seq 200000 | tabmill window - --add lead100000:1 --memory 8M";
    sandbox.fails(too_wide, 1, &["do not fit in memory", "--memory"]);
}

#[test]
fn a_delta_follows_the_time_format_with_or_without_a_session() {
    let sandbox = Sandbox::with(&[(
        "in.csv",
        "day,ms,n\n20240131,1700000000000,3\n20240201,1700000005000,5\n",
    )]);
    for (flags, wanted) in [
        ("%Y%m%d --by day --add delta:day,delta:n", "86400\t2\n"),
        ("epoch-ms --by ms --add delta:ms,delta:n", "5\t2\n"),
    ] {
        for more in ["", ",session:1d"] {
            sandbox.prints_calmly(
                &format!(
                    "tabmill window in.csv --time-format {flags}{more} | tail -1 | cut -f 4,5"
                ),
                wanted,
            );
        }
    }
    sandbox.warns("tabmill window in.csv --by ms --add session:30m", &["--time-format epoch-ms"]);
}

#[test]
fn no_key_is_replaced() {
    let sandbox = Sandbox::with(&[("in.jsonl", "{\"t\":1,\"rank\":9,\"a\":{\"b\":2}}\n")]);
    for added in ["rank", "t=rank", "session:1h,session:2h", "n=rank,n=row-number"] {
        sandbox.fails(
            &format!("tabmill window in.jsonl --by t --add {added}"),
            1,
            &["already", "NAME="],
        );
    }
    sandbox.prints(
        "tabmill window in.jsonl --by t --add r=rank,cumsum:a.b",
        "{\"t\":1,\"rank\":9,\"a\":{\"b\":2},\"r\":1,\"cumsum_a_b\":2}\n",
    );
}

#[test]
fn a_later_step_finds_an_added_column_in_rows_of_any_width_or_fails() {
    let sandbox = Sandbox::with(&[("short", "a\t1\tx\na\t2\n"), ("long", "a\t1\na\t2\t7\n")]);
    let chain = "--by 2:num --add c=cumsum:2 --then groupby --agg sum:c";
    sandbox.prints(&format!("tabmill window short {chain}"), "4\n");
    sandbox.fails(&format!("tabmill window long {chain}"), 1, &["line 2", "3 fields"]);
    sandbox.prints("tabmill window long --by 2:num --add c=cumsum:2", "a\t1\t1\na\t2\t7\t3\n");
}

#[test]
fn a_frame_holds_no_more_than_it_reaches() {
    let sandbox = Sandbox::new();
    let long = "x".repeat(20_000);
    let row = |n: usize| format!("{n}\t{}\n", if n.is_multiple_of(97) { &long } else { "" });
    sandbox.write("in.tsv", String::from_iter((0..30_000).map(row)));
    let window = "tabmill window in.tsv --by 1:num --add lag200:1,moving-avg20000:1 --memory 8M";
    sandbox.prints(&format!("{window} | tail -1 | cut -f 3-"), "29799\t19999.5\n");
}

#[test]
fn the_keys_of_a_group_by_show_their_types_to_the_next_step() {
    let sandbox = Sandbox::with(&[("in.csv", "day,n\n2024-01-01,9\n2024-01-03,10\n")]);
    let days = "tabmill groupby in.csv --key day --then window --by day --add delta:day";
    sandbox.prints_calmly(&format!("{days} | tail -1"), "2024-01-03\t1\t172800\n");
    sandbox.warns(
        "tabmill groupby in.csv --key n --then window --by n --add cumsum:count",
        &["n:num"],
    );
}
