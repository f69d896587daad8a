//! What `tabmill run` takes as an INPUT.

use std::io::Write;

use crate::sandbox::Sandbox;

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn xz(text: &str) -> Vec<u8> {
    let options = lzma_rust2::XzOptions::with_preset(0);
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), options).unwrap();
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn lz4(text: &str) -> Vec<u8> {
    let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(text: &str) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

const PACKERS: [fn(&str) -> Vec<u8>; 5] = [gzip, bzip2, zstd, xz, lz4];

#[test]
fn folders_globs_and_streams() {
    let files = [("in/a.txt", "a"), ("in/deep/b.md", "b"), ("in/_skip", "c"), ("in/.git/d", "d")];
    let sandbox = Sandbox::with(&files);
    sandbox.prints("tabmill run wordcount in", "a\t1\nb\t1\n");
    sandbox.prints("tabmill run wordcount 'in/*'", "a\t1\nb\t1\n");
    sandbox.prints("tabmill run wordcount 'in/{a,z}.t?t' in/a.txt in/_skip", "a\t2\nc\t1\n");
    sandbox.prints("echo x | tabmill run wordcount - <(echo y)", "x\t1\ny\t1\n");
    sandbox.prints("mkdir empty; tabmill run wordcount empty /dev/null", "");
    sandbox.fails("tabmill run wordcount in absent -o out", 2, &["absent does not exist"]);
    sandbox.fails("tabmill run wordcount 'in/*.csv' -o out", 2, &["matches no file"]);
    sandbox.fails("ln -s .. in/deep/up; tabmill run wordcount in", 2, &["links back"]);
}

#[test]
fn wildcards_skip_hidden_folders_and_two_stars_cross_any() {
    let files = [("d/x.txt", "a"), ("d/e/x.txt", "b"), ("d/e/f/x.txt", "c"), ("d/_tmp/x.txt", "d")];
    let sandbox = Sandbox::with(&files);
    sandbox.prints("tabmill run wordcount 'd/*/x.txt'", "b\t1\n");
    for glob in ["d/**/*.txt", "d/**/*", "d/**"] {
        sandbox.prints(&format!("tabmill run wordcount '{glob}'"), "a\t1\nb\t1\nc\t1\n");
    }
}

#[test]
fn what_only_looks_like_nothing() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.stdout("tabmill run wordcount /proc/version").is_empty());
    sandbox.warns("mkdir none; tabmill run wordcount none", &["none holds no files"]);
}

#[test]
fn file_names_are_never_patterns() {
    let sandbox = Sandbox::with(&[("a,b {c} [1]*\\.txt", "x"), ("in,{}/上海: 1.txt", "x")]);
    sandbox.prints("tabmill run wordcount * -o 'out,{1}' && cat out*/part-*", "x\t2\n");
    if cfg!(target_os = "linux") {
        sandbox.prints(r"echo y > $'caf\xe9.txt'; tabmill run wordcount caf*", "y\t1\n");
    }
}

#[test]
fn compressed_files_are_read_through_every_member() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.gz", [gzip("\u{feff}a "), gzip("a")].concat());
    sandbox.write("in/b.bz2", [bzip2(""), bzip2("b\r\n").repeat(2)].concat());
    sandbox.write("in/c.zst", zstd("c ").repeat(2));
    sandbox.prints("tabmill run wordcount in --split-size 7", "a\t2\nb\t2\nc\t2\n");

    let whole = gzip(&(0..50_000).map(|n| format!("{n}\n")).collect::<String>());
    sandbox.write("cut.gz", &whole[..whole.len() / 2]);
    sandbox.fails("tabmill run wordcount cut.gz -o out", 1, &["cannot read", "cut.gz"]);
}

const SALES: &str = "item,amount\nrent,5\nfood,7\nrent,1\n";
const SUM: &str = "--key item --agg sum:amount";
const TOTALS: &str = "item\tsum_amount\nfood\t7\nrent\t6\n";

#[test]
fn compression_is_known_by_its_first_bytes() {
    let sandbox = Sandbox::new();
    let plain: fn(&str) -> Vec<u8> = |text| text.into();
    for pack in PACKERS.into_iter().chain([plain]) {
        for name in ["a.csv", "A.CSV.GZ", "a.csv.gz", "a.csv.lz4", "_a.csv.zstd"] {
            sandbox.write(name, pack(SALES));
            sandbox.prints(&format!("tabmill run groupby {name} {SUM}"), TOTALS);
        }
        sandbox.prints(&format!("tabmill run groupby - --format csv {SUM} < a.csv"), TOTALS);
        sandbox.prints("tabmill run wordcount <(cat a.csv) | wc -l", "4\n");
        sandbox.stdout(&format!("tabmill check groupby a.csv.gz {SUM}"));
    }
}

#[test]
fn a_staged_file_keeps_the_name_that_the_user_gave_it() {
    let sandbox = Sandbox::new();
    for (number, pack) in PACKERS.into_iter().enumerate() {
        sandbox.write(&format!("in/{number}"), pack(&format!("w{number}\n")));
        let call = format!("tabmill run median in/{number}");
        sandbox.fails(&call, 1, &[&format!(" in/{number}, line 1")]);
        sandbox.fails(&format!("{call} --max-bad 1"), 1, &[&format!("skipped in/{number}, line")]);
    }
    sandbox.prints("tabmill run index in", "w0\t0\nw1\t1\nw2\t2\nw3\t3\nw4\t4\n");
}

#[test]
fn a_file_that_is_cut_off_fails_under_any_name() {
    let sandbox = Sandbox::new();
    let text: String = (0..50_000).map(|n| format!("{n}\n")).collect();
    for pack in PACKERS {
        let whole = pack(&text);
        sandbox.write("cut", &whole[..whole.len() - 4]);
        for call in ["wordcount cut", "filter cut"] {
            sandbox.fails(&format!("tabmill run {call} -o out"), 1, &["read cut", "cut off"]);
        }
        sandbox.fails("tabmill run wordcount - < cut", 1, &["read stdin", "cut off"]);
        sandbox.fails("mr-wordcount map < cut", 1, &["mr-wordcount: cannot read stdin", "cut off"]);
    }
}

#[test]
fn damage_between_the_streams_of_a_split_bzip2_file_is_noticed() {
    let sandbox = Sandbox::new();
    let stream = bzip2("a\n");
    let mut damaged = stream.repeat(2);
    damaged[stream.len() + 5] ^= 1;
    for bytes in [&damaged[..], &damaged[..stream.len() + 5]] {
        sandbox.write("in.bz2", bytes);
        sandbox.fails("tabmill run wordcount in.bz2 --split-size 20", 1, &["in.bz2", "cut off"]);
    }
}

/// The mapper prints where its input lies, and whether that is a link.
const WHERE: &str =
    r#"f=${mapreduce_map_input_file#file:}; [ -L "$f" ] && echo "link ${f##*/}"; cat"#;

#[test]
fn a_format_that_the_engine_has_is_linked_and_not_copied() {
    let sandbox = Sandbox::with_job("files: [map.sh]\nmapper: sh map.sh", "");
    sandbox.write("map.sh", WHERE);
    sandbox.write("A.GZ", gzip("a\n"));
    sandbox.prints("tabmill run job.yaml A.GZ | grep -c 'link A.gz'", "1\n");
}

#[test]
fn a_linked_file_is_watched_as_the_users_own() {
    let sandbox = Sandbox::with_job("files: [map.sh]\nmapper: sh map.sh", "");
    sandbox.write("map.sh", "cat; cp $HERE/a $HERE/b; mv $HERE/b $HERE/a");
    sandbox.write("a", gzip("a\n"));
    sandbox.fails("tabmill run job.yaml a -o out", 1, &[" a has shrunk or been replaced"]);
}

#[test]
fn a_run_over_staged_files_resumes_until_one_changes() {
    let jobs = "params: { input: { type: path } }
jobs:
  one: { input: $(input), mapper: sh -c 'echo >> $HERE/ran; cat' }
  two: { input: $(one), mapper: cat }";
    for pack in [gzip, xz] {
        let sandbox = Sandbox::with(&[("job.yaml", jobs)]);
        let run = "tabmill run job.yaml a --resume --until one --tmp . | cut -f 1; wc -l < ran";
        sandbox.write("a", pack("x\n"));
        sandbox.prints(run, "x\n1\n");
        sandbox.prints(run, "x\n1\n");
        sandbox.write("a", pack("y\n"));
        sandbox.prints(run, "y\n2\n");
    }
}

#[test]
fn a_file_that_is_compressed_twice_is_unpacked() {
    let sandbox = Sandbox::new();
    sandbox.write("a", xz("a a\n"));
    sandbox.prints("gzip a; tabmill run wordcount a.gz", "a\t2\n");
    sandbox.fails("tabmill explain wordcount a.gz", 2, &["a.gz", "more than once"]);
}

#[test]
fn a_script_links_and_unpacks_as_a_run_does() {
    let sandbox = Sandbox::with(&[("in/plain.gz", "a\n")]);
    sandbox.write("in/packed", gzip("b\n"));
    sandbox.write("in/c.xz", xz("c\n"));
    let wanted = "a\tplain.gz\nb\tpacked\nc\tc.xz\n";
    sandbox.prints("tabmill explain index in --as pipe > script; sh script", wanted);
    sandbox.prints("rm in/packed; sh script 2> /dev/null || echo failed", "failed\n");
    sandbox.prints("tabmill explain wordcount in --as hadoop | grep -c '^xz -dc'", "1\n");
    sandbox.fails("tabmill explain wordcount - < in/c.xz", 2, &["is a stream"]);
}

#[test]
fn a_mapper_in_a_pipe_unpacks_its_stdin() {
    let sandbox = Sandbox::with(&[("plain", SALES)]);
    for mapper in [
        "mr-groupby map --format csv --key 1",
        "mr-wordcount map",
        "mr-index map --name n",
        "mr-frequent scan --key 1",
        "mr-join map --side left --on 1",
        "mr-sets map --side left",
    ] {
        let wanted = sandbox.stdout(&format!("{mapper} < plain | sort"));
        for pack in PACKERS {
            sandbox.write("packed", pack(SALES));
            sandbox.prints(&format!("{mapper} < packed | sort"), &wanted);
        }
    }
    for name in ["plain", "packed"] {
        let slow_start = format!("(head -c 2 {name}; sleep 0.1; tail -c +3 {name})");
        sandbox.prints(&format!("{slow_start} | mr-filter map"), SALES);
    }
    sandbox.prints("mr-filter map < <(seq 999999 | gzip -1) | head -n 1", "1\n");
}

#[test]
fn streaming_goes_by_the_name_and_a_built_in_mapper_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("a.GZ", gzip("a\n"));
    let job = "tabmill streaming -input a.GZ -output out -numReduceTasks 0 -mapper";
    sandbox.fails(&format!("{job} 'mr-wordcount map'"), 1, &["a.GZ", "gzip format", "extension"]);
    sandbox.prints(&format!("{job} cat; head -c 2 out/part-00000"), b"\x1F\x8B");
}

#[test]
fn a_converted_file_is_marked_as_utf8() {
    let sandbox = Sandbox::with_job("files: [map.sh]\nmapper: sh map.sh", "");
    sandbox.write("map.sh", r#"od -An -tx1 "${mapreduce_map_input_file#file:}" | tr -d ' '"#);
    sandbox.write("wide", b"\xFF\xFEa\0\n\0");
    sandbox.prints("gzip wide; tabmill run job.yaml wide.gz | cut -f 1", "efbbbf610a\n");
    sandbox.fails("tabmill explain wordcount wide.gz", 2, &["wide.gz", "UTF-16"]);
}

#[test]
fn utf16_is_text_but_two_stray_bytes_are_not_utf16() {
    let sandbox = Sandbox::new();
    let units = || "\u{feff}é é\r\n".encode_utf16();
    sandbox.write("little.txt", units().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.write("big.txt", units().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    sandbox.prints("tabmill run wordcount little.txt - < big.txt", "é\t4\n");
    sandbox.fails("tabmill run median little.txt", 1, &[" little.txt, line 1"]);
    sandbox.fails("tabmill run median - < big.txt", 1, &[" stdin, line 1"]);
    sandbox.write("stray.txt", b"\xFF\xFE a");
    sandbox.prints("tabmill run wordcount stray.txt - < stray.txt", b"a\t2\n\xFF\xFE\t2\n");
}

/// One block of Hadoop's Snappy format, which has no mark at its start.
const SNAPPY: &[u8] = b"\0\0\0\x06\0\0\0\x08\x06\x14n1\nn2\n";

#[test]
fn a_codec_that_we_lack_is_refused_by_name() {
    let sandbox = Sandbox::with(&[("in/a.txt", "a\n")]);
    for (extension, format) in [("snappy", "snappy"), ("lz4", "lz4"), ("lzo", "lzo")] {
        let name = format!("in/b.{extension}");
        sandbox.write(&name, SNAPPY);
        for call in ["run wordcount in", "run filter in", "explain wordcount in --as pipe"] {
            sandbox.fails(&format!("tabmill {call} -o out"), 1, &[&name, format]);
        }
        sandbox.stdout(&format!("rm {name}"));
    }
}

#[test]
fn text_is_read_under_the_extension_of_a_format_that_hadoop_lacks() {
    let sandbox = Sandbox::new();
    for extension in ["Z", "7z", "lzma", "xz", "zip"] {
        sandbox.write(&format!("in/shard.{extension}"), "a\n");
    }
    sandbox.prints("tabmill run wordcount in", "a\t5\n");
    sandbox.prints("tabmill explain wordcount in --as pipe | sh", "a\t5\n");
    sandbox.prints("tabmill run filter in --keys in | uniq", "a\n");
}

#[test]
fn a_format_that_we_cannot_unpack_is_refused_by_its_first_bytes() {
    let sandbox = Sandbox::new();
    for (start, problem) in [
        (&b"\xFF\x06\0\0sNaPpY"[..], "in the snappy format"),
        (b"\x89LZO\0\r\n\x1A\n", "in the lzo format"),
        (b"\x5D\0\0\x80\0", "in the lzma format"),
        (b"\x1F\x9D\x8C", "in the compress format"),
        (b"7z\xBC\xAF\x27\x1C", "7z archive"),
        (b"PK\x03\x04", "unzip"),
        (b"PK\x03\x04[Content_Types].xml", "Excel workbook"),
        (b"PK\x03\x04mimetypeapplication/vnd.oasis.opendocument.spreadsheet", "OpenDocument"),
    ] {
        sandbox.write("in.txt", [start, b"rest\n"].concat());
        for script in [
            "tabmill run wordcount in.txt",
            "tabmill run filter - < in.txt",
            "gzip < in.txt > in.gz; tabmill run wordcount in.gz",
            "tabmill explain wordcount in.txt --as pipe",
        ] {
            sandbox.fails(script, 1, &[problem]);
        }
    }
}

#[test]
fn a_cluster_gets_the_codecs_that_it_has_unless_a_let_must_look_inside() {
    let sandbox = Sandbox::new();
    sandbox.write("in.snappy", SNAPPY);
    sandbox.write("in.lzo", SNAPPY);
    sandbox.stdout("tabmill explain wordcount in.snappy --as hadoop | grep in.snappy");
    sandbox.fails("tabmill explain filter in.snappy --as hadoop", 1, &["in.snappy", "codec"]);

    sandbox.write("blocks.lz4", SNAPPY);
    sandbox.write("frames.lz4", lz4("a\n"));
    let unpacked = "tabmill explain wordcount *.lz4 --as hadoop | grep '^lz4 -dc'";
    sandbox.prints(&format!("{unpacked} | grep -o '[a-z]*[.]lz4'"), "frames.lz4\n");

    let explain = "tabmill explain wordcount in.lzo --as hadoop";
    sandbox.fails(explain, 1, &["in.lzo", "codec"]);
    sandbox.stdout(&format!(
        "{explain} -D io.compression.codecs=com.hadoop.compression.lzo.LzopCodec"
    ));
}

#[test]
fn a_part_in_a_codec_that_we_lack_is_not_printed() {
    for (name, bytes) in [("more.snappy", "x"), ("more", r"\375\067zXZ\000")] {
        let mapper = format!("cat; printf '{bytes}' > ${{mapreduce_task_output_dir#file:}}/{name}");
        let sandbox = Sandbox::with_job("files: [map.sh]\nmapper: sh map.sh", "a\n");
        sandbox.write("map.sh", mapper);
        let failed = sandbox.run("tabmill run job.yaml in.txt").code(1).stdout("");
        failed.stderr(predicates::str::contains(format!("cannot print {name}")));
    }
}

#[test]
fn the_temporary_folder_may_have_any_name() {
    let sandbox = Sandbox::with(&[("a.csv", "city,n\nParis,1\n"), ("b.csv", "n,m\n1,2\n")]);
    for name in [r"$'t\tx'", r"$'t\nx'", r"$'t\r'"] {
        sandbox.stdout(&format!("mkdir {name}"));
        for (call, wanted) in [
            ("groupby a.csv --key city", "city\tcount\nParis\t1\n"),
            (
                "join --left - --right b.csv --on n --format csv",
                "city\tn\tn_right\tm\nParis\t1\t1\t2\n",
            ),
            ("index - --resume", "Paris,1\t-\ncity,n\t-\n"),
        ] {
            sandbox.prints(&format!("tabmill run {call} --tmp {name} < a.csv"), wanted);
        }
        let script = format!("TMPDIR=$HERE/{name} tabmill run filter a.csv; rmdir {name}");
        sandbox.prints(&script, "city\tn\nParis\t1\n");
    }
}

#[test]
fn a_large_compressed_file_is_unpacked_once_if_jobs_would_reread_it() {
    let sandbox = Sandbox::new();
    sandbox.stdout("seq 2300000 > in; gzip -1 -k in");
    let job = "{ input: $(input), files: [map.sh], mapper: sh map.sh }";
    sandbox.write("map.sh", "cat > /dev/null; basename $mapreduce_map_input_file");
    for (reread, names) in [(false, "in.gz\t\n"), (true, "in\t\nin\t\n")] {
        let params = format!("{{ input: {{ type: path, reread: {reread} }} }}");
        sandbox.write("job.yaml", format!("params: {params}\njobs: {{ look: {job} }}"));
        sandbox.prints("tabmill run job.yaml in.gz --split-size 9M", names);
    }
    sandbox.prints("tabmill run median in.gz", "1150000.5\n");
    sandbox.stdout("tabmill run sort in.gz --by 1:num | cmp - in");
}

#[test]
fn a_csv_that_is_unpacked_first_is_cut_only_between_its_rows() {
    let sandbox = Sandbox::new();
    let scattered = |n: u64| n.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let plain = String::from_iter((1..=400_000).map(|n| format!("{n},{:x}\n", scattered(n))));
    let late = format!("0,\"{}\"\n", "a line\n".repeat(300)).repeat(6001);
    sandbox.write("late.csv.gz", gzip(&format!("n,text\n{plain}{late}")));
    let median = "tabmill run median late.csv.gz --by n --split-size 2M";
    sandbox.prints(&format!("{median} | tail -1"), "197000\n");
    let filter = "extends: filter\nparams: { input: { type: path, reread: true } }";
    sandbox.write("copy.yaml", filter);
    sandbox
        .stdout("tabmill run copy.yaml late.csv.gz --split-size 2M -o out; test -e out/part-00003");
}
