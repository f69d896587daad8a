//! Every built-in pipeline gives the same rows on Hadoop as here.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;
use crate::{LOCAL_RUNNER, with_longer_book, yarn};

#[derive(Clone, Copy, PartialEq)]
enum Runner {
    /// The cluster is slow, so each pipeline has only about one call on it.
    Yarn,
    Local,
    /// The local runner, with so few tasks for a job's merger that it gets to run.
    Merging,
}

/// Makes a test of each row, and lists the calls in `CALLS`.
macro_rules! table {
    ($($test:ident: $runner:ident, $call:literal;)*) => {
        const CALLS: &[(Runner, &str)] = &[$((Runner::$runner, $call)),*];
        $(#[test] fn $test() { compare($call, Runner::$runner) })*
    };
}

table! {
    wordcount: Yarn, "wordcount books";
    topwords: Yarn, "topwords books -k 20";
    index: Yarn, "index books --counts";
    ngrams: Local, "wordcount books --ngrams 3 --lowercase";
    tfidf: Yarn, "tfidf books -k 20";
    tfidf_of_a_table: Local, "tfidf orders.csv --text note --document city -k 5";
    pairs: Yarn, "pairs orders.csv --basket city,time:day --item customer --min-count 2";
    pagerank: Yarn, "pagerank orders.csv --source customer --target amount";
    pagerank_in_rounds: Local,
        "pagerank orders.csv --source customer --target city --damping 0.1 --tolerance 0.1 --memory 1K";
    components: Yarn, "components orders.csv --source id --target amount";
    components_in_rounds: Local, "components orders.csv --source id --target amount --memory 100K";
    paths: Yarn, "paths orders.csv --source customer --target amount --from 3 --undirected";
    paths_in_rounds: Local,
        "paths orders.csv --from 3 --weight amount --undirected --derive 'customer = id * id % 701' --memory 20K --rounds 1";
    filter: Yarn, "filter orders.csv --where 'amount > 50' --select note,id";
    filter_whole_files: Local, "filter notes.csv --to csv";
    distinct: Yarn, "distinct orders.csv --key city,amount:num:desc";
    groupby: Yarn,
        "groupby orders.csv --key time:day,city --agg count,avg:amount,count-distinct:customer";
    percentiles: Local, "groupby orders.csv --key city --agg median:amount,p90:time:time,mode:customer,values:note";
    groupby_nothing: Local, "groupby orders.csv --where 'city = none' --agg count";
    expressions: Yarn,
        r#"groupby orders.csv --zone Asia/Kolkata --derive 'f = filename()' --key f,word,at:6h \
           --derive "word = unnest(regexp_extract_all(note || ' ' || city, '\"|[^\s\d]+'))" \
           --derive $'at = time::time\n + interval 1 day' --derive 'net = amount * (1 - 0.25)' \
           --where "amount > customer or city in ('上海', 'a\b')" --agg sum:net,max:at"#;
    join_of_derived_keys: Local,
        r#"join --left orders.csv --right cities.tsv --derive 'f = filename()' --on k \
           --left-derive 'k = upper(city)' --right-derive 'k = upper(#1)' --right-header"#;
    sort: Yarn, "sort orders.csv --by amount:num:desc,city";
    sort_range: Local, "sort orders.csv --by amount --range 0..100";
    topk: Yarn, "topk orders.csv --by amount -k 30";
    topk_per_group: Local, "topk orders.csv --by amount --per city,time:day -k 2";
    frequent_per_group: Local, "frequent orders.csv --key amount --per city -k 3";
    window: Yarn, "window orders.csv --per city --by time --add rank,lead2:note,share:amount,session:20m";
    visits: Local, "window orders.csv --per customer --by time --add visit=session:1h --then groupby --key customer --agg max:visit";
    sample: Yarn, "sample orders.csv -n 9 --per city --seed 3";
    describe: Yarn, "describe orders.csv";
    kth: Yarn, "kth orders.csv --by amount -k 77";
    median: Yarn, "median orders.csv --by time:time";
    quantile: Yarn, "quantile orders.csv --by id --at 0.3,0.9";
    frequent: Yarn, "frequent orders.csv --key amount -k 3 --sketch-above 0";
    frequent_approx: Yarn, "frequent-approx orders.csv --key city";
    join: Yarn, "join --left cities.tsv --right orders.csv --on city --type right";
    join_replicated: Yarn,
        "join-replicated --left orders.csv --right cities.tsv --on city --type left";
    join_repartition: Yarn,
        "join-repartition --left orders.csv --right orders.csv --on id=customer --type full";
    join_semi: Yarn, "join-semi --left orders.csv --right cities.tsv --on city --type semi";
    join_bloom: Yarn,
        "join-bloom --left orders.csv --right cities.tsv --on city --right-where 'size > 2'";
    intersect: Yarn, "intersect --left orders.csv --right cities.tsv --key city:desc";
    except: Yarn, "except --left orders.csv --right orders.csv --right-where 'amount > 50'";
    bloom: Yarn, "bloom orders.csv --key id";
    chain: Yarn,
        "filter orders.csv --where 'amount > 9' --then join --right cities.tsv --on city \
         --then groupby --derive 'net = amount * size' --key customer,city --agg total=sum:net \
         --then topk --by total -k 12";
    chain_in_order: Local,
        "sort orders.csv --by amount:num,id:num --then filter --select id,note --limit 9 --to json";
    first_rows: Local, "filter orders.csv --where 'customer = 7' --limit 6";
    merged_parts: Local, "groupby orders.csv --key customer:num --then filter --select count,customer --limit 30";
    merging_bloom: Merging, "bloom orders.csv --key id";
    merging_join: Merging, "join-bloom --left orders.csv --right orders.csv --on id --right-where 'amount > 90'";
    merging_describe: Merging, "describe orders.csv";
    merging_estimates: Merging, "frequent-approx orders.csv --key city";
    merging_first_rows: Merging, "filter orders.csv --where 'customer = 7' --limit 6";
    merging_quantile: Merging, "quantile orders.csv --by id --at 0.3,0.9";
    merging_sort: Merging, "sort orders.csv --by amount:num:desc,id";
    merging_topk: Merging, "topk orders.csv --by amount -k 30";
    python: Yarn, "$REPO/pipelines/examples/python/lengths.yaml books";
}

/// Writes tables with a title, quotes, line breaks in fields, backslashes and text beyond ASCII.
pub fn write_tables(sandbox: &Sandbox) {
    write_tables_of(sandbox, 700);
}

fn write_tables_of(sandbox: &Sandbox, rows: usize) {
    let cities = ["上海", "\"Paris, TX\"", "", "a\\b"];
    let mut orders = "Orders\n\nid,customer,city,amount,time,note\n".to_owned();
    for id in 0..rows {
        let customer = id % 70;
        let city = cities[id % cities.len()];
        let scattered = id * id % 1009;
        let amount = scattered / 10;
        let time = 1_700_000_000 + 600 * scattered;
        orders += &format!("{id},{customer},{city},{amount}.5,{time},\"say \"\"{id}\"\"\r\"\r\n");
    }
    sandbox.write("orders.csv", orders);
    sandbox.write("cities.tsv", "city\tsize\n上海\t24\na\\b\t3\nParis, TX\t1\n");
    sandbox.write("notes.csv", format!("id,note\n{}", "1,\"two\r\nlines\"\n".repeat(1000)));
}

fn compare(call: &str, runner: Runner) {
    // On the cluster a split is a block, of which the orders take three, and the first book two.
    let scale = if runner == Runner::Yarn { 22 } else { 1 };
    let sandbox = with_longer_book(scale);
    write_tables_of(&sandbox, 700 * scale);
    let run = format!("tabmill run {call}");
    // A join promises no order.
    let order = if call.starts_with("join") { " | sort" } else { "" };
    let wanted = sandbox.stdout(&format!("{run}{order}"));
    assert!(!wanted.is_empty());
    let (start, flags) = match runner {
        Runner::Yarn => (yarn(), "--reducers 2 --split-size 256K"),
        Runner::Local => (LOCAL_RUNNER.to_owned(), "--reducers 3 --split-size 6K"),
        Runner::Merging => (LOCAL_RUNNER.to_owned(), "--split-size 3K -D tabmill.merger.tasks=2"),
    };
    let ran = sandbox.run(&format!("{start}{run} --engine hadoop {flags}{order}")).success();
    assert_eq!(ran.get_output().stdout.as_bstr(), wanted);
    let has_merged = ran.get_output().stderr.contains_str("merging the lines of");
    assert_eq!(has_merged, runner == Runner::Merging);
}

#[test]
fn a_folder_of_csv_or_json_lines() {
    let sandbox = Sandbox::new();
    write_tables(&sandbox);
    for format in ["csv", "jsonl"] {
        let run = format!("tabmill groupby orders.csv --key city --to {format} -o out --overwrite");
        let print = "tabmill filter out --select city,count --then sort --by city";
        let wanted = sandbox.stdout(&format!("{run} && {print}"));
        let hadoop = format!("{LOCAL_RUNNER}{run} --engine hadoop --reducers 3 && {print}");
        sandbox.prints(&hadoop, wanted);
    }
}

/// One run reads a table with partitions from HDFS, and writes its result there.
#[test]
fn parquet_in_and_out_on_hdfs() {
    let sandbox = Sandbox::new();
    write_tables(&sandbox);
    // The larger file is more than a head, and so the plan must ask for all of it.
    sandbox.stdout(
        r#"mkdir t; tabmill filter orders.csv --select id:num,note -o 't/city=a%20b' --to parquet
        seq 40000 | tabmill filter - --columns id --no-header --derive 'note = sha256(id)' \
          --select id:num,note -o t/city=Oslo --to parquet"#,
    );
    let call = "--key city --agg sum:id,max:note:text --reducers 2";
    let wanted = sandbox.stdout(&format!("tabmill groupby t {call}"));
    let script = format!(
        "{}hadoop fs -mkdir -p $REMOTE; hadoop fs -put t $REMOTE/t
        tabmill groupby $REMOTE/t {call} --engine hadoop --split-size 100K -o $REMOTE/out --to parquet
        hadoop fs -get $REMOTE/out out; tabmill sort out --by city",
        yarn()
    );
    sandbox.prints(&script, &wanted);
    assert_eq!(sandbox.names("out"), ["_SUCCESS", "part-00000.parquet", "part-00001.parquet"]);
    let local =
        format!("{LOCAL_RUNNER}tabmill groupby t {call} --engine hadoop -o here --to parquet");
    sandbox.prints(&format!("{local}; tabmill sort here --by city"), &wanted);
}

#[test]
fn each_pipeline_has_a_row_on_the_cluster() {
    let pipelines = Sandbox::new().stdout("tabmill list | cut -d ' ' -f 1");
    for name in pipelines.to_str().unwrap().lines() {
        let is_it = |call: &str| call.split(' ').next() == Some(name);
        assert!(
            CALLS.iter().any(|&(runner, call)| runner == Runner::Yarn && is_it(call)),
            "{name}"
        );
    }
}

/// The table's own inputs are too small to get a survey.
#[test]
fn a_sample_with_a_survey() {
    let sandbox = Sandbox::new();
    let run = "tabmill sample in.tsv -n 20 --seed 3";
    let wanted = sandbox.stdout(&format!("seq 60000 > in.tsv; {run}"));
    sandbox.prints(
        &format!("{LOCAL_RUNNER}{run} --engine hadoop --reducers 2 --split-size 100K"),
        wanted,
    );
}

/// The table's own inputs are too small to be shuffled in packets.
#[test]
fn a_join_in_packets() {
    let sandbox = Sandbox::new();
    sandbox.stdout(r#"seq 45000 | awk '{ printf "%d\t%0200d\n", $1, $1 }' > in"#);
    let join = "tabmill join-repartition --left in --right in --on 1 --select left.1,right.2";
    let flags = "--engine hadoop --reducers 3 --split-size 4M";
    sandbox.prints(&format!("{LOCAL_RUNNER}{join} {flags} | sort -n | cmp - in"), "");
}

#[test]
fn a_merger_on_the_cluster() {
    let sandbox = Sandbox::new();
    let wanted = sandbox.stdout("seq 200000 > in; tabmill describe in");
    let run = "tabmill describe in --engine hadoop --split-size 256K -D tabmill.merger.tasks=1 \
               -D mapreduce.input.fileinputformat.split.minsize.per.node=268435456";
    let ran = sandbox.run(&format!("{}{run}", yarn())).success().stdout(wanted.to_vec());
    assert!(ran.get_output().stderr.contains_str("merging the lines of 5 mappers"));
}
