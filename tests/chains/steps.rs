//! `--then`: what travels from step to step, and what the commands make of a chain.

use bstr::ByteSlice;
use predicates::str::contains;

use super::{JOIN, shop};
use crate::sandbox::Sandbox;
use crate::scripts::WITH_HADOOP;

const BEST: &str = "--then groupby --derive 'net = amount * 2' --key name --agg spent=sum:net \
                    --then topk --by spent -k 2";
const ANSWER: &str = "name\tspent\nAda\t61\nBo, Jr\t10.5\n";

#[test]
fn a_question_is_one_command() {
    let sandbox = shop();
    sandbox.prints_calmly(&format!("tabmill run {JOIN} {BEST}"), ANSWER);
    sandbox.prints_calmly(&format!("tabmill {JOIN} -j 1 {BEST} --reducers 3"), ANSWER);
    let csv = "name,spent\nAda,61\n\"Bo, Jr\",10.5\n";
    sandbox.prints(&format!("tabmill {JOIN} --to csv {BEST}"), csv);
}

#[test]
fn escapes_and_missing_values_travel() {
    let chain = "tabmill filter orders.csv --then filter --select id,note,amount";
    let sandbox = shop();
    sandbox.prints(
        &format!("{chain} --then sort --by id:num --to csv"),
        "id,note,amount\n1,a\tb,10.5\n2,plain,4\n3,\"two\nlines\",20\n4,back\\slash,\n5,,1.25\n",
    );
    sandbox.write("marks.csv", "k,n\na,NA\na,2\n");
    sandbox.prints(
        "tabmill filter marks.csv --null NA --then groupby --agg count:n,sum:n",
        "count_n\tsum_n\n1\t2\n",
    );
}

#[test]
fn types_travel() {
    let sandbox = Sandbox::with(&[("in.csv", "k,n\na,9\nb,10\n")]);
    sandbox.prints(
        "tabmill groupby in.csv --key k --agg total=sum:n --then sort --by total",
        "k\ttotal\na\t9\nb\t10\n",
    );
}

#[test]
fn there_is_a_header_if_an_input_had_one() {
    let sandbox = Sandbox::with(&[("in", "b a b\n")]);
    let chain = "tabmill wordcount in --then topk --by count -k 1";
    sandbox.prints(chain, "b\t2\n");
    sandbox.prints(&format!("{chain} --print-header"), "word\tcount\nb\t2\n");
    sandbox.prints("tabmill index in --then filter --select files --where \"word = 'a'\"", "in\n");
}

#[test]
fn words_are_counted_in_the_values_of_a_result() {
    shop().prints(
        "tabmill filter orders.csv --where 'id < 4' --select note --then wordcount",
        "word\tcount\na\t1\nb\t1\nlines\t1\nplain\t1\ntwo\t1\n",
    );
}

#[test]
fn a_result_is_the_side_that_is_not_given() {
    let sandbox = shop();
    let keys = "tabmill distinct orders.csv --key customer --then except --key customer";
    sandbox.prints(&format!("{keys} --right customers.csv"), "customer\n9\n");
    sandbox.prints(&format!("{keys} --left customers.csv"), "customer\n6\n");
}

#[test]
fn a_join_selects_from_both_sides() {
    let sandbox = shop();
    for strategy in ["", "-repartition", "-semi", "-bloom"] {
        let join = JOIN.replace("join", &format!("join{strategy}"));
        sandbox.prints(
            &format!("tabmill {join} --type full --select who=name,right.customer,left.id | sort"),
            "\t\t4\nAda\t7\t1\nAda\t7\t3\nBo, Jr\t8\t2\nBo, Jr\t8\t5\nCy\t6\t\nwho\tcustomer\tid\n",
        );
    }
    sandbox.write("plans.jsonl", "{\"id\":7,\"plan\":{\"name\":\"gold\"}}\n");
    sandbox.prints(
        "tabmill join --left orders.csv --right plans.jsonl --on customer=id \
         --select left.id,plan=right.plan.name --then sort --by id",
        "id\tplan\n1\tgold\n3\tgold\n",
    );
}

#[test]
fn a_step_carries_only_what_later_ones_use() {
    let sandbox = shop();
    sandbox.prints(&format!("tabmill {JOIN} {BEST} --keep jobs"), ANSWER);
    sandbox.prints(
        "cat jobs/join/replicated/part* | sort",
        "1.25\tBo, Jr\n10.5\tAda\n20\tAda\n4\tBo, Jr\n",
    );
}

#[test]
fn an_order_reaches_a_step_that_needs_it() {
    let sandbox = Sandbox::new();
    sandbox.prints(
        "seq 5000 > in; tabmill groupby in --key 1:num:desc --then filter --limit 2 --reducers 4",
        "5000\t1\n4999\t1\n",
    );
}

#[test]
fn a_run_can_end_after_a_step() {
    shop().prints(
        "tabmill groupby orders.csv --key customer --then topk --by count -k 1 --until groupby",
        "customer\tcount\n7\t2\n8\t2\n9\t1\n",
    );
}

#[test]
fn every_script_gives_the_same_rows() {
    let sandbox = shop();
    let explain = format!("tabmill explain {JOIN} {BEST}");
    sandbox.prints(&format!("{explain} --as pipe > script; sh script"), ANSWER);
    sandbox.prints(&format!("{WITH_HADOOP}{explain} > script; sh script"), ANSWER);
    // Only the last result leaves the cluster.
    assert_eq!(sandbox.read("script").find_iter("hadoop fs -get").count(), 1);

    sandbox.prints(&format!("{explain} --as yaml > best.yaml; tabmill run best.yaml"), ANSWER);
    sandbox.write("more.csv", "id,customer,amount,note\n1,6,3,\n");
    sandbox.prints("tabmill run best.yaml more.csv", "name\tspent\nCy\t6\n");
}

#[test]
fn a_chain_is_checked_and_reported() {
    let sandbox = shop();
    assert!(sandbox.stdout(&format!("tabmill check {JOIN} {BEST}")).contains_str("is the same"));
    sandbox.prints(&format!("tabmill {JOIN} {BEST} --report run.html"), ANSWER);
    for job in ["join/replicated", "groupby/groups", "topk/top"] {
        assert!(sandbox.read("run.html").contains_str(job), "{job}");
    }
    let hostile = "filter orders.csv --then filter --where \"note != '<script>x</script>'\"";
    sandbox.stdout(&format!("tabmill {hostile} --report run.html"));
    assert!(!sandbox.read("run.html").contains_str("<script>x"));
}

#[test]
fn a_chain_resumes_after_its_finished_steps() {
    let sandbox = shop();
    for (name, mapper) in [("noted", "echo ran >> $HERE/runs; cat"), ("fails", "cat $HERE/ok -")] {
        let job = format!("only:\n    input: $(input)\n    mapper: sh -c '{mapper}'");
        let file = format!("params: {{ input: {{ type: path }} }}\njobs:\n  {job}\n");
        sandbox.write(&format!("{name}.yaml"), file);
    }
    let run = "tabmill distinct orders.csv --key customer --then noted.yaml --then fails.yaml \
               --tmp work --resume -j 1";
    sandbox.fails(&format!("mkdir work; {run}"), 1, &["fails/only"]);
    sandbox.prints(&format!("touch ok; {run}; cat runs"), "7\t\n8\t\n9\t\nran\n");
}

#[test]
fn the_keys_of_json_are_columns_after_a_join() {
    let sales =
        "{\"id\":1,\"price\":10,\"a,\\\"b.c\":[1]}\n{\"id\":2,\"price\":20,\"late\":\"7\"}\n";
    let sandbox = Sandbox::with(&[("sales.jsonl", sales), ("list.csv", "id,price\n1,1\n2,2\n")]);
    let join = "tabmill join --left sales.jsonl --right list.csv --on id";
    sandbox.prints_calmly(
        &format!(
            "{join} --derive 'two = 2' --then groupby --agg sum:price,sum:price_right,sum:two"
        ),
        "sum_price\tsum_price_right\tsum_two\n30\t3\t4\n",
    );
    sandbox.prints_calmly(
        &format!("{join} --then sort --by id"),
        "id\tprice\ta,\"b.c\tlate\tid_right\tprice_right\n1\t10\t[1]\t\t1\t1\n2\t20\t\t7\t2\t2\n",
    );
    sandbox.write("sales.jsonl", "[\n  1\n]\n");
    sandbox.run(&format!("{join} --then sort --by id")).failure().stderr(contains("-format json"));
    sandbox.stdout("seq 200000 | sed 's/.*/{\"id\":&,\"price\":1}/' > sales.jsonl");
    sandbox.warns(&format!("{join} --then sort --by id"), &["keys of its first rows"]);
    sandbox.prints_calmly(&format!("{join} --then groupby --agg sum:price"), "sum_price\n2\n");
}

#[test]
fn the_form_of_the_result_holds_for_an_earlier_end() {
    let run = "tabmill groupby orders.csv --then filter --until groupby";
    let sandbox = shop();
    sandbox.prints(&format!("{run} --to json"), "[\n{\"count\":5}\n]\n");
    sandbox.prints(&format!("{run} --to jsonl -o out; cat out/part*"), "{\"count\":\"5\"}\n");
}

#[test]
fn a_dollar_stays_text_in_a_pipeline_file() {
    let chain = "filter orders.csv --derive \"p = '\\$\\$(input) \\$(input) \\$'\" \
                 --then distinct --key p";
    let wanted = "p\n$$(input) $(input) $\n";
    shop()
        .prints(&format!("tabmill explain {chain} --as yaml > p.yaml; tabmill run p.yaml"), wanted);
}
