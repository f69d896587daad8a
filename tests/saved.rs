//! Tables as people save them: each gives the rows of its clean twin, once its flags are named.

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

/// The rows that every file of `TWINS` holds.
const CLEAN: &str = "town\tn\nKöln\t1200\nOslo\t7\nKöln\t30\n";

/// Each twin, in UTF-8, with the encoding in which it is saved and the flags that read it.
const TWINS: [(&str, &str, &str); 13] = [
    (
        "town;n\r\nKöln;1200\r\nOslo;7\r\nKöln;30\r\n",
        "cp1252",
        "--format csv --delimiter ';' --encoding latin1",
    ),
    (
        "town,n\r\nKöln,1200\r\nOslo,7\r\nKöln,30\r\n",
        "utf-16le",
        "--format csv --encoding utf-16le",
    ),
    ("town\tn\nKöln\t1200\nOslo\t7\nKöln\t30", "utf-16be", "--header --encoding utf-16be"),
    ("\u{feff}town\tn\nKöln\t1200\nOslo\t7\nKöln\t30\n", "utf-16le", "--header --encoding utf-16"),
    ("Account,\"4711\n\ntown,n\nKöln,1200\nOslo,7\nKöln,30\n", "utf-8", "--format csv --skip 2"),
    (
        "town,n\nKöln,1200\nOslo,7\nKöln,30\n\nTotal,1237\n,\n\n",
        "utf-8",
        "--format csv --skip-footer 2",
    ),
    (
        "# a,\"b\ntown,n\nKöln,1200\n#\nOslo,7\nKöln,30\n# end",
        "utf-8",
        "--format csv --comment '#'",
    ),
    ("-- x\ntown\tn\nKöln\t1200\n-- y\tz\nOslo\t7\nKöln\t30\n", "utf-8", "--header --comment --"),
    (" town \t n\nKöln  \t1200\n Oslo\t 7\nKöln\t30 \n", "utf-8", "--header --trim"),
    (
        "town    n\nKöln 1200\n Oslo \t  7 \n\nKöln   30\n",
        "utf-8",
        "--header --delimiter whitespace",
    ),
    (
        "sep=^\r\ntown^n\r\nKöln^1200\r\nOslo^7\r\nKöln^30\r\n",
        "utf-8",
        "--format csv --delimiter ^",
    ),
    (
        "town,n\nKöln,1200\n\u{feff}\"town\",n\nOslo,7\ntown,n\nKöln,30\n",
        "utf-8",
        "--format csv --repeated-header",
    ),
    (
        "#Date: now\n#Fields: town n\nKöln 1200\n#Fields: n town\n7 Oslo\n30 Köln\n",
        "utf-8",
        "--format w3c",
    ),
];

fn with_twin(text: &str, encoding: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("utf-8", text), ("towns.tsv", "town\nKöln\n")]);
    sandbox.stdout(&format!("iconv -f utf-8 -t {encoding} utf-8 > in"));
    sandbox
}

#[test]
fn a_twin_gives_the_clean_rows_whatever_the_splits() {
    for (text, encoding, flags) in TWINS {
        let sandbox = with_twin(text, encoding);
        for engine in ["", "--split-size 9", &format!("--split-size 14 {NO_CAPABILITIES}")] {
            sandbox.prints_calmly(&format!("tabmill run filter in {flags} {engine}"), CLEAN);
        }
        // Both copies share a task.
        let twice = format!(
            "cp in again; tabmill run groupby in again {flags} -j 1 --key town --agg sum:n"
        );
        sandbox.prints_calmly(&twice, "town\tsum_n\nKöln\t2460\nOslo\t14\n");
    }
}

#[test]
fn a_twin_gives_the_clean_rows_in_a_pipe() {
    for (text, encoding, flags) in TWINS {
        let (_, rows) = CLEAN.split_once('\n').unwrap();
        with_twin(text, encoding).prints_calmly(&format!("mr-filter map {flags} < in"), rows);
    }
}

#[test]
fn a_twin_gives_the_clean_rows_on_one_side_of_a_join() {
    for (text, encoding, flags) in TWINS {
        let sandbox = with_twin(text, encoding);
        let left =
            format!(" {flags}").replace(" --", " --left-").replace("comment --left-", "comment --");
        for strategy in ["replicated", "repartition"] {
            let join = format!("tabmill run join-{strategy} --left in --right towns.tsv --on town");
            let wanted = "Köln\t1200\tKöln\nKöln\t30\tKöln\ntown\tn\ttown_right\n";
            sandbox.prints_calmly(&format!("{join} {left} | sort"), wanted);
        }
    }
}

#[test]
fn every_pipeline_reads_through_the_same_flags() {
    let saved =
        "Report\r\n# note\r\ntown ;n\r\nKöln ;1.200\r\nOslo;7\r\nKöln;30\r\nTotal;1.237\r\n";
    let flags = "--format csv --encoding cp1252 --skip 1 --skip-footer 1 --comment '#' --trim --thousands .";
    let sandbox = with_twin(saved, "cp1252");
    for (call, wanted) in [
        ("distinct in --key town", "town\nKöln\nOslo\n"),
        ("sort in --by n:num --reducers 2", "town\tn\nOslo\t7\nKöln\t30\nKöln\t1.200\n"),
        ("topk in --by n -k 1", "town\tn\nKöln\t1.200\n"),
        ("median in --by n", "n\n30\n"),
        ("kth in --by n -k 1", "n\n1200\n"),
        ("frequent in --key town -k 1 --sketch-above 0", "town\tcount\nKöln\t2\n"),
        ("frequent-approx in --key town -k 1", "town\tcount\nKöln\t2\n"),
        ("filter in --where 'n > 1.000' --keys towns.tsv --key town --select n:num", "n\n1200\n"),
        ("except --left in --right in --right-where 'n < 100' --key n:num", "n\n1200\n"),
    ] {
        sandbox.prints_calmly(&format!("tabmill run {call} {flags}"), wanted);
    }
}

#[test]
fn a_sep_line_and_a_repeated_header_need_no_flag() {
    let sandbox = Sandbox::with(&[
        ("a.csv", "\"sep=^\"\nn^m\n1^2\n"),
        ("b.csv", "n,m\n1,2\n"),
        ("c.csv", "m,n\n4,3\n"),
    ]);
    sandbox.prints_calmly("tabmill run filter a.csv --no-header", "n\tm\n1\t2\n");
    sandbox.fails("mr-filter map --format csv < a.csv", 1, &["sep=^", "--delimiter"]);
    let piped = "tabmill run filter - --format csv --split-size 5";
    sandbox.prints_calmly(&format!("cat b.csv b.csv | {piped}"), "n\tm\n1\t2\n1\t2\n");
    sandbox.warns(&format!("cat b.csv c.csv | {piped}"), &["--repeated-header"]);
    sandbox.prints_calmly(
        &format!("cat b.csv c.csv b.csv | {piped} --repeated-header"),
        "n\tm\n1\t2\n3\t4\n1\t2\n",
    );
    let bare = "cat b.csv b.csv | mr-groupby map --format csv --agg sum:n";
    sandbox.fails(bare, 1, &["line 3", "--repeated-header"]);
}

#[test]
fn dropped_lines_keep_their_numbers() {
    let sandbox = Sandbox::with(&[("in.csv", "Title\n# a\nn\n1\n# b\nx\n2\nend\n")]);
    for format in ["csv", "tsv"] {
        let call = "tabmill run groupby in.csv --skip 1 --skip-footer 1 --comment '#' --agg sum:n";
        sandbox.fails(&format!("{call} --format {format}"), 1, &["in.csv, line 6"]);
    }
}

#[test]
fn a_comment_inside_a_field_is_data() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\n\"x\n# y\",1\n# z\n")]);
    sandbox.prints("tabmill run filter in.csv --comment '#'", "a\tb\nx\\n# y\t1\n");
}

#[test]
fn a_title_may_be_longer_than_what_the_probe_sees() {
    let sandbox =
        Sandbox::with(&[("in.tsv", &format!("{}n\n5\n", "a long title\n".repeat(100_000)))]);
    let call = "tabmill run groupby in.tsv --skip 100000 --agg sum:n --split-size 64K";
    sandbox.fails(call, 1, &["first MiB", "--columns"]);
    sandbox.prints(&format!("{call} --columns n"), "sum_n\n5\n");
    sandbox.warns("tabmill run filter in.tsv --skip 200000", &["fewer lines than --skip"]);
}

#[test]
fn columns_in_another_order_need_no_flag_in_any_file() {
    let sandbox = Sandbox::new();
    for number in 1..=6 {
        sandbox.write(&format!("in/{number}.tsv"), "a\tb\n1\t2\n");
    }
    sandbox.write("in/7.tsv", format!("B\ta\n{}", "20\t10\n".repeat(50)));
    sandbox.stdout("printf 'b\\ta\\n200\\t100\\n' | gzip > in/8.tsv.gz");
    for files in ["in", "in/[1-68]*"] {
        let wanted = if files == "in" {
            "1\t2\t6\n10\t20\t50\n100\t200\t1\n"
        } else {
            "1\t2\t6\n100\t200\t1\n"
        };
        let call =
            format!("tabmill run frequent {files} --header --split-size 40 | tail -n +2 | sort");
        sandbox.prints_calmly(&call, wanted);
    }
}

#[test]
fn by_name_gathers_the_columns_of_all_files() {
    let sandbox = Sandbox::new();
    for number in 1..=5 {
        sandbox.write(&format!("in/{number}.csv"), format!("a,b\n{number},x\n"));
    }
    sandbox.write("in/6.csv", "Title\n\nc,a,c\ny,6,z\n");
    sandbox.stdout("printf 'd,a\\nw,7\\n' | gzip > in/7.csv.gz");
    sandbox.fails("tabmill run filter in", 1, &["--by-name"]);
    let wanted = "a,b,c,c,d\n5,x,,,\n6,,y,z,\n7,,,,w\n";
    sandbox.prints_calmly(
        "tabmill run filter in --by-name --where 'a > 4' --to csv --split-size 4",
        wanted,
    );
    sandbox.prints_calmly("tabmill run groupby in --by-name --agg count:d", "count_d\n1\n");

    sandbox.fails("tabmill run filter in --by-name --columns a,b,c,c", 1, &["`d`", "--columns"]);
    sandbox.write("in/8.csv", "8,x\n9,y\n");
    sandbox.fails("tabmill run filter in --by-name", 1, &["8.csv", "needs a header"]);
    sandbox.write("in/8.csv", "b,a\nx\n");
    sandbox.fails("tabmill run groupby in --by-name --agg sum:a", 1, &["8.csv, line 2"]);
}

#[test]
fn a_task_refuses_a_split_that_it_cannot_read_alone() {
    let sandbox = Sandbox::with(&[("in", "b\ta\n1\t2\n3\t4\n")]);
    for (flags, words) in [
        ("--skip-footer 1", "--skip-footer needs each file whole"),
        ("--header --columns a,b", "--by-name"),
    ] {
        let job = format!(
            "tabmill streaming -D mapreduce.job.maps=3 -input in -output out -mapper 'mr-filter map {flags}'"
        );
        sandbox.fails(&job, 1, &[words]);
    }
}

#[test]
fn a_dump_keeps_its_line_breaks_and_its_nulls() {
    let dump = "1\tone\\\ntwo\r\\\n\t5\n2\ta\\\tb\t\\N\n3\t\\\\N\t7\n";
    let sandbox = Sandbox::with(&[("dump.tsv", dump)]);
    let wanted = "\\\\N\t1\t7\na\\tb\t1\t\none\\ntwo\\r\\n\t1\t5\n";
    for flags in ["--split-size 4", r"--null '\N'", NO_CAPABILITIES] {
        let call = format!(
            "tabmill run groupby dump.tsv --escape backslash --key 2 --agg count,sum:3 {flags}"
        );
        sandbox.prints_calmly(&call, wanted);
    }
}

#[test]
fn what_tabmill_prints_can_be_read_again() {
    let csv = "id,path\n1,C:\\tmp\n2,\"two\r\nlines\"\n";
    let again =
        "tabmill run filter in.csv | tabmill run filter - --header --escape backslash --to csv";
    Sandbox::with(&[("in.csv", csv)]).prints_calmly(again, csv);
}

#[test]
fn bytes_outside_the_declared_encoding_are_replaced_aloud() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", b"a\ncaf\xe9\n");
    let call = "tabmill run filter in.csv --encoding utf-8 --to jsonl";
    sandbox.prints(call, "{\"a\":\"caf\u{fffd}\"}\n");
    sandbox.warns(call, &["in.csv", "U+FFFD"]);
    sandbox.fails("tabmill run filter in.csv --encoding ansi", 2, &["windows-1252"]);

    sandbox.fails("echo a | iconv -t utf-16 | mr-filter map", 1, &["--encoding utf-16"]);

    sandbox.write("marked.csv", "\u{feff}a\né\n");
    sandbox.prints_calmly("tabmill run filter marked.csv --encoding cp1252", "a\né\n");
    sandbox.fails(
        "tabmill run filter in.csv marked.csv --encoding cp1252",
        1,
        &["byte order mark"],
    );
}

#[test]
fn numbers_and_times_have_more_spellings() {
    let sandbox = Sandbox::new();
    for (field, flags, kind, wanted) in [
        ("-1,234,567.50", "--thousands ,", "num", "-1234567.5"),
        ("1.234,5", "--thousands . --decimal-comma", "num", "1234.5"),
        ("1\u{a0}234", "--thousands ' '", "num", "1234"),
        ("1709546400123456", "--time-format epoch-us", "time", "2024-03-04T10:00:00.123456Z"),
        ("1709546400123456789", "--time-format epoch-ns", "time", "2024-03-04T10:00:00.123456789Z"),
        (
            "45379,708333333333",
            "--time-format spreadsheet --decimal-comma",
            "hour",
            "2024-03-28T17:00:00Z",
        ),
        ("2024-07-01", "--zone Europe/Berlin", "time", "2024-06-30T22:00:00Z"),
        ("2024-06-30T22:00:00Z", "--zone Europe/Berlin", "month", "2024-07-01T00:00:00+02:00"),
        ("2024-07-01 00:10", "--zone -03:30", "hour", "2024-07-01T00:00:00-03:30"),
    ] {
        sandbox.write("in", field);
        sandbox.prints_calmly(
            &format!("tabmill run distinct in --key 1:{kind} {flags}"),
            &format!("{wanted}\n"),
        );
    }
    for (field, flags, kind, flag) in [
        ("12,500", "", "num", "--thousands"),
        ("1,5", "--thousands ,", "num", "groups of three"),
        ("1709546400123456", "", "day", "epoch-us"),
        ("1709546400123456789", "", "day", "epoch-ns"),
        ("1", "--thousands , --decimal-comma", "num", "two meanings"),
    ] {
        sandbox.write("in", field);
        sandbox.fails(&format!("tabmill run distinct in --key 1:{kind} {flags}"), 1, &[flag]);
    }
    sandbox.fails("tabmill run distinct in --zone Europe/Berlinn", 2, &["Berlinn"]);
}

#[test]
fn a_binary_file_is_refused_by_its_kind() {
    let sandbox = Sandbox::with(&[("a.tsv", "PAR1\t1234DUCK\n")]);
    sandbox.prints_calmly("tabmill run filter a.tsv", "PAR1\t1234DUCK\n");
    sandbox.write("b.tsv", "PAR1\n\x1Bx\n");
    sandbox.prints_calmly("tabmill run filter b.tsv", "PAR1\n\x1Bx\n");
    sandbox.stdout("tar -czf a.tar.gz a.tsv");
    sandbox.fails("tabmill run groupby a.tar.gz", 1, &["a.tar.gz", "tar archive"]);
    for (start, kind) in [
        (&b"SQLite format 3\0"[..], "SQLite database"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "Excel"),
    ] {
        sandbox.write("z", [start, b"rest\n"].concat());
        sandbox.fails("tabmill run groupby z", 1, &[kind]);
        sandbox.fails("mr-groupby map < z", 1, &[kind]);
        sandbox.fails(
            "for n in 1 2 3 4; do cp a.tsv $n.tsv; done; tabmill run groupby ?.tsv z",
            1,
            &[kind],
        );
    }
}

#[test]
fn a_number_of_json_has_one_spelling() {
    let sandbox =
        Sandbox::with(&[("in.jsonl", "{\"a\":\"1.234,5\",\"b\": 2.125,\"c\":\"1\\u002e000\"}\n")]);
    sandbox.prints(
        "tabmill run groupby in.jsonl --thousands . --agg sum:a,sum:b,sum:c",
        "1234.5\t2.125\t1000\n",
    );
}

#[test]
fn a_malformed_first_line_is_a_title_only_if_the_names_say_so() {
    let sandbox = Sandbox::with(&[("in.csv", "\"My\" report\na,b\n1,2\n")]);
    sandbox.fails("mr-filter map --format csv < in.csv", 1, &["line 1", "closing quote"]);
    sandbox.prints("tabmill run filter in.csv 2>&1 | grep -c 'a title'", "1\n");
    sandbox.prints("tabmill run filter in.csv", "a\tb\n1\t2\n");
}

#[test]
fn names_that_are_nearly_alike_keep_their_own_values() {
    let sandbox = Sandbox::new();
    for [one, other] in [[&b"\xC4\xE0"[..], b"\xD6\xE5"], [b"id", b"ID"]] {
        sandbox.write("a.csv", [one, b",", other, b"\n1,200\n"].concat());
        sandbox.write("b.csv", [other, b",", one, b"\n300,2\n"].concat());
        sandbox.prints("tabmill run groupby a.csv b.csv --agg sum:2 | tail -n 1", "500\n");
    }
}

#[test]
fn a_later_compressed_file_is_treated_as_an_early_one_is() {
    let sandbox = Sandbox::new();
    sandbox.stdout("for n in 1 2 3 4; do printf 'a,b\\n1,2\\n' | gzip > $n.csv.gz; done");
    sandbox.stdout("printf '\\357\\273\\277b,a\\n20,10\\n' | bzip2 > 5.csv.bz2");
    sandbox.prints("tabmill run groupby ?.csv.* --agg sum:a", "sum_a\n14\n");
    sandbox.fails("tabmill run filter ?.csv.* --encoding latin1", 1, &["byte order mark"]);
}
