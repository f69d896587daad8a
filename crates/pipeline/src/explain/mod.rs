//! A call as a shell script that needs no `tabmill`.
//!
//! The script's own variables are `here`, a temporary folder, `work`, the folder of the jobs'
//! outputs, and `result`. What only a run can know, such as a counter, is a variable too.

mod hadoop;
mod mermaid;
mod pipe;
mod script;

use std::path::Path;

use anyhow::{Context, Result, bail};
use job::{Events, InputFile, Job, Properties, paths};

use crate::call::{Call, WrongCall};
use crate::comparison::Comparison;
use crate::definition::{PREVIOUS, RESULT, Step};
use crate::destination::Destination;
use crate::print;
use crate::scope::Value;
pub use hadoop::ClusterScript;
use script::{Script, variable, word};

/// What differs between the kinds of script.
trait Form {
    /// Sets `work`, and has it and `here` removed at the end.
    fn begin(&self, script: &mut Script);

    /// Returns the URI of each file.
    fn import(&self, script: &mut Script, files: Vec<&InputFile>) -> Result<Vec<String>>;

    /// A command that runs the job. `uploads` is the number of local files in all.
    fn job(&self, script: &mut Script, job: Job, uploads: usize) -> Result<String>;

    /// A command that adds up a counter from what that one wrote to stderr.
    fn counter(&self, name: &str, log: &str) -> String;

    /// A command that makes the empty output of a job that is skipped.
    fn make_folder(&self) -> &'static str;

    /// Brings `result` to `$here/result`.
    fn fetch(&self, script: &mut Script);

    /// A command that prints the parts there.
    fn concatenate(&self, is_compressed: bool) -> &'static str;
}

impl<'a> Call<'a> {
    /// The jobs as plain `hadoop jar` commands.
    pub fn as_hadoop_script(
        mut self,
        form: &ClusterScript,
        defaults: fn(u64) -> Properties,
        events: &dyn Events,
    ) -> Result<String> {
        self.settle(defaults, events)?;
        self.script(form).context(WrongCall)
    }

    /// The jobs as Unix pipes, each with one reducer.
    pub fn as_pipe_script(mut self, events: &dyn Events) -> Result<String> {
        self.options.reducers = Some(1);
        self.settle(|_| Properties::default(), events)?;
        let form = pipe::PipeScript { scratch: self.scratch.to_owned() };
        self.script(&form).context(WrongCall)
    }

    fn script(mut self, form: &dyn Form) -> Result<String> {
        if let Some(input) = self.staged.first() {
            bail!(
                "a script cannot read {} in place; save it as a UTF-8 file first",
                input.display()
            );
        }
        let mut script = Script::default();
        script.line("#!/bin/sh");
        script.comment(&self.pipeline.about);
        script.line("set -eu\nhere=$(mktemp -d)");
        script.line(format!("PATH={}:$PATH", word(&self.options.tools.to_string_lossy())));
        form.begin(&mut script);
        self.refuse_existing_output(&mut script);
        self.inputs.locations = form.import(&mut script, self.inputs.files().collect())?;
        for (name, lines) in self.tables() {
            let lines: Vec<_> = lines.iter().map(|line| String::from_utf8_lossy(line)).collect();
            let path = format!("{}/{name}", variable("here"));
            script.line(format!("{} | LC_ALL=C sort > {}", script::lines(&lines), word(&path)));
            self.scope.set(&name, Value::file(&path, &name));
        }
        let mut latest = None;
        for step in self.steps.clone() {
            script.line("");
            script.comment(&step.name);
            let is_result = latest < Some(step.position);
            latest = latest.max(Some(step.position));
            self.step(&mut script, form, step, is_result)?;
        }
        script.line("");
        self.ending(&mut script, form)?;
        Ok(script.text)
    }

    fn step(
        &mut self,
        script: &mut Script,
        form: &dyn Form,
        step: &'a Step,
        is_result: bool,
    ) -> Result<()> {
        let name = format!("job{}", step.position);
        script.line(format!("{name}=$work/{name}"));
        let when = step.when.as_ref().filter(|_| self.depends_on_jobs(step));
        if let Some(when) = when {
            script.open(format!("if {}; then", self.test(when)?));
        }
        self.begin(step);
        self.round(script, form, step)?;
        if let Some(repeat) = &step.repeat {
            let rounds = self.rounds(step)?;
            script.comment(&format!(
                "The job repeats on its last output, for at most {rounds} rounds."
            ));
            script.line("round=1");
            let done = repeat.until.as_ref().map(|until| self.test(until)).transpose()?;
            script.open(format!("until {}; do", done.unwrap_or(format!("[ $round = {rounds} ]"))));
            script.line(format!(
                "[ $round -lt {rounds} ] || {{ echo 'too many rounds' >&2; exit 1; }}"
            ));
            script.line(format!("round=$((round + 1)) {PREVIOUS}=${name}"));
            script.line(format!("{name}=$work/{name}-$round"));
            self.scope.set(PREVIOUS, Value::file(&variable(PREVIOUS), PREVIOUS));
            self.round(script, form, step)?;
            script.close("done");
        }
        if is_result {
            script.line(format!("{RESULT}=${name}"));
        }
        if when.is_some() {
            script.close("else");
            script.open(format!("  {} \"${name}\"", form.make_folder()));
            (0..self.counters_of(step).count())
                .for_each(|index| script.line(format!("{name}_{index}=0")));
            script.close("fi");
        }
        Ok(())
    }

    fn round(&mut self, script: &mut Script, form: &dyn Form, step: &'a Step) -> Result<()> {
        let (name, counters) =
            (format!("job{}", step.position), self.counters_of(step).collect::<Vec<_>>());
        let job = self.job(step, &variable(&name))?;
        let uncertain = self
            .steps
            .iter()
            .filter(|other| other.name != step.name && self.depends_on_jobs(other));
        if let Some(other) = uncertain
            .map(|other| &other.name)
            .find(|&other| job.shipped().any(|file| file.link == *other))
        {
            bail!(
                "a script cannot leave `$({other})` out of the job `{}` when a counter skips it",
                step.name
            );
        }
        let command =
            form.job(script, job, self.inputs.files().filter(|file| file.uri().is_none()).count())?;
        if counters.is_empty() {
            script.line(command);
        } else {
            script.line(format!(
                "{{ {command} \\\n  || : > \"$here/failed\"; }} 2>&1 | tee \"$here/log\" >&2"
            ));
            script.line("[ ! -e \"$here/failed\" ]");
        }
        for (index, counter) in counters.iter().enumerate() {
            script.line(format!("{name}_{index}=$({})", form.counter(counter, "\"$here/log\"")));
        }
        let index =
            |counter: &str| counters.iter().position(|known| *known == counter).unwrap_or(0);
        self.set_counters(step, |counter| variable(&format!("{name}_{}", index(counter))));
        self.scope.set(&step.name, Value::file(&variable(&name), &step.name));
        for (comparison, message) in &step.fail_if {
            let message = word(&self.scope.text(message)?);
            script.line(format!(
                "if {}; then printf '%s\\n' {message} >&2; exit 1; fi",
                self.test(comparison)?
            ));
        }
        Ok(())
    }

    fn test(&self, Comparison { sides: [left, right], operator }: &Comparison) -> Result<String> {
        Ok(format!(
            "[ {} {} {} ]",
            word(&self.scope.text(left)?),
            operator.in_shell,
            word(&self.scope.text(right)?)
        ))
    }

    fn refuse_existing_output(&self, script: &mut Script) {
        let Some(Destination { folder, .. }) =
            self.destination.as_ref().filter(|_| !self.options.overwrite)
        else {
            return;
        };
        let test = if paths::remote(folder).is_some() { "hadoop fs -test" } else { "test" };
        script.line(format!(
            "! {test} -e {0} || {{ echo {0} exists >&2; exit 1; }}",
            word(&folder.to_string_lossy())
        ));
    }

    fn ending(&self, script: &mut Script, form: &dyn Form) -> Result<()> {
        let output = self.destination.as_ref().map(|destination| &destination.folder);
        let is_remote = output.is_some_and(|folder| paths::remote(folder).is_some());
        if !is_remote {
            form.fetch(script);
        }
        for (name, lines) in self.beside()? {
            let into =
                if is_remote { "| hadoop fs -put - \"$result\"" } else { "> \"$here\"/result" };
            script.line(format!("{} {into}/{}", script::lines(&lines), word(name)));
        }
        let Some(folder) = output else { return self.printing(script, form) };
        let (tool, result) =
            if is_remote { ("hadoop fs -", "$result") } else { ("", "$here/result") };
        let folder = if is_remote { folder.clone() } else { std::path::absolute(folder)? };
        let [parent, folder] =
            [folder.parent().unwrap_or(&folder), &folder].map(|path| word(&path.to_string_lossy()));
        if self.options.overwrite {
            script.line(format!("! {tool}test -e {folder}/_SUCCESS || {tool}rm -r {folder}"));
        }
        script.line(format!("{tool}mkdir -p {parent}"));
        script.line(format!(
            "{tool}{} \"{result}\" {folder}",
            if is_remote { "cp" } else { "mv -T" }
        ));
        Ok(())
    }

    fn printing(&self, script: &mut Script, form: &dyn Form) -> Result<()> {
        const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
        let compresses = |step: &&Step| {
            step.job(&self.scope, "/").is_ok_and(|job| job.properties.flag(COMPRESS) == Some(true))
        };
        let concatenate = form.concatenate(self.steps.iter().any(compresses));
        let Some(printer) = &self.pipeline.print else {
            script.line(concatenate);
            return Ok(());
        };
        let command =
            print::command(&self.scope, &format!("{}/result", variable("here")), printer)?;
        let feed = if printer.names(RESULT) { String::new() } else { format!("{concatenate} | ") };
        let folder = std::path::absolute(Path::new(".").join(&printer.source.folder))?;
        script.line(format!(
            "{feed}(cd {} && {})",
            word(&folder.to_string_lossy()),
            script::command(&command)
        ));
        Ok(())
    }
}
