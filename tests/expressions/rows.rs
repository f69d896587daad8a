//! The rows that have derived columns, in each format and each pattern.

use bstr::ByteSlice;

use super::{LOG, tables};
use crate::sandbox::Sandbox;

#[test]
fn unnest_gives_more_rows_than_a_batch_holds() {
    let items = |count| (1..=count).map(|n: u32| n.to_string()).collect::<Vec<_>>().join(" ");
    let rows = format!("a\t{} x\nb\t\nc\t{}\n", items(1000), items(3));
    let sandbox = Sandbox::with(&[("in", &rows)]);
    let unnest = "--derive 'k = upper(#1)' --derive \"n = unnest(string_split(#2, ' '))\"";
    // The one bad item is skipped, and no other is lost or counted twice.
    for sum in ["--agg count,sum:n", "--derive 'm = n + 0' --agg count,sum:m"] {
        let run = format!("tabmill run groupby in {unnest} --key k {sum}");
        sandbox.prints(&format!("{run} --max-bad 1"), "A\t1000\t500500\nC\t3\t6\n");
        sandbox.fails(&run, 1, &["in, line 1, column n: `x`"]);
    }
    let twice = format!(
        "{unnest} --where '1 = c' --derive \"m = unnest(string_split(#2, ' '))\" --where 'n < m'"
    );
    sandbox.prints(
        &format!("tabmill run filter in {twice} --select k,n,m"),
        "C\t1\t2\nC\t1\t3\nC\t2\t3\n",
    );

    let sandbox = tables();
    sandbox.prints(
        "tabmill run filter e.jsonl --derive 'x = unnest(tags)' --select id,x",
        "a\tx\na\ty\\tz\na\t7\n",
    );
    sandbox.fails(
        "tabmill run filter e.jsonl --derive 'x = unnest(id)'",
        1,
        &["line 1", "`a` is not a list"],
    );
    let stored =
        "--derive \"l = string_split(note, ' ')\" --derive 'w = unnest(l)' --where 'len(l) > 1'";
    sandbox.prints(
        &format!("tabmill run filter s.csv {stored} --select w,l | tail -1"),
        "Jerry\t[\"Tom\",\"and\",\"Jerry\"]\n",
    );
}

#[test]
fn a_whole_row_has_its_derived_columns() {
    let sandbox = tables();
    let derive =
        "--derive 'PRICE = price * 2' --derive 'x = 1' --derive 'y = 2' --derive 'x = x + y'";
    sandbox.prints(
        &format!("tabmill run topk s.csv {derive} --by price -k 1 --to csv"),
        "item,price,qty,cost,note,x,y\nink,39.98,10,25,Tom and Jerry,3,2\n",
    );

    // A derived name is no sign of a header, and the column has a number too.
    for by in ["x", "3", "last"] {
        sandbox.prints(
            &format!("tabmill run sort n.tsv --derive 'x = #1 * #2' --by {by}:desc"),
            "10\t1\t10\n2\t3\t6\n",
        );
    }
    sandbox.prints("tabmill run filter n.tsv --derive 'x = #1' --where 'x-1 < 5'", "2\t3\t2\n");
    sandbox.prints("seq 3 | tabmill run sort - --derive 'x = -#1' --by 1:num | head -1", "1\t-1\n");

    sandbox.write("ragged.tsv", "a\tb\n1\n2\t3\t\n4\t5\t6\n");
    let ragged = "tabmill run filter ragged.tsv --derive 'c = a'";
    sandbox.prints(&format!("{ragged} --max-bad 1"), "a\tb\tc\n1\t\t1\n2\t3\t2\n");
    sandbox.fails(ragged, 1, &["line 4", "has 3 fields"]);
    sandbox.prints("printf '' | tabmill run groupby - --format csv --derive 'x = a * b' --where 'x > c' --agg sum:x", "\n");
}

#[test]
fn a_line_of_json_or_logfmt_gains_a_key() {
    let sandbox = tables();
    let derive = r#"--derive 't.ms = t.end - t.start' --derive "id = id || '\"'" --derive 'ok = price > cost'"#;
    let wanted = r#"{"id":"a\"","price":9,"cost":10,"t":{"start":1,"end":3.5,"ms":2.5},"tags":["x","y\tz",7],"ok":false}
{"id":"b\"","price":30,"cost":4,"t":{"ms":null},"tags":[],"user-agent":"curl","ok":true}
"#;
    sandbox.prints(&format!("tabmill run sort e.jsonl {derive} --by price:num"), wanted);
    let add = "mr-filter map --format jsonl --derive 'a = 1'";
    sandbox.prints(
        &format!(r#"printf '%s\n' '{{ }}' '{{"\u0061": 0 }} ' '{{"b":"a"}}' | {add}"#),
        "{ \"a\":1}\n{\"\\u0061\": 1 } \n{\"b\":\"a\",\"a\":1}\n",
    );
    sandbox.fails(&format!("echo '[1]' | {add}"), 1, &["line 1", "no JSON object"]);

    let logfmt =
        "mr-filter map --format logfmt --derive 'ms = ms * 2' --derive \"say = msg || '!'\"";
    sandbox.prints(
        &format!("echo 'ms=3 msg=\"got it\"' | {logfmt}"),
        "ms=6 msg=\"got it\" say=\"got it!\"\n",
    );
}

#[test]
fn a_line_of_a_log_becomes_its_columns() {
    let sandbox = tables();
    let filter =
        "tabmill run filter a.log --format access-log --derive \"q = url_param(path, 'q')\"";
    sandbox.prints(
        &format!("{filter} | cut -f1,5,8,11"),
        "10.0.0.1\t/a?q=x%0Ay\t12\tx\\ny\n10.9.0.2\t/b\t-\t\n",
    );
    sandbox.stdout(&format!("{filter} -o wide"));
    let sums = "tabmill run groupby wide --key time:day,q --agg sum:bytes --to jsonl | tail -1";
    sandbox
        .prints(sums, "{\"time\":\"2024-03-31T00:00:00Z\",\"q\":\"x\\ny\",\"sum_bytes\":\"12\"}\n");

    // A line that is cut off is bad only if all its columns are printed.
    sandbox.write("a.log", &LOG[..LOG.len() - 16]);
    sandbox.fails(filter, 1, &["line 2"]);
    sandbox.prints(&format!("{filter} --select q"), "x\\ny\n\n");
}

#[test]
fn every_pattern_takes_derived_columns() {
    let sandbox = tables();
    // What a pattern makes of a derived column, it makes of the same column in a folder.
    let derive = "--derive 'n = 12 - qty * 3' --derive 'item = left(item, 1)'";
    sandbox.stdout(&format!("tabmill run filter s.csv {derive} -o stored"));
    for call in [
        "sort --by n",
        "distinct",
        "distinct --key item",
        "groupby --key item --agg sum:n,count-distinct:n,min:n",
        "topk --by n -k 2",
        "median --by n",
        "frequent",
        "frequent --key item --sketch-above 0",
        "frequent-approx --key n",
        "bloom --key item",
        "filter --select n,first=item",
    ] {
        let wanted = sandbox.stdout(&format!("tabmill run {call} stored"));
        sandbox.prints(&format!("tabmill run {call} s.csv {derive} --split-size 30"), wanted);
    }
    let left = derive.replace("--", "--left-");
    for call in [
        "join-replicated --on n",
        "join-repartition --on item --type full",
        "join-bloom --on n",
        "join-semi --on n --type semi",
        "intersect",
        "except --right-where 'n > 5'",
    ] {
        let wanted =
            sandbox.stdout(&format!("tabmill run {call} --left stored --right stored | sort"));
        assert!(wanted.lines().count() > 1, "{call}");
        sandbox.prints(
            &format!("tabmill run {call} --left s.csv {left} --right stored | sort"),
            wanted,
        );
    }
}

#[test]
fn filename_is_what_index_prints() {
    let sandbox = Sandbox::with(&[("logs/a", "1\n2\n"), ("logs/sub/b", "2\n")]);
    let derive = "--derive 'f = filename()'";
    sandbox.prints(&format!("tabmill run sort logs {derive}"), "1\ta\n2\ta\n2\tsub/b\n");
    sandbox.prints(
        &format!("echo 7 | tabmill run filter - logs/sub {derive}"),
        "7\t-\n2\tlogs/sub/b\n",
    );
    sandbox.prints("tabmill run filter logs --where \"filename() like 'sub/%'\"", "2\n");
    let join =
        format!("tabmill run join-repartition --left logs/sub --right logs/sub/b --on 1 {derive}");
    sandbox.prints(&join, "2\tb\t2\tlogs/sub/b\n");
    sandbox.prints(
        &format!("tabmill explain groupby logs {derive} --key f --as pipe | bash"),
        "a\t2\nsub/b\t1\n",
    );
    // The table of names is made and shipped only for a job that needs it.
    assert!(!sandbox.stdout("tabmill explain groupby logs --as hadoop").contains_str("names"));
}
