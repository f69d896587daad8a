//! The script's commands for a cluster.

use std::path::{Path, PathBuf};

use anyhow::Result;
use host::tools;
use job::{InputFile, Job, flags, paths};
use protocol::task::MEMORY_VARIABLE;

use super::Form;
use super::script::{Script, variable, word, words};

pub struct ClusterScript {
    pub tools: PathBuf,
    /// For each `mr-*` task.
    pub memory: Option<usize>,
    /// A URI. By default, `/tmp` on the default file system.
    pub temporary_root: Option<String>,
}

impl Form for ClusterScript {
    fn begin(&self, script: &mut Script) {
        let default = r#"$(hadoop fs -df / | awk 'NR == 2 { sub("/$", "", $1); print $1 }')/tmp"#;
        let root = self.temporary_root.as_deref().map_or(default.to_owned(), word);
        script.line(r#": "${STREAMING_JAR:=$(ls "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar)}""#);
        script.line(format!("export LC_ALL=C.UTF-8\nroot={root}"));
        script.line(
            r#"work=$root/tabmill-${here##*.}
trap 'rm -rf "$here"; hadoop fs -rm -r -f -skipTrash "$work" >&2' EXIT
trap 'exit 1' HUP INT TERM
hadoop fs -mkdir -p "$root"
hadoop fs -Dfs.permissions.umask-mode=077 -mkdir "$work""#,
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
    fn job(&self, script: &mut Script, mut job: Job, uploads: usize) -> Result<String> {
        tools::check(&job, &self.tools)?;
        tools::ship(&mut job, &self.tools)?;
        job.env
            .splice(..0, self.memory.map(|bytes| (MEMORY_VARIABLE.to_owned(), bytes.to_string())));
        for file in job.files.iter_mut().filter(|file| file.source.starts_with('/')) {
            if !file.source.split('/').all(paths::is_plain) {
                let link =
                    format!("{}/{}", variable("here"), paths::plain_name(0, Path::new(&file.link)));
                script.line(format!("ln -sfn {} {}", word(&file.source), word(&link)));
                file.source = link;
            }
        }
        let folder = format!("{}/input", variable("work"));
        let uploaded: std::collections::HashSet<_> =
            job.inputs.iter().filter(|input| input.starts_with(&folder)).collect();
        if uploaded.len() == uploads && job.inputs.len() == uploads {
            job.inputs = vec![folder];
        }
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

    fn concatenate(&self, is_compressed: bool) -> &'static str {
        if is_compressed {
            r#"hadoop fs -text "file://$here/result/part-*""#
        } else {
            r#"cat "$here"/result/part-*"#
        }
    }

    fn fetch(&self, script: &mut Script) {
        script.line(r#"hadoop fs -get "$result" "$here/result""#);
    }
}
