//! The formats of `--to`, printed and in folders.

use crate::sandbox::Sandbox;

fn with_sales() -> Sandbox {
    Sandbox::with(&[("in.csv", "city,n\n東京,10\nOslo,2.5\nOslo,2.5\n007,\n")])
}

const TOTALS: &str = "tabmill groupby in.csv --key city --agg rows=count,total=sum:n";

#[test]
fn a_table_and_bars_can_be_piped() {
    let sandbox = with_sales();
    sandbox.prints(
        &format!("{TOTALS} --to table"),
        "city  rows  total\n────  ────  ─────\n007      1\nOslo     2      5\n東京     1     10\n",
    );
    let bars = sandbox.stdout(&format!("{TOTALS} --to bars")).to_string();
    let lengths: Vec<_> = bars.lines().map(|line| line.matches('█').count()).collect();
    assert_eq!(lengths, [0, 0, 0, 20, 40]);
}

#[test]
fn json_is_typed() {
    let sandbox = with_sales();
    let rows = [
        r#"{"city":"007","rows":1,"total":null}"#,
        r#"{"city":"Oslo","rows":2,"total":5}"#,
        r#"{"city":"東京","rows":1,"total":10}"#,
    ];
    sandbox.prints(&format!("{TOTALS} --to jsonl --typed"), rows.join("\n") + "\n");
    sandbox.prints(&format!("{TOTALS} --to json"), format!("[\n{}\n]\n", rows.join(",\n")));
    sandbox.prints("tabmill filter in.csv --where 'n > 99' --to json", "[\n]\n");
    sandbox.fails(&format!("{TOTALS} --typed"), 2, &["--to jsonl"]);
}

#[test]
fn json_input_keeps_its_types() {
    let row = "{\"a\":1,\"b\":\"2\",\"c\":null,\"d\":[1,2],\"e\":true}\n";
    let sandbox = Sandbox::with(&[("in.jsonl", row)]);
    for flags in ["", "--select a,b,c,d,e", "--select a,b,c,d,e --then sort --by a"] {
        sandbox.prints(&format!("tabmill filter in.jsonl {flags} --to jsonl --typed"), row);
    }
}

#[test]
fn text_stays_text_in_markdown() {
    let sandbox = Sandbox::with(&[("in.csv", "a|b,n\n\"<i>*x*</i> [l](u) `c`\n|\",-1\n")]);
    sandbox.prints(
        "tabmill filter in.csv --to markdown",
        "| a\\|b | n |\n| --- | ---: |\n\
         | &lt;i&gt;\\*x\\*&lt;/i&gt; \\[l\\](u) \\`c\\`\\\\n\\| | -1 |\n",
    );
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let sandbox = Sandbox::with(&[("in.csv", "=name\n=1+1\n+x\n-1.5\n-1+1\n@a\nplain\n")]);
    sandbox.prints(
        "tabmill filter in.csv --to spreadsheet | tr -d '\\r'",
        "\u{feff}'=name\n'=1+1\n'+x\n-1.5\n'-1+1\n'@a\nplain\n",
    );
}

#[test]
fn words_take_the_formats_too() {
    let sandbox = Sandbox::with(&[("in", "a\\b c c\n")]);
    sandbox.prints("tabmill wordcount in", "a\\b\t1\nc\t2\n");
    sandbox.prints("tabmill wordcount in --to csv --print-header", "word,count\na\\b,1\nc,2\n");
    sandbox.prints("tabmill topwords in -k 1 --to json", "[\n{\"word\":\"c\",\"count\":2}\n]\n");
    sandbox
        .prints("tabmill index in --to jsonl | tail -n 1", "{\"word\":\"c\",\"files\":\"in\"}\n");
}

#[test]
fn a_folder_of_csv_or_json_lines_is_an_input() {
    let sandbox = with_sales();
    sandbox.prints(
        &format!("{TOTALS} --reducers 1 -o csv --to csv; cat csv/part*"),
        "city,rows,total\n007,1,\nOslo,2,5\n東京,1,10\n",
    );
    sandbox.stdout(&format!("{TOTALS} --reducers 3 -o parts --to csv"));
    sandbox.stdout(&format!("{TOTALS} --reducers 3 -o jsonl --to jsonl --typed"));
    for folder in ["csv", "parts", "jsonl"] {
        sandbox.prints_calmly(
            &format!("tabmill groupby {folder} --agg count,sum:rows,sum:total | tail -n 1"),
            "3\t4\t15\n",
        );
    }
    sandbox.fails(&format!("{TOTALS} -o out --to markdown"), 2, &["leave out -o"]);
}

#[test]
fn a_folder_of_json_lines_keeps_a_spelling_or_warns() {
    let sandbox = Sandbox::with(&[("in.csv", "k;v\n1.000;2.000\n1.000;1,5\n")]);
    let read = "in.csv --decimal-comma --thousands . --to jsonl";
    sandbox.prints_calmly(
        &format!("tabmill filter {read} -o rows && tabmill groupby rows --agg sum:v"),
        "2001.5\n",
    );
    sandbox
        .warns(&format!("tabmill groupby {read} --key k --agg sum:v -o sums"), &["--to csv can"]);
    let log = "$REPO/pipelines/examples/access.log --format access-log";
    sandbox.prints(
        &format!("tabmill filter {log} -o log --to jsonl && tabmill groupby log --agg sum:bytes"),
        sandbox.stdout(&format!("tabmill groupby {log} --agg sum:bytes")),
    );
}
