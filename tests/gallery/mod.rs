//! A gallery of small jobs. `tabmill check` must name the bug of each buggy one, and pass each
//! right one.

mod buggy;
mod right;

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

/// A mapper from `sales.tsv` to a city and an amount.
const AMOUNTS: &str = "cut -f 1,3";
/// A reducer that adds up the values of each key.
const SUM: &str = r#"awk -F'\t' '
    NR > 1 && $1 != key { print key "\t" sum; sum = 0 }
    { key = $1; sum += $2 }
    END { if (NR) print key "\t" sum }'"#;
/// A reducer that adds up the values of all keys.
const TOTAL: &str = r#"awk -F'\t' '{ sum += $2 } END { if (NR) print "total\t" sum }'"#;
/// A reducer that keeps its three largest values.
const TOP_THREE: &str = "sort -k 2,2nr -k 1,1 | awk 'NR <= 3'";

/// A pipeline of jobs that each read the one before. By default, the first reads `sales.tsv`.
struct Case {
    sandbox: Sandbox,
    /// For each job, its name and the lines of its keys.
    jobs: Vec<(&'static str, String)>,
    /// Shell that comes before `tabmill`, and the words after the pipeline's name.
    setup: &'static str,
    arguments: &'static str,
}

/// Starts a case with the job `first`.
fn job() -> Case {
    const CITIES: [&str; 11] = [
        "Accra", "Bergen", "Cork", "Delhi", "Hanoi", "Kyoto", "Leeds", "Lima", "Oslo", "Perth",
        "Quito",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut sales = String::new();
    for day in 0..300 {
        let city = CITIES[random.usize(..CITIES.len())];
        sales += &format!("{city}\tc{}\t{}\t{day}\n", random.u8(..40), random.u16(1..900));
    }
    let with_header = format!("city,customer,amount,day\n{}", sales.replace('\t', ","));
    let sandbox = Sandbox::with(&[("sales.tsv", &sales), ("sales.csv", &with_header)]);
    Case { sandbox, jobs: vec![("first", String::new())], setup: "", arguments: "sales.tsv" }
}

impl Case {
    fn then(mut self, name: &'static str) -> Case {
        self.jobs.push((name, String::new()));
        self
    }

    fn key(mut self, line: &str) -> Case {
        self.jobs.last_mut().unwrap().1 += &format!("    {line}\n");
        self
    }

    fn file(self, name: &str, content: &str) -> Case {
        self.sandbox.write(name, content);
        self
    }

    /// A text that starts with `#!` is the whole script, and any other is run by `sh`.
    fn command(self, role: &str, text: &str) -> Case {
        let name = format!("{}-{role}", self.jobs.last().unwrap().0);
        let script =
            if text.starts_with("#!") { text.to_owned() } else { format!("#!/bin/sh\n{text}\n") };
        self.file(&name, &script).key(&format!("{role}: {name}"))
    }

    fn mapper(self, text: &str) -> Case {
        self.command("mapper", text)
    }

    fn combiner(self, text: &str) -> Case {
        self.command("combiner", text)
    }

    fn reducer(self, text: &str) -> Case {
        self.command("reducer", text)
    }

    fn setup(self, setup: &'static str) -> Case {
        Case { setup, ..self }
    }

    fn arguments(self, arguments: &'static str) -> Case {
        Case { arguments, ..self }
    }

    /// Writes the pipeline, and returns the script that checks it. Files named `shipped-*` are
    /// shipped.
    fn script(&self) -> String {
        let mut yaml = "params:\n  input: { type: path }\njobs:\n".to_owned();
        let mut input = "input";
        for (name, keys) in &self.jobs {
            let mut files = self.sandbox.names("");
            files.retain(|file| {
                file.starts_with(&format!("{name}-")) || file.starts_with("shipped")
            });
            yaml += &format!("  {name}:\n    input: $({input})\n    files: {files:?}\n{keys}");
            input = name;
        }
        self.sandbox.write("job.yaml", yaml);
        // Root could write to the read-only files that stop any other user.
        let is_root = rustix::process::geteuid().is_root();
        let as_user = if is_root { "setpriv --bounding-set -dac_override" } else { "" };
        let Case { setup, arguments, .. } = self;
        format!("{setup}\nTMPDIR=$HERE {as_user} tabmill check job.yaml {arguments}")
    }

    /// Requires one finding, which has each of these texts. Returns the verdict.
    #[track_caller]
    fn finds(&self, texts: &[&str]) -> String {
        let output = self.sandbox.run(&self.script()).code(1).get_output().stdout.clone();
        let verdict = output.to_str_lossy().into_owned();
        let findings: Vec<_> =
            verdict.split("\n\n").filter(|it| !it.starts_with("note:")).collect();
        assert_eq!(findings.len(), 1, "{verdict}");
        for text in texts {
            assert!(findings[0].contains(text), "no {text:?} in: {verdict}");
        }
        verdict
    }

    /// Returns the verdict.
    #[track_caller]
    fn passes(&self) -> String {
        let verdict = self.sandbox.stdout(&self.script()).to_string();
        assert!(verdict.contains("is the same"), "{verdict}");
        verdict
    }
}

fn python(body: &str) -> String {
    format!("#!/usr/bin/env python3\nimport os, sys\n{body}\n")
}
