//! The probe's warnings: each names the flag that settles it, and a clean file gets none.

use crate::sandbox::Sandbox;

const VHOST: &str =
    "shop.example 192.0.2.1 - - [04/Mar/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 1\n";

/// A file's name and text, a call that raises a doubt, the words of the warning, and flags that
/// leave no doubt.
struct Case(&'static str, &'static [u8], &'static str, &'static str, &'static str);

const ABOUT_ROWS: &[Case] = &[
    Case(
        "a.csv",
        b"day,what,n\n2024-01-02,a,5\n2024-01-03,b,7\n\nTotal,,12\n",
        "groupby --agg sum:n",
        "--skip-footer 1",
        "--skip-footer 1",
    ),
    Case(
        "a.csv",
        b"what,n\na,5\nGesamt:,5\nPrinted,today\n",
        "groupby",
        "--skip-footer 2",
        "--skip-footer 2",
    ),
    Case("a.csv", b"what,n\na,5\nb,7\n,12\n", "groupby --agg sum:n", "total", "--skip-footer 0"),
    Case(
        "a.csv",
        b"what,n\na,50\nb,70\nc,1\nAll,121\n",
        "groupby --agg sum:n",
        "total",
        "--skip-footer 1",
    ),
    Case(
        "a.tsv",
        b"what\tn\na\t5\n(1 row)\n",
        "groupby --header",
        "--skip-footer 1",
        "--skip-footer 1",
    ),
    Case("a.csv", b"# a, b\nname,n\nHill,1\n", "groupby", "--comment '#'", "--comment '#'"),
    Case("a.tsv", b"a\t1\n// b\tc\nd\t2\n", "groupby", "--comment '//'", "--comment //"),
    Case("a.csv", b"Account,4711\nitem,n\nrent,5\n", "groupby", "--skip 1", "--skip 1"),
    Case("a.tsv", b"city\tn\nOslo\t9\n", "groupby --key 1", "--header", "--header"),
    Case("a.tsv", b"city\nOslo\nRome\n", "groupby", "--header", "--no-header"),
    Case("a.csv", b"id\n1\nid\n2\n", "groupby", "--repeated-header", "--repeated-header"),
    Case("a.tsv", b"1\tone\\\ntwo\n", "groupby", "--escape backslash", "--escape backslash"),
    Case("a.tsv", b"1\tone\\ntwo\n", "filter --to csv", "--escape backslash", "--escape none"),
    Case(
        "a.csv",
        b"date,item,n\n2024-01-01,rent,50\n2024-01-31,Total,50\n",
        "groupby",
        "--skip-footer 1",
        "--skip-footer 1",
    ),
    Case(
        "a.csv",
        b"item,n\nTotal Wine,5\nfood,7\nAll,12\n",
        "groupby",
        "`All,12`",
        "--skip-footer 1",
    ),
    Case(
        "a.csv",
        b"item,n\nTotal,12\nrent,5\nfood,7\n",
        "groupby",
        "--where",
        "--where 'item != Total'",
    ),
    Case(
        "a.csv",
        b"k,n\nA,5\nA,7\nA Total,12\nB,9\nGrand Total,21\n",
        "groupby",
        "`A Total,12`",
        "--where 'k ~ ^.$'",
    ),
    Case(
        "a.csv",
        b"item,n\nrent,5\n,\nMade by X on Monday,\n,\n",
        "groupby",
        "--skip-footer 1",
        "--skip-footer 1",
    ),
    Case("a.csv", b"id,n\n--,-\n1,5\n", "groupby", "--comment '--'", "--comment --"),
    Case(
        "a.csv",
        b"team,n\nred,1\nPage 1\nteam,n\nblue,2\n",
        "groupby",
        "`Page 1`",
        "--comment Page",
    ),
    Case(
        "a.csv",
        b"#Units: m, rounded\nA,B\nAnn,Oslo\n",
        "groupby",
        "--comment '#'",
        "--comment '#'",
    ),
    Case(
        "a.tsv",
        b"##format\n#CHROM\tPOS\nx\t100\n",
        "groupby",
        "--comment '##'",
        "--comment '##' --header",
    ),
    Case(
        "a.csv",
        b"02.01.2024,shop,3.50\n03.01.2024,fuel,1.25\n",
        "groupby",
        "--no-header",
        "--no-header",
    ),
    Case(
        "a.tsv",
        b"user\tlevel\nann\tinfo\nbob\twarn\n",
        "groupby --key 2",
        "--header",
        "--header",
    ),
    Case(
        "a.tsv",
        b"town\t2023\nOslo\t9\nRome\t100\n",
        "groupby --agg sum:2",
        "--header",
        "--header",
    ),
    Case("a.tsv", b"a\tb\nx\t1\na\tb\nx\t1\n", "groupby", "--header", "--header"),
    Case(
        "a.tsv",
        b"x\ty\nr1\t1\t2\n",
        "groupby --agg sum:y",
        "row,x,y",
        "--skip 1 --no-header --columns row,x,y",
    ),
];

const ABOUT_FORMATS: &[Case] = &[
    Case("a.json", b"[\n  {\"id\": 1}\n]\n", "groupby", "--format json", "--format json"),
    Case("a.jsonl", b"[{\"id\":1},{\"id\":2}]\n", "groupby", "--format json", "--format json"),
    Case("a.log", b"#fields\tts\thost\n1\ta\n", "groupby", "--format w3c", "--format w3c"),
    Case("a.tsv", b"a\t\"b\nc\"\nd\te\n", "groupby", "--format csv", "--format csv --no-header"),
    Case("a.tsv", b"\"a\"\t1\n\"b\"\t2\n", "filter --where 1=a", "--format csv", "--format tsv"),
    Case(
        "a.txt",
        b"DISK  FREE\nsda     50\n",
        "groupby --delimiter ' ' --header",
        "whitespace",
        "--delimiter whitespace --header",
    ),
    Case("a.txt", b"a\0,\0b\0\n\0", "groupby", "--encoding utf-16le", "--encoding utf-16le"),
    Case("a.txt", b"caf\xc3\xa9\n", "groupby --encoding cp1252", "valid UTF-8", "--encoding utf-8"),
    Case(
        "a.log",
        VHOST.as_bytes(),
        "distinct --format access-log --key ip",
        "--log-format",
        r#"--log-format '%v %h %l %u %t "%r" %>s %b'"#,
    ),
    Case("a.json", b"[\n{\"id\": NaN}\n]\n", "groupby", "--format json", "--format json"),
    Case("a.txt", b"city,n\nOslo,9\n", "groupby", "--format csv", "--format csv"),
    Case("a.xls", b"<html><table>\n</table>\n", "groupby", "HTML", "--format tsv"),
    Case("a.dbf", b"\x03\0\0\0name\n", "groupby", "binary", "--format tsv"),
];

const ABOUT_VALUES: &[Case] = &[
    Case("a.csv", b"id, team\n1, red\n", "filter --where 'team = red'", "--trim", "--trim"),
    Case("a.csv", b"id,team\n1,red \n2,blue\n", "filter --where 'team ~ d$'", "--trim", "--trim"),
    Case("a.csv", b"id,team\n1,red \n2,red\n", "groupby --key team", "--trim", "--trim"),
    Case(
        "a.csv",
        b"town\nK\xf6ln\n",
        "filter --where 'town = Köln'",
        "--encoding",
        "--encoding cp1252",
    ),
    Case(
        "a.csv",
        b"n\n45306\n",
        "groupby --key n:month",
        "spreadsheet",
        "--time-format spreadsheet",
    ),
    Case("a.csv", b"n\n9\nNA\n100\n", "sort --by n", "n:num", "--by n:num --null NA"),
    Case("a.txt", b"9\n100\n", "sort", "1:num", "--by 1:text"),
    Case("a.csv", b"n\n\"1,200\"\n90\n", "sort --by n", "--thousands", "--by n:num --thousands ,"),
    Case(
        "a.csv",
        b"d\n15/01/2024\n02/03/2024\n",
        "sort --by d",
        "d:time",
        "--by d:time --time-format %d/%m/%Y",
    ),
    Case(
        "a.csv",
        b"d\n15.01.2024\n",
        "filter --where 'd > 2024-01-01'",
        "d:time",
        "--where 'd:time > 2024-01-01' --time-format %d.%m.%Y",
    ),
    Case("a.csv", b"p\n5.00\n", "filter --where 'p = 5'", "p:num", "--where 'p:num = 5'"),
    Case(
        "a",
        b"Dec 31 23:59:59 h a: b\nJan  1 00:00:00 h a: b\n",
        "median --format syslog --year 2023 --by time",
        "New Year",
        "--skip 1",
    ),
    Case(
        "a.csv",
        b"d\n\"Jan 15, 2024\"\n\"Dec 3, 2023\"\n",
        "sort --by d",
        "d:time",
        "--by d:time --time-format '%b %d, %Y'",
    ),
    Case("a.csv", b"d\n15.01.24\n02.03.23\n", "sort --by d", "d:time", "--by d:text"),
    Case("a.csv", b"v\n$9.50\n$100.00\n", "sort --by v", "v:num", "--by v:text"),
    Case("a.csv", b"v\n$9.50\n", "filter --where 'v > $15'", "v:num", "--where 'v:text > $15'"),
    Case("a.csv", b"k\nOslo\xc2\xa0\n", "filter --where 'k = Oslo'", "--trim", "--trim"),
    Case("a.csv", b"k\nK\xf6ln\n", "filter --where 'k ~ K.ln'", "--encoding", "--encoding cp1252"),
];

fn check(cases: &[Case]) {
    for Case(name, text, call, words, cure) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(name, text);
        sandbox.warns(&format!("tabmill run {call} {name}"), &[words]);
        // A later flag of the same name is refused, so the cure replaces it.
        let flag = cure.split(' ').next().unwrap();
        let before_flag = call.split(&format!(" {flag} ")).next().unwrap();
        sandbox.prints_calmly(&format!("tabmill run {before_flag} {name} {cure} > /dev/null"), "");
    }
}

#[test]
fn a_line_that_is_no_row_is_named() {
    check(ABOUT_ROWS);
}

#[test]
fn a_file_in_another_format_is_named() {
    check(ABOUT_FORMATS);
}

#[test]
fn a_value_that_is_misread_is_named() {
    check(ABOUT_VALUES);
}

#[test]
fn a_key_that_cannot_match_the_other_side_is_named() {
    let sandbox = Sandbox::with(&[("a.csv", "k\nKöln\n")]);
    for (text, flag) in [(&b"n, k\n1, Bonn\n"[..], "--trim"), (b"k\nK\xf6ln\n", "--encoding")] {
        sandbox.write("b.csv", text);
        sandbox.warns("tabmill run join --left a.csv --right b.csv --on k", &[flag]);
    }
}

#[test]
fn a_dump_whose_lines_end_in_cr_is_named() {
    let sandbox = Sandbox::with(&[("in", "1\ta\r2\tb\r")]);
    sandbox.warns("tabmill run groupby in --escape backslash", &["CR alone"]);
}

#[test]
fn a_total_is_seen_at_the_end_of_a_large_file() {
    let rows = "some item,1\n".repeat(120_000);
    let sandbox = Sandbox::with(&[("a.csv", &format!("item,n\n{rows}Total,120000\n"))]);
    for call in [
        "tabmill run groupby a.csv",
        "tabmill run groupby - --format csv < a.csv",
        "mr-groupby plan a.csv",
    ] {
        sandbox.warns(call, &["`Total,120000`", "--skip-footer 1"]);
    }
}

#[test]
fn what_only_resembles_a_fault_raises_no_doubt() {
    let sandbox = Sandbox::new();
    for (name, text, call) in [
        ("a.csv", "what,n\na,1\nb,2\nc,3\n", "groupby --agg sum:n"),
        ("a.csv", "company,sales\nShell,380\nBP,240\nTotal,260\n", "groupby --agg sum:sales"),
        ("a.csv", "colour,n\n#ff0000,1\nblue,2\n", "groupby"),
        ("a.csv", "id,name,email\n1,Ann,a@x\n2,Bob,b@x\n3,Cy,\n", "filter"),
        ("a.csv", "name,qty\nbolt,50\nnut,30\nwasher,20\nscrew,100\n", "filter"),
        ("a.csv", "title,released\nAlien,1979-05-25\nTotal Recall,1990-06-01\n", "filter"),
        ("a.csv", "Name,Total\n#1001,5\n#1002,7\n#N/A,1\n#1 Crush,9\n", "filter"),
        ("a.csv", "key,value\nhost,localhost\nport,8080\ntimeout,30\n", "filter"),
        ("a.csv", "product,size\nshirt,M\nhat,L\nshoe,42\n", "filter"),
        ("a.csv", "item,n\nrent,5\nfood,\n", "filter"),
        ("a.csv", "0,1\n1,0\n5,7\n", "filter"),
        ("a.csv", "#,name\n1,Ann\n", "groupby"),
        ("a.csv", "# x,y\n1,2\n", "groupby"),
        ("a.csv", "city,2023,2024\nOslo,1,2\nRome,3,4\n", "groupby"),
        ("a.csv", "zip,day\n01234,2024-03-04\n99999,2023-12-01\n", "sort --by zip,day"),
        ("a.csv", "id,n\n9,1\n10,2\n", "groupby --key id --where 'n = 2' --where 'id >= 3'"),
        (
            "a.csv",
            "day\n2024-03-04\n",
            "filter --where 'day >= 2024-03' --where 'day < 2025-01-01'",
        ),
        ("a.csv", "version\n1.10.2\n1.9.12\n", "sort --by version"),
        ("a.tsv", "1\tC:\\temp\n", "filter"),
        ("a.tsv", "1\tC:\\Users\\tom\n", "filter --to csv"),
        ("a.tsv", "1\t5\" disk\n2\t\"Hi\" there\n", "groupby"),
        ("a.tsv", "a\tNA\nb\t2\n", "groupby"),
        ("a.tsv", "a\tb\tc\nd\te\nf\n", "groupby"),
        ("a.md", "# Title\n\nSome text.\n", "distinct"),
        ("a.log", "[2024-03-04] up\n[2024-03-05] down\n", "groupby"),
        ("a.json", "{\"a\":1}\n{\"a\":2}\n", "groupby"),
        (
            "ps",
            "USER PID CMD\nroot 1 init now\nann 2 sh\n",
            "groupby --delimiter whitespace --key USER",
        ),
    ] {
        sandbox.write(name, text);
        sandbox.prints_calmly(&format!("tabmill run {call} {name} > /dev/null"), "");
    }
}

#[test]
fn a_row_that_may_be_data_is_never_dropped_as_a_header() {
    let sandbox = Sandbox::new();
    for text in ["0,1\n0,1\n5,7\n", "x,y\ny,x\nu,v\n", "home,away\nhome,away\naway,away\n"] {
        sandbox.write("a.csv", text);
        sandbox.prints("tabmill run filter a.csv --to csv", text);
    }
}

#[test]
fn a_sign_is_found_beyond_the_first_rows_and_the_first_files() {
    let sandbox = Sandbox::new();
    let rows = |delimiter: &str| -> String {
        (7001..11000).map(|n| format!("item{delimiter}{n}\n")).collect()
    };
    sandbox.write("a.csv", format!("what,n\n{},35991000\n", rows(",")));
    sandbox.warns("tabmill run groupby a.csv", &["--skip-footer 1"]);
    sandbox.warns("tabmill run sort a.csv --by n --skip-footer 1", &["n:num"]);
    sandbox.write("a.tsv", format!("{}\"two\nlines\"\t1\n", rows("\t")));
    sandbox.warns("tabmill run groupby a.tsv", &["--format csv", "--no-header"]);

    for number in 1..=6 {
        sandbox.write(&format!("in/{number}.csv"), "what,n\na,5\n");
    }
    sandbox.write("in/7.csv", "what,n\na,5\nTotal,5\nend\n");
    sandbox.warns("tabmill run groupby in --skip-footer 1", &["7.csv", "--skip-footer 2"]);
}

#[test]
fn advice_about_one_side_names_the_flag_of_that_side() {
    let sandbox =
        Sandbox::with(&[("l.csv", "k,n\n--a,5\nTotal,5\n"), ("r.csv", "n,k\n1,a\nend\n")]);
    sandbox.warns("tabmill run join --left l.csv --right l.csv --on k", &["--left-skip-footer 1"]);
    sandbox.fails(
        "tabmill run join --left l.csv --right r.csv --on k",
        1,
        &["--right-skip-footer N"],
    );
}
