//! The script's commands for a cluster.

use std::path::PathBuf;

use anyhow::Result;
use job::{InputFile, Job, flags, paths, tools};

use super::Form;
use super::script::{Script, variable, word, words};

pub struct Hadoop {
    pub tools: PathBuf,
}

impl Form for Hadoop {
    fn begin(&self, script: &mut Script) {
        script.line(
            r#": "${STREAMING_JAR:=$(ls "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar)}"
work=$(hadoop fs -df / | awk 'NR == 2 { sub("/$", "", $1); print $1 }')/tmp/tabmill-${here##*.}
trap 'rm -rf "$here"; hadoop fs -rm -r -f -skipTrash "$work" >&2' EXIT
trap 'exit 1' HUP INT TERM
hadoop fs -mkdir -p "$work""#,
        );
    }

    fn import(&self, script: &mut Script, files: Vec<&InputFile>) -> Result<Vec<String>> {
        let (mut links, mut locations) = (Vec::new(), Vec::new());
        for (number, file) in files.iter().enumerate() {
            if let Some(uri) = file.uri() {
                locations.push(uri.to_owned());
                continue;
            }
            let name = paths::plain_name(number, &file.path);
            links.push(match file.len {
                0 => format!(": > \"$here\"/input/{name}"),
                _ => format!(
                    "ln -s {} \"$here\"/input/{name}",
                    word(paths::text(&std::path::absolute(&file.path)?)?)
                ),
            });
            locations.push(format!("{}/input/{name}", variable("work")));
        }
        if !links.is_empty() {
            script.line("mkdir \"$here/input\"");
            links.iter().for_each(|link| script.line(link));
            script.line("hadoop fs -put \"$here/input\" \"$work\"");
        }
        Ok(locations)
    }

    /// Run from a folder of its own, since the local runner links the shipped files into it.
    fn job(&self, mut job: Job) -> Result<String> {
        tools::ship(&mut job, &self.tools)?;
        let options = flags::print(&job);
        let options = options
            .iter()
            .filter(|option| !option.last().is_some_and(|last| last.starts_with("tabmill.")));
        let options: String = options.map(|option| format!(" \\\n  {}", words(option))).collect();
        Ok(format!(
            "(cd \"$(mktemp -d \"$here/XXXXXX\")\" && hadoop jar \"$STREAMING_JAR\"{options} >&2)"
        ))
    }

    fn counter(&self, name: &str, log: &str) -> String {
        let program = r#"/ Counters: [0-9]/ { sum = 0 } $1 == "\t\t" ENVIRON["NAME"] { sum += $2 } END { printf "%.0f", sum }"#;
        format!("NAME={} awk -F= '{program}' {log}", word(name))
    }

    fn make_folder(&self) -> &'static str {
        "hadoop fs -mkdir"
    }

    fn collect(&self, script: &mut Script, remote: Option<&str>, beside: &[&str]) {
        let Some(uri) = remote else {
            return script.line("hadoop fs -get \"$result\" \"$here/result\"");
        };
        for name in beside {
            script.line(format!("hadoop fs -put \"$here\"/{} \"$result\"", word(name)));
        }
        script.line(format!(
            "! hadoop fs -test -e {0} || {{ echo {0} exists >&2; exit 1; }}",
            word(uri)
        ));
        script.line(format!("hadoop fs -cp \"$result\" {}", word(uri)));
    }
}
