//! A job as a Unix pipe: a mapper for each file, then `sort`, then one reducer.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use host::codec;
use job::properties::{IDENTITY_REDUCER, MAP_OUTPUT, REDUCE_OUTPUT, REDUCERS};
use job::{Command, InputFile, Job, paths};
use protocol::compression::Compression;
use protocol::task::variable_name;

use super::form::Form;
use super::pipe_rules::{
    Cut, MAP_KEY_FIELDS, RECORD_DELIMITER, REDUCE_KEY_FIELDS, refuse_unlike_pipe, sort_command,
};
use super::shell::{self, Script, variable, word};
use super::staging::{decompressor, restage};
use crate::plan::{self, Request};
use crate::staging::Inputs;

const PRELUDE: &str = r#"work=$here
clean_up() { rm -rf "$here"; }
trap clean_up EXIT
tab=$(printf '\t') cr=$(printf '\r') mark=$(printf '\357\273\277')
# The status of a pipe is only that of its last command, so each command in one is tried.
try() { ("$@") || rm -f "$here/ok"; }
# A task may leave some of its input unread, which must not break the pipe before it.
run() { try task "$@"; try cat > /dev/null; }
ship() { mkdir -p "$(dirname "./$2")" && cp -RL "$1" "./$2" && chmod -R u+rwx "./$2"; }
unmarked() { try env LC_ALL=C sed "1s/^$mark//"; }
# As in Hadoop, the last line needs no ending, CRLF and CR end a line too,
# and a line with fewer tabs than its key has fields gains one.
ended() { try env LC_ALL=C cut -b 1-; }
lines() { ended | try env LC_ALL=C sed "s/$cr\$//" | try env LC_ALL=C tr '\r' '\n'; }
pairs() { lines | try env LC_ALL=C sed "/\($tab[^$tab]*\)\{$1\}/!s/\$/$tab/"; }
counter() {
  NAME=$1 awk -F, '/^reporter:counter:/ && $2 == ENVIRON["NAME"] "" {
      if ($3 !~ /^[-+]?[0-9]+[ \t\r]*$/) { print "no whole number: " $0 > "/dev/stderr"; exit 1 }
      sum += $3; seen = 1
    }
    END { if (seen) printf "%.0f", sum }'
}"#;

/// The starts of the properties that only engines read, so that no task needs them as variables.
const ENGINE_PREFIXES: [&str; 4] = ["fs.", "stream.", "tabmill.", "textinputformat."];

pub struct PipeForm<'a> {
    pub request: &'a Request<'a>,
}

impl Form for PipeForm<'_> {
    fn begin(&self, script: &mut Script) -> Result<()> {
        if let Some(uri) = self.request.options.output.as_deref().and_then(paths::remote) {
            bail!("a pipe cannot write {uri}; try --as hadoop");
        }
        script.line(PRELUDE);
        define_text(script);
        Ok(())
    }

    fn import(&self, script: &mut Script, inputs: &Inputs) -> Result<Vec<String>> {
        let mut uris = Vec::new();
        for (index, file) in inputs.files().enumerate() {
            if let Some(original) = inputs.original(index) {
                let path = format!("{}/{}", variable("here"), paths::plain_name(index, &file.path));
                restage(script, original, &word(&path))?;
                uris.push(format!("file://{path}"));
                continue;
            }
            ensure!(
                is_readable(file),
                "a pipe cannot read {}; try --as hadoop",
                file.path.display()
            );
            let is_substitute = inputs.substitute() == Some(index);
            let path = if is_substitute { Path::new("/dev/null") } else { &file.path };
            uris.push(format!("file://{}", paths::text(&std::path::absolute(path)?)?));
        }
        Ok(uris)
    }

    fn job(&self, script: &mut Script, mut job: Job, _: &Inputs) -> Result<()> {
        job.properties = plan::expanded(&job.properties)?;
        refuse_unlike_pipe(&job)?;
        let output = word(&job.output);
        script.line(r#"folder=$(mktemp -d "$here/XXXXXX") && cd "$folder" || exit"#);
        script.line(format!("mkdir {output} || exit"));
        for file in &job.files {
            script.line(format!("ship {} {} || exit", word(&file.source), word(&file.link)));
        }
        define_task(script, &job)?;
        let map_output = Cut::of(&job, MAP_OUTPUT, MAP_KEY_FIELDS)?;
        define_map(script, &job, map_output);
        define_map_all(script, &job);

        let mut pipe = "try map_all".to_owned();
        if let Some(reducer) = &job.reducer {
            pipe += &format!(" | try env LC_ALL=C {}", sort_command(&job, map_output));
            if reducer.program() != IDENTITY_REDUCER {
                let output = Cut::of(&job, REDUCE_OUTPUT, REDUCE_KEY_FIELDS)?;
                pipe += &format!(" | run {}", task(reducer, &job, output));
            }
        }
        script.line(format!("{pipe} > {output}/part-00000 || exit"));
        script.line(format!(r#"[ -e "$here/ok" ] && : > {output}/_SUCCESS"#));
        Ok(())
    }

    fn counter(&self, name: &str) -> String {
        format!("counter {}", word(name))
    }

    fn scheme(&self) -> &'static str {
        "file://"
    }

    fn make_folder(&self) -> &'static str {
        "mkdir"
    }

    fn remove_folders(&self) -> &'static str {
        "rm -rf"
    }

    fn fetch(&self) -> &'static str {
        r#"mv "$result" "$here/result""#
    }
}

/// Defines `map FILE`, which runs the mapper over one file. A script uses no capability, so the
/// mapper gets what Hadoop would give it.
fn define_map(script: &mut Script, job: &Job, output: Cut) {
    let mapper = job.mapper.as_ref().expect("a pipeline's job has a mapper");
    let records = if job.properties.get(RECORD_DELIMITER).is_some() { "ended" } else { "lines" };
    let split = r#"mapreduce_map_input_file="file:$1" mapreduce_map_input_start=0"#;
    let number = "mapreduce_task_partition=$maps";
    let old_names = r#"map_input_file="file:$1" map_input_start=0 mapred_task_partition=$maps"#;
    script.open("map() {");
    script.line(format!(r#"try text "$1" | unmarked | {records} |"#));
    script.line(format!("  run {split} {number} \\"));
    script.line(format!("    {old_names} {}", task(mapper, job, output)));
    script.line("maps=$((maps + 1))");
    script.close("}");
}

fn is_readable(file: &InputFile) -> bool {
    let is_decodable = |format| codec::is_supported(format) && decompressor(format).is_some();
    file.uri().is_none() && Compression::in_hadoop(&file.path).is_none_or(is_decodable)
}

/// Defines `text FILE`, which prints a file decompressed. It has no case for the other formats,
/// because no script is written for a file in one of those.
fn define_text(script: &mut Script) {
    script.open("text() {");
    script.open("case $1 in");
    for format in Compression::ALL.into_iter().filter(|&format| codec::is_supported(format)) {
        if let Some(command) = decompressor(format) {
            script.line(format!("*.{}) {command} ;;", format.extension()));
        }
    }
    script.line("*) cat ;;");
    script.close(r#"esac < "$1""#);
    script.close("}");
}

/// Defines `task [NAME=VALUE]... COMMAND`, which runs a command with the job's variables.
///
/// It uses `env` and not `export`. So a variable need not have a shell's kind of name and cannot
/// change one of ours, and a program is never taken for a built-in or one of our functions.
fn define_task(script: &mut Script, job: &Job) -> Result<()> {
    let mut variables = Vec::new();
    for (name, value) in job.properties.iter() {
        if name != REDUCERS && !ENGINE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            variables.push(format!("{}={value}", variable_name(name)));
        }
    }
    variables.push(format!("mapreduce_job_reduces={}", job.reducers()?.min(1)));
    variables.extend(["mapreduce_task_partition=0", "mapred_task_partition=0"].map(String::from));
    variables.extend(job.env.iter().map(|(name, value)| format!("{name}={value}")));
    let variables = shell::words(&variables);
    script.line(format!(r#"task() {{ env PATH="$PWD:$PATH" {variables} "$@"; }}"#));
    Ok(())
}

/// Defines `map_all`, which maps each of the job's inputs in turn.
fn define_map_all(script: &mut Script, job: &Job) {
    script.open("map_all() {");
    script.line("maps=0");
    for input in &job.inputs {
        let location = paths::from_literal(input);
        match location.strip_prefix("file://") {
            Some(path) => script.line(format!("map {} || exit", word(path))),
            None => {
                // This is the output of an earlier job, which has no part if it was skipped.
                let part = format!("{}/part-00000", word(&location));
                script.line(format!("[ ! -e {part} ] || map {part} || exit"));
            }
        }
    }
    script.close("}");
}

/// The end of a pipe: the words of a task's command, and what Hadoop does to its output.
fn task(command: &Command, job: &Job, output: Cut) -> String {
    let is_shipped = job.files.iter().any(|file| file.link == command.program());
    let words = shell::words(&plan::words_after_env(command, is_shipped));
    match output {
        Cut::WholeLines => format!("{words} | lines"),
        Cut::AfterFields(count) => format!("{words} | pairs {count}"),
    }
}
