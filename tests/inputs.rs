//! What `tabmill run` takes as an INPUT.

use std::io::Write;

use crate::sandbox::Sandbox;

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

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
fn what_only_looks_like_text_or_like_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("packed", gzip("a"));
    sandbox.fails("tabmill run wordcount - < packed", 1, &["stdin", "gzip"]);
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
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(b"b\r\n").unwrap();
    sandbox.write("in/a.gz", [gzip("\u{feff}a "), gzip("a")].concat());
    sandbox.write("in/b.bz2", bzip2.finish().unwrap().repeat(2));
    sandbox.write("in/c.zst", zstd::encode_all(&b"c "[..], 1).unwrap().repeat(2));
    sandbox.prints("tabmill run wordcount in --split-size 7", "a\t2\nb\t2\nc\t2\n");

    let whole = gzip(&(0..50_000).map(|n| format!("{n}\n")).collect::<String>());
    sandbox.write("cut.gz", &whole[..whole.len() / 2]);
    sandbox.fails("tabmill run wordcount cut.gz -o out", 1, &["cannot read", "cut.gz"]);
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
fn a_compressed_format_is_refused_by_its_first_bytes() {
    let sandbox = Sandbox::new();
    for (start, format) in [
        (&b"\xFF\x06\0\0sNaPpY"[..], "snappy"),
        (b"\x04\x22\x4D\x18", "lz4"),
        (b"\x89LZO\0\r\n\x1A\n", "lzo"),
        (b"\xFD7zXZ\0", "xz"),
        (b"\x5D\0\0\x80\0", "lzma"),
        (b"\x1F\x9D\x8C", "compress"),
        (b"7z\xBC\xAF\x27\x1C", "7z"),
        (b"PK\x03\x04", "zip or xlsx"),
    ] {
        sandbox.write("in.txt", [start, b"rest\n"].concat());
        for script in [
            "tabmill run wordcount in.txt",
            "tabmill run filter - < in.txt",
            "gzip < in.txt > in.gz; tabmill run wordcount in.gz",
            "tabmill explain wordcount in.txt --as pipe",
        ] {
            sandbox.fails(script, 1, &[&format!("in the {format} format")]);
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
