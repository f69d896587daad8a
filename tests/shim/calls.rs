//! The list of `hadoop fs` calls in `calls.txt`, with the answers that HDFS gave.
//!
//! The tests of the shim compare it with those answers, and the tests on Hadoop compare HDFS too.

use regex::Regex;

use crate::sandbox::Sandbox;

pub const USER: &str = "ann";
/// What each call finds on its stdin.
pub const STDIN: &str = "from stdin\n";

#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    pub stdout: String,
    pub status: i32,
}

pub struct Calls {
    /// Holds the local files that the calls name.
    pub sandbox: Sandbox,
    /// The words of each call, after `hadoop fs`.
    pub words: Vec<Vec<String>>,
    recorded: Vec<Answer>,
}

impl Calls {
    pub fn new() -> Calls {
        let mut calls = Calls { sandbox: local_files(), words: Vec::new(), recorded: Vec::new() };
        for line in include_str!("calls.txt").lines().filter(|line| !line.starts_with("# ")) {
            if let Some(call) = line.strip_prefix("$ ") {
                calls.words.push(shlex::split(&call.replace("HERE", &calls.here())).unwrap());
                calls.recorded.push(Answer::default());
                continue;
            }
            let answer = calls.recorded.last_mut().unwrap();
            match line.strip_prefix('[') {
                Some(status) => answer.status = status.trim_end_matches(']').parse().unwrap(),
                None => answer.stdout += &format!("{line}\n"),
            }
        }
        calls
    }

    fn here(&self) -> String {
        self.sandbox.path("").canonicalize().unwrap().display().to_string()
    }

    /// Fails with each call whose answer is not the recorded one.
    pub fn assert_answers(&self, answers: Vec<Answer>) {
        assert_eq!(answers.len(), self.recorded.len());
        let time = Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d").unwrap();
        let mut differences = Vec::new();
        for ((words, recorded), answer) in self.words.iter().zip(&self.recorded).zip(answers) {
            let stdout =
                time.replace_all(&answer.stdout, "DATE TIME").replace(&self.here(), "HERE");
            let answer = Answer { stdout, ..answer };
            if answer != *recorded {
                differences.push(format!("{words:?}\n  gave {answer:?}\n  not  {recorded:?}"));
            }
        }
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    }

    /// Runs the calls through the stand-ins, on an empty root.
    pub fn answers_of_shim(&self) -> Vec<Answer> {
        self.sandbox.stdout("tabmill shim --root ../hdfs --install ../bin");
        self.sandbox.write("../stdin", STDIN);
        let answer = |words: &Vec<String>| {
            let mut hadoop =
                self.sandbox.command(self.sandbox.path("../bin/hadoop").to_str().unwrap());
            hadoop.env("HADOOP_USER_NAME", USER).arg("fs").args(words);
            hadoop.stdin(std::fs::File::open(self.sandbox.path("../stdin")).unwrap());
            let output = hadoop.output().unwrap();
            let stdout = String::from_utf8(output.stdout).unwrap();
            Answer { stdout, status: output.status.code().unwrap() }
        };
        self.words.iter().map(answer).collect()
    }
}

fn local_files() -> Sandbox {
    let long_lines: String = (0..10).map(|number| format!("{number:0127}\n")).collect();
    let sandbox = Sandbox::with(&[
        ("d/a.txt", "one\n"),
        ("d/b.txt", "two\nthree\n"),
        ("d/.hidden", "hidden\n"),
        ("d/sub/c.log", "four\n"),
        ("a b.txt", "space\n"),
        ("spare", "spare\n"),
        ("spares/f", "spare\n"),
        ("numbers", &long_lines),
    ]);
    sandbox.stdout("echo packed | gzip -n > packed.gz; chmod 640 d/a.txt");
    sandbox
}
