//! Every built-in pipeline gives the same rows on Hadoop as here.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;
use crate::{LOCAL_RUNNER, with_books, yarn};

macro_rules! table {
    ($($test:ident: $call:literal, yarn: $yarn:literal;)*) => {
        const CALLS: &[&str] = &[$($call),*];
        $(#[test] fn $test() { compare($call, $yarn) })*
    };
}

// YARN is much slower, and so for those that stress shipping, chaining and partitioning.
table! {
    wordcount: "wordcount books", yarn: true;
    topwords: "topwords books -k 20", yarn: true;
    index: "index books --counts", yarn: false;
    filter: "filter orders.csv --where 'amount > 50' --select note,id", yarn: false;
    filter_whole_files: "filter notes.csv --to csv", yarn: false;
    distinct: "distinct orders.csv --key city,amount:num:desc", yarn: false;
    groupby: "groupby orders.csv --key time:day,city --agg count,avg:amount,count-distinct:customer", yarn: false;
    groupby_nothing: "groupby orders.csv --where 'city = none' --agg count", yarn: false;
    sort: "sort orders.csv --by amount:num:desc,city", yarn: true;
    sort_range: "sort orders.csv --by amount --range 0..100", yarn: false;
    topk: "topk orders.csv --by amount -k 30", yarn: false;
    kth: "kth orders.csv --by amount -k 77", yarn: false;
    median: "median orders.csv --by time:time", yarn: false;
    quantile: "quantile orders.csv --by id --at 0.3,0.9", yarn: true;
    frequent: "frequent orders.csv --key amount -k 3 --sketch-above 0", yarn: false;
    frequent_approx: "frequent-approx orders.csv --key city", yarn: false;
    join: "join --left cities.tsv --right orders.csv --on city --type right", yarn: false;
    join_replicated: "join-replicated --left orders.csv --right cities.tsv --on city --type left", yarn: true;
    join_repartition: "join-repartition --left orders.csv --right orders.csv --on id=customer --type full", yarn: false;
    join_semi: "join-semi --left orders.csv --right cities.tsv --on city --type semi", yarn: false;
    join_bloom: "join-bloom --left orders.csv --right cities.tsv --on city --right-where 'size > 2'", yarn: true;
    bloom: "bloom orders.csv --key id", yarn: false;
    python: "$REPO/pipelines/examples/python/lengths.yaml books", yarn: true;
}

fn write_tables(sandbox: &Sandbox) {
    let order = |n: usize| {
        let (city, amount) = (["上海", "\"Paris, TX\"", "", "a\\b"][n % 4], n * n % 1009);
        format!(
            "{n},{},{city},{}.5,{},\"say \"\"{n}\"\"\r\"\r\n",
            n % 70,
            amount / 10,
            1_700_000_000 + 600 * amount
        )
    };
    sandbox.write(
        "orders.csv",
        format!(
            "Orders\n\nid,customer,city,amount,time,note\n{}",
            (0..700).map(order).collect::<String>()
        ),
    );
    sandbox.write("cities.tsv", "city\tsize\n上海\t24\na\\b\t3\nParis, TX\t1\n");
    sandbox.write("notes.csv", format!("id,note\n{}", "1,\"two\r\nlines\"\n".repeat(1000)));
}

fn compare(call: &str, also_on_yarn: bool) {
    let sandbox = with_books();
    write_tables(&sandbox);
    let run = format!("tabmill run {call}");
    let order = if call.starts_with("join") { " | sort" } else { "" };
    let wanted = sandbox.stdout(&format!("{run}{order}"));
    assert!(!wanted.is_empty());
    let hadoop = format!("{run} --engine hadoop --reducers 3");
    sandbox.prints(&format!("{LOCAL_RUNNER}{hadoop} --split-size 6K{order}"), &wanted);
    if also_on_yarn {
        sandbox.prints(&format!("{}{hadoop} --split-size 16K{order}", yarn()), &wanted);
    }
}

#[test]
fn no_pipeline_lacks_a_row() {
    for name in Sandbox::new().stdout("tabmill list | cut -d ' ' -f 1").lines() {
        assert!(
            CALLS.iter().any(|call| call.as_bytes().fields_with(|c| c == ' ').next() == Some(name)),
            "{}",
            name.as_bstr()
        );
    }
}
