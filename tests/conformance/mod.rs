//! Jobs with the results that Hadoop gave them. Each folder in `cases` holds a job's files and:
//!
//! - `args`: one argument per line. The job writes to `out`.
//! - `expected/`: the files that `out` must hold, less hidden ones, compared after decompression.
//! - `fails`: the job must fail and write no `_SUCCESS`.
//! - `counters`: lines of `group<TAB>name<TAB>value`, with all counters of those groups.
//! - `unordered`: lines that share a key may come in any order.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};

use crate::sandbox::{REPOSITORY, Sandbox};

/// Runs every case with `program` before its arguments, and fails with the names of those that differ.
pub fn check_all(program: &[&str]) {
    let cases = visible(&Path::new(REPOSITORY).join("tests/conformance/cases"));
    assert!(cases.len() >= 90);
    let differs = |case: &&PathBuf| {
        let thread =
            std::thread::Builder::new().name(case.file_name().unwrap().display().to_string());
        std::thread::scope(|scope| {
            thread.spawn_scoped(scope, || check(case, program)).unwrap().join().is_err()
        })
    };
    let failed: Vec<_> =
        cases.iter().filter(differs).map(|case| case.file_name().unwrap()).collect();
    assert!(failed.is_empty(), "these cases differ: {failed:?}");
}

fn check(case: &Path, program: &[&str]) {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.command("cp").arg("-R").arg(case.join(".")).arg(".").status().unwrap().success()
    );
    let args = fs::read_to_string(case.join("args")).unwrap();
    let output = sandbox
        .command(program[0])
        .args(&program[1..])
        .args(args.split_terminator('\n'))
        .output()
        .unwrap();
    let stderr = output.stderr.to_str_lossy();
    let succeeds = !case.join("fails").exists();
    assert_eq!(output.status.code().map(|code| code == 0), Some(succeeds), "{stderr}");
    assert!(!stderr.contains("panicked"), "{stderr}");
    assert_eq!(sandbox.path("out/_SUCCESS").exists(), succeeds);
    if succeeds || case.join("expected").exists() {
        let unordered = case.join("unordered").exists();
        assert_eq!(
            parts(&sandbox.path("out"), unordered),
            parts(&case.join("expected"), unordered)
        );
    }
    if let Ok(wanted) = fs::read_to_string(case.join("counters")) {
        let groups: Vec<_> = wanted.lines().map(group_of).collect();
        let mut found = counters(&stderr);
        found.retain(|counter| groups.contains(&group_of(counter)));
        assert_eq!(found, wanted.lines().map(String::from).collect());
    }
}

fn visible(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| !b"._".contains(&path.file_name().unwrap().as_encoded_bytes()[0]));
    paths.sort();
    paths
}

/// Each file's name and lines.
pub fn parts(folder: &Path, unordered: bool) -> Vec<(String, Vec<BString>)> {
    let read = |path: &PathBuf| {
        let file = fs::File::open(path).unwrap();
        let mut text = Vec::new();
        let mut reader: Box<dyn Read> =
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(file)),
                Some("deflate") => Box::new(flate2::read::ZlibDecoder::new(file)),
                Some("bz2") => Box::new(bzip2::read::MultiBzDecoder::new(file)),
                _ => Box::new(file),
            };
        reader.read_to_end(&mut text).unwrap();
        let mut lines: Vec<_> = text.lines_with_terminator().map(BString::from).collect();
        if unordered {
            lines
                .chunk_by_mut(|a, b| a.split_str("\t").next() == b.split_str("\t").next())
                .for_each(<[_]>::sort);
        }
        (path.file_name().unwrap().display().to_string(), lines)
    };
    visible(folder).iter().map(read).collect()
}

/// The counters of the last `Counters: N` report that an engine must get right, each as
/// `group<TAB>name<TAB>value`. They are those of the commands, and the records of each step.
pub fn counters(stderr: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut group = "";
    let report = stderr.rsplit("Counters: ").next().unwrap();
    for line in report.lines().skip(1).map_while(|line| line.strip_prefix('\t')) {
        match line.strip_prefix('\t').and_then(|counter| counter.rsplit_once('=')) {
            Some((name, value)) if is_compared(group, name, value) => {
                found.insert(format!("{group}\t{name}\t{value}"));
            }
            Some(_) => {}
            None => group = line,
        }
    }
    found
}

fn is_compared(group: &str, name: &str, value: &str) -> bool {
    match group {
        "Map-Reduce Framework" => name.ends_with("put records") && value != "0",
        "File Input Format Counters " | "File Output Format Counters " => false,
        "File System Counters" | "Job Counters" | "Shuffle Errors" => false,
        _ => true,
    }
}

fn group_of(counter: &str) -> &str {
    counter.split('\t').next().unwrap()
}
