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
