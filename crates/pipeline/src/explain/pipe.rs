//! The script's commands as Unix pipes: a mapper for each file, `sort`, and one reducer.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use job::properties::{COMPARATOR, KEY_ONLY, MAP_OUTPUT};
use job::{Command, InputFile, Job, paths};
use protocol::compression::Compression;
use protocol::task::variable_name;

use super::Form;
use super::script::{self, Script, variable, word};

const PRELUDE: &str = r#"work=$here
trap 'rm -rf "$here"' EXIT
trap 'exit 1' HUP INT TERM
tab=$(printf '\t') cr=$(printf '\r') mark=$(printf '\357\273\277')
# A pipe's status is only that of its last command.
try() { "$@" || : > "$here/failed"; }
text() {
  case $1 in *.gz) try gzip -dc ;; *.bz2) try bzip2 -dc ;; *.zst) try zstd -dc ;; *) cat ;; esac < "$1" |
    LC_ALL=C sed "1s/^$mark//"
}
# As in Hadoop, CRLF and CR end a line too, and a line with no tab gains one.
lines() { LC_ALL=C sed "s/$cr\$//" | tr '\r' '\n' | LC_ALL=C awk 1; }
pairs() { LC_ALL=C sed "/$tab/!s/\$/$tab/"; }"#;

/// Settings of the engines, which no command needs in its environment.
const ENGINE_PREFIXES: [&str; 5] = ["fs.", "mapreduce.", "stream.", "tabmill.", "textinputformat."];

pub struct PipeScript {
    pub scratch: PathBuf,
}

impl Form for PipeScript {
    fn begin(&self, script: &mut Script) {
        script.line(PRELUDE);
    }

    fn import(&self, _: &mut Script, files: Vec<&InputFile>) -> Result<Vec<String>> {
        let locate = |file: &&InputFile| {
            if file.uri().is_some()
                || Compression::in_hadoop(&file.path) == Some(Compression::Deflate)
            {
                bail!("a pipe cannot read {}; try --as hadoop", file.path.display());
            }
            let path = if file.path.starts_with(&self.scratch) {
                Path::new("/dev/null")
            } else {
                &file.path
            };
            Ok(format!("file://{}", paths::text(&std::path::absolute(path)?)?))
        };
        files.iter().map(locate).collect()
    }

    fn job(&self, _: &mut Script, job: Job, _: usize) -> Result<String> {
        refuse_unlike_sort(&job)?;
        let sorts_lines = job.properties.get(MAP_OUTPUT) == Some(KEY_ONLY);
        let is_raw = job.properties.flag("tabmill.input.raw") == Some(true);
        let run = |command: &Command| {
            format!("try {}{}", script::command(command), if sorts_lines { "" } else { " | pairs" })
        };
        let own = job
            .properties
            .iter()
            .filter(|(name, _)| !ENGINE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)));
        let variables = own
            .map(|(name, value)| (variable_name(name), value.to_owned()))
            .chain(job.env.iter().cloned());
        let variables: String = variables
            .map(|(name, value)| format!(" {}", word(&format!("{name}={value}"))))
            .collect();
        let file = |input: &String| match paths::from_literal(input).strip_prefix("file://") {
            Some(path) => word(path),
            None => format!("{}/part-*", word(input)),
        };

        let mut lines =
            vec![format!("mkdir {} && cd \"$(mktemp -d \"$here/XXXXXX\")\"", word(&job.output))];
        lines.extend(
            job.files
                .iter()
                .map(|file| format!("ln -s {} {}", word(&file.source), word(&file.link))),
        );
        lines.push(format!("export PATH=\"$PWD:$PATH\" mapreduce_task_partition=0 mapreduce_job_reduces={}{variables}", job.reducers()?.min(1)));
        lines.push(format!(
            "for file in {}; do",
            job.inputs.iter().map(file).collect::<Vec<_>>().join(" ")
        ));
        lines.push("  [ -e \"$file\" ] || [ \"${file##*/}\" != 'part-*' ] || continue".to_owned());
        lines.push(
            "  export mapreduce_map_input_file=\"file:$file\" mapreduce_map_input_start=0"
                .to_owned(),
        );
        lines.push(format!(
            "  try text \"$file\"{} | {}",
            if is_raw { "" } else { " | lines" },
            job.mapper.as_ref().map_or("cat".to_owned(), run)
        ));
        let sort =
            if sorts_lines { "LC_ALL=C sort" } else { "LC_ALL=C sort -s -t \"$tab\" -k 1,1" };
        let reduce = job
            .reducer
            .as_ref()
            .map(|reducer| format!(" | try env {sort} |\n    {}", run(reducer)));
        lines.push(format!(
            "done{} > {}/part-00000",
            reduce.unwrap_or_default(),
            word(&job.output)
        ));
        lines.push(format!(
            "[ ! -e {}/failed ] && : > {}/_SUCCESS",
            word(&variable("here")),
            word(&job.output)
        ));
        Ok(format!("(\n  {}\n)", lines.join("\n  ")))
    }

    fn counter(&self, name: &str, log: &str) -> String {
        let program = r#"/^reporter:counter:/ && $2 == ENVIRON["NAME"] { sum += $3 } END { printf "%.0f", sum }"#;
        format!("NAME={} awk -F, '{program}' {log}", word(name))
    }

    fn make_folder(&self) -> &'static str {
        "mkdir"
    }

    fn fetch(&self, script: &mut Script) {
        script.line(r#"mv "$result" "$here/result""#);
    }

    fn concatenate(&self, _: bool) -> &'static str {
        r#"cat "$here"/result/part-*"#
    }
}

fn refuse_unlike_sort(job: &Job) -> Result<()> {
    let changes_rows = |&(name, value): &(&str, &str)| {
        name.starts_with("stream.") && value != KEY_ONLY
            || name == "textinputformat.record.delimiter" && value != "\n"
            || name == COMPARATOR
            || name.starts_with("mapreduce.output.")
    };
    let is_class = |command: &&Command| {
        command.program() == "aggregate" || command.program().starts_with("org.apache.")
    };
    match job
        .properties
        .iter()
        .find(changes_rows)
        .map(|(name, _)| name)
        .or(job.commands().find(is_class).map(Command::program))
    {
        Some(name) => bail!("a pipe has nothing to stand for {name}; try --as hadoop"),
        None => Ok(()),
    }
}
