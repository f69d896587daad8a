//! `tabmill streaming`: Hadoop's recorded results, and the help that Hadoop does not give.

use std::io::{Cursor, Write};
use std::path::Path;

use bstr::ByteSlice;
use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sandbox::Sandbox;

const LIBRARY: &str = "org.apache.hadoop.mapred.lib";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in", "b\t1\na\t2\n")])
}

/// A job from `in` to a fresh `out`.
fn job(generic: &str, options: &str) -> String {
    format!("tabmill streaming {generic} -input in -output out {options}")
}

/// A script that runs such a job, prints its parts and removes them.
fn parts_of(generic: &str, options: &str) -> String {
    format!("{} && cat out/part-* && rm -r out", job(generic, options))
}

fn splits_of(bytes: usize) -> String {
    format!("-D mapred.min.split.size={bytes} -D fs.local.block.size={bytes}")
}

/// The generic options that sort keys as these options of `sort` would.
fn comparing(options: &str) -> String {
    format!(
        "-D mapred.output.key.comparator.class={LIBRARY}.KeyFieldBasedComparator \
         -D 'mapred.text.key.comparator.options={options}'"
    )
}

/// A line of `NAME<TAB>NUMBER<TAB>` for each row, whose number is given in quarters.
fn lines_of(rows: &[(i32, String)]) -> String {
    let mut lines = String::new();
    for (quarters, name) in rows {
        lines += &format!("{name}\t{}\t\n", f64::from(*quarters) / 4.0);
    }
    lines
}

#[test]
fn every_recorded_case_gives_the_bytes_of_hadoop() {
    crate::conformance::check_all(&["tabmill", "streaming"]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn any_delimiter_and_split_size_gives_each_record_with_its_offset(
        records in vec("[ab]{0,5}", 1..12),
        delimiter in "[;|]|<>|</x>",
        size in 1..9usize,
    ) {
        let text: String = records.iter().map(|record| format!("{record}{delimiter}")).collect();
        let mut wanted = String::new();
        let mut offset = 0;
        for record in &records {
            wanted += &format!("{offset}\t{record}\n");
            offset += record.len() + delimiter.len();
        }
        let splits = splits_of(size);
        let generic = format!("{splits} -D 'textinputformat.record.delimiter={delimiter}'");
        Sandbox::with(&[("in", &text)]).prints(&parts_of(&generic, ""), wanted);
    }

    #[test]
    fn a_comparator_sorts_across_spills(mut rows in vec((-300..300i32, "[ab\x01]{1,3}"), 0..60)) {
        let sandbox = Sandbox::with(&[("in", &lines_of(&rows))]);
        rows.sort_by_key(|(quarters, name)| (-quarters, name.clone()));
        let order = comparing("-k2,2nr -k1,1");
        let generic = format!("--memory 2K -D stream.num.map.output.key.fields=2 {order}");
        sandbox.prints(&parts_of(&generic, "-mapper cat"), lines_of(&rows));
    }
}

#[test]
fn bzip2_is_split_at_its_blocks() {
    let text: String = (0..45_000u64).map(|n| format!("{:06}\r\n", n * 7919 % 45_000)).collect();
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    // The file has two streams of four blocks each.
    let packed = encoder.finish().unwrap().repeat(2);
    let sandbox = Sandbox::new();
    sandbox.write("in/a.bz2", &packed);
    let wanted: String = (0..45_000).map(|n| format!("{n:06}\t\n").repeat(2)).collect();
    for size in [9_000, packed.len() / 2, packed.len() / 2 + 4] {
        assert!(sandbox.stdout(&parts_of(&splits_of(size), "-mapper cat")) == wanted);
    }

    // Each mapper counts its lines, and eight of them must have got a block.
    let generic = format!("{} -D stream.non.zero.exit.is.failure=false", splits_of(9_000));
    let counts = sandbox.stdout(&parts_of(&generic, "-mapper 'grep -c .' -reducer NONE"));
    assert_eq!(counts.lines().filter(|&line| line != b"0\t").count(), 8);

    sandbox.write("in/a.bz2", &packed[..packed.len() - 5000]);
    sandbox.fails(&job(&splits_of(9_000), "-mapper cat"), 1, &["a.bz2", "cut off"]);
}

#[test]
fn empty_and_cut_off_archives_are_errors() {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(b"some text that is long enough\n").unwrap();
    let packed = encoder.finish().unwrap();
    for (name, bytes) in
        [("a.gz", &[][..]), ("a.deflate", &packed[..20]), ("a.bz2", b"BZh9"), ("a.snappy", b"x")]
    {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("in/{name}"), bytes);
        sandbox.fails(&job("", "-mapper cat"), 1, &[name]);
    }
}

#[test]
fn exit_statuses_are_those_of_hadoop() {
    let sandbox = sandbox();
    sandbox.run("tabmill streaming -help").success().stdout(contains("-mapper"));
    sandbox.fails(&job("", "-input absent"), 5, &["absent"]);
    sandbox.fails("tabmill streaming -input in -output in", 5, &["already exists"]);
    sandbox.fails(&job("-files absent.py", ""), 1, &["absent.py"]);
    sandbox.fails(&job("", "-mapper false"), 1, &["status 1"]);
    sandbox.fails(&job("", "-mapper grep a"), 1, &["`a`", "quotes"]);
    sandbox.fails(&job("", "-D a=b"), 1, &["generic option"]);
    sandbox.fails("tabmill streaming -input=in -output out", 1, &["two words"]);
    sandbox.fails("tabmill streaming -input in", 1, &["-output"]);
    let counters = "-mapper \"sh -c 'seq 121 | sed s/.*/reporter:counter:a,\\&,1/ >&2'\"";
    sandbox.fails(&job("", counters), 1, &["120 counters"]);
}

#[test]
fn file_uris_and_cluster_tuning_are_accepted() {
    let generic = "-j1 --memory=64M -fs file:/// -D mapreduce.job.queuename=q \
                   -D mapreduce.map.memory.mb=4096 -files file:$HERE/in#list";
    let options = "--input file://$HERE/in -output file:$HERE/out -mapper 'cat list'";
    let script = format!("tabmill streaming {generic} {options} && cat out/*");
    sandbox().prints(&script, "a\t2\nb\t1\n");
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let sandbox = sandbox();
    for (generic, options, name) in [
        ("", "-mapper com.example.Tokenizer", "com.example.Tokenizer is a Java class"),
        ("", "-mapper cat -partitioner com.example.ByDay", "com.example.ByDay"),
        ("", "-inputformat SequenceFileAsTextInputFormat", "SequenceFileAsTextInputFormat"),
        ("", "-outputformat com.example.Many", "com.example.Many"),
        ("", "-inputreader StreamXmlRecordReader,begin=a", "no `end` mark"),
        ("", "-inputreader StreamXmlRecordReader,begin=a,end=b,slowmatch=true", "slowmatch"),
        ("", "-inputreader com.example.Reader", "com.example.Reader"),
        ("", "-mapper cat -io typedbytes", "typedbytes"),
        ("", "-input hdfs:///logs", "`hdfs:`"),
        ("-files s3a://bucket/a", "", "`s3a:`"),
        ("-fs hdfs://name", "", "`hdfs:`"),
        ("-D mapred.output.value.groupfn.class=a.B", "", "a.B"),
        ("-D mapred.output.key.comparator.class=a.C", "", "a.C"),
        (
            "-D mapred.output.compress=true -D mapred.output.compression.codec=a.Snappy",
            "",
            "a.Snappy",
        ),
    ] {
        sandbox.fails(&job(generic, options), 1, &[name]);
    }
}

#[test]
fn known_traps_get_a_warning() {
    let sandbox = sandbox();
    for (generic, options, words) in [
        ("-D mapred.text.key.comparator.options=-n", "", "KeyFieldBasedComparator"),
        ("-D mapred.text.key.partitioner.options=-k1", "", "KeyFieldBasedPartitioner"),
        (r"-D 'stream.map.output.field.separator=\t'", "", r"$'\t'"),
        (r"-D stream.map.output.field.separator=\t", "", r"unquoted `\t`"),
        (r"-D mapred.textoutputformat.separator=\t", "", r"unquoted `\t`"),
        ("", "-inputformat TextInputFormat -inputreader a.B", "-inputreader does nothing"),
        ("", "-mapper 'echo | sort'", "without a shell"),
        ("", "-mapper 'echo >x'", "without a shell"),
        ("-files in -files in#other", "", "more than once"),
        ("-D mapred.text.key.comparator.options=-rn", "", "write -nr"),
        ("", "-cmdenv 'A=x y'", "cut at each space"),
        ("", "-mapper cat -reducer 'wc -l' -numReduceTasks 3", "dropped"),
    ] {
        sandbox.warns(&parts_of(generic, options), &[words]);
    }
    sandbox.run(&job("", "-mapper \"tr '|' ,\"")).success().stderr(contains("warning").not());
}

#[test]
fn xml_that_cannot_be_read_whole_is_not_passed_over_in_silence() {
    let sandbox = Sandbox::with(&[("in", "<a>1</a><a>2")]);
    let options = "-inputreader 'StreamXmlRecordReader,begin=<a>,end=</a>' -mapper cat";
    sandbox.warns(&parts_of("", options), &["in ends inside a record"]);
    sandbox.fails(&format!("gzip -k in; {} -input in.gz", job("", options)), 1, &["compressed"]);
}

#[test]
fn xml_records_are_the_same_at_any_split_size() {
    let mut random = fastrand::Rng::with_seed(20);
    let mut text = String::new();
    let mut wanted = Vec::new();
    for number in 0..40 {
        let record = format!("<row>{number}{}</row>", "x".repeat(random.usize(..30)));
        text += &format!("{record}{}", ["", "\n", " <other/> "][random.usize(..3)]);
        wanted.push(format!("{record}\t\n"));
    }
    wanted.sort();
    let sandbox = Sandbox::with(&[("in", &text)]);
    let options = "-inputreader 'StreamXmlRecordReader,begin=<row>,end=</row>' -mapper cat";
    for bytes in [7, 23, 64, 100_000] {
        sandbox.prints(&parts_of(&splits_of(bytes), options), wanted.concat());
    }
}

#[test]
fn files_that_a_command_names_are_shipped_with_a_warning() {
    let sandbox = sandbox();
    sandbox.write("map.py", "import os\nprint(*sorted(os.listdir()))");
    sandbox.write("lib/reduce.sh", "cat");
    let script =
        parts_of("", "-mapper 'python3 map.py' -reducer \"sh -c 'sh ./lib/reduce.sh | cat'\"");
    sandbox.prints(&script, "lib map.py\t\n");
    sandbox.warns(&script, &["-files map.py"]);
    sandbox.prints(
        &format!("cd lib; cp ../in .; {}", parts_of("", "-mapper 'python3 ../map.py'")),
        "\t\n",
    );
}

#[test]
fn files_that_a_command_writes_or_only_a_script_names_are_not_shipped() {
    let sandbox = sandbox();
    sandbox.write("log", "");
    sandbox.write("map.sh", "cat # in log\necho log");
    let options = "-mapper 'sh map.sh' -reducer \"sh -c 'echo a >log; cat'\"";
    sandbox.run(&job("-files map.sh", options)).success().stderr(contains("warning").not());
}

#[test]
fn a_command_that_cannot_start_says_why() {
    let sandbox = sandbox();
    sandbox.fails(&job("", "-mapper absent.py"), 1, &["`absent.py` was not found"]);
    for (script, words) in [
        ("#!/bin/sh\r\ncat\r\n", "CRLF"),
        ("#!/usr/bin/env python3\r\n", "CRLF"),
        ("print('a')\n", "no #! line"),
        ("\u{feff}#!/usr/bin/env python3\nprint('a')\n", "byte order mark"),
        ("#!/opt/absent/python\n", "interpreter /opt/absent/python"),
        ("#!/usr/bin/env python0\n", "interpreter python0"),
    ] {
        sandbox.write_script("map", script);
        sandbox.fails(&job("-files map", "-mapper map"), 1, &[words]);
    }
    sandbox.write_script("map", "cut -f 2\n");
    sandbox.prints(&parts_of("-files map", "-mapper map"), "1\t\n2\t\n");
}

#[test]
fn task_logs_and_counters_are_shown_on_success() {
    let shown = contains("[reduce 0] hello\n").and(contains("\n\t\tMap input records=2\n"));
    sandbox()
        .run(&job("", "-mapper cat -reducer \"sh -c 'echo hello >&2; cat'\""))
        .success()
        .stderr(shown);
}

#[test]
fn shipping_never_changes_the_original() {
    let sandbox = sandbox();
    sandbox.write("map.sh", "#!/bin/sh\nchmod u+w notes; echo spoilt >> notes");
    sandbox.write("notes", "mine");
    let script = format!(
        "ls -l map.sh > before; {} && ls -l map.sh | cmp - before && cat notes",
        job("-files map.sh,notes", "-mapper map.sh")
    );
    sandbox.prints(&script, "mine");
}

enum Member<'a> {
    EmptyFile { name: &'a str },
    Link { name: &'a str, target: &'a Path },
}

fn tar_of(members: &[Member]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for member in members {
        let mut header = tar::Header::new_old();
        let (Member::EmptyFile { name } | Member::Link { name, .. }) = member;
        // The name is written by hand, since the tar crate refuses one with `..`.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        if let Member::Link { target, .. } = member {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
        } else {
            header.set_entry_type(tar::EntryType::Regular);
        }
        header.set_size(0);
        header.set_mode(0o644);
        header.set_cksum();
        builder.append(&header, std::io::empty()).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip_of_empty_file(name: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn an_archive_member_cannot_land_outside() {
    let sandbox = sandbox();
    let escape = sandbox.path("escaped");
    let door = Member::Link { name: "door", target: escape.parent().unwrap() };
    let via_root = format!("{}{}", "../".repeat(20), &escape.to_str().unwrap()[1..]);
    sandbox.write("up.tar", tar_of(&[Member::EmptyFile { name: "../../../../../work/escaped" }]));
    sandbox.write("link.tar", tar_of(&[door, Member::EmptyFile { name: "door/escaped" }]));
    sandbox.write("up.zip", zip_of_empty_file(&via_root));
    for archive in ["up.tar", "link.tar", "up.zip"] {
        sandbox.fails(&job(&format!("-archives {archive}"), "-mapper cat"), 1, &[archive]);
        assert!(!escape.exists());
    }
    sandbox.fails(&job("-files in#../escaped", "-mapper cat"), 1, &["../escaped"]);
}

#[test]
fn only_a_mapper_that_has_written_enough_may_stop_early() {
    let sandbox = Sandbox::with(&[("in", &"a\t1\n".repeat(200_000))]);
    let excuse = "-D stream.minRecWrittenToEnableSkip_=2";
    sandbox.fails(&job(excuse, "-mapper 'head -n 1'"), 1, &["before the end"]);
    sandbox.prints(&parts_of(excuse, "-mapper 'head -n 2'"), "a\t1\na\t1\n");
}

#[test]
fn a_linked_program_runs_where_it_lies() {
    let sandbox = sandbox();
    sandbox.write_script("env/real", "#!/bin/sh\ncat \"${0%/*}/beside\"");
    sandbox.write("env/beside", "a\tb\n");
    sandbox.stdout("ln -s real env/tool");
    sandbox.prints(&parts_of("", "-mapper env/tool"), "a\tb\n");
}
