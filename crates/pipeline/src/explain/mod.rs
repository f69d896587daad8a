//! A call as a shell script that needs no `tabmill`.
//!
//! The script's own variables are `here`, a temporary folder, `work`, the folder of the jobs'
//! outputs, and `result`. What only a run can know, such as a counter, is a variable too.

mod hadoop;
mod script;

use std::path::Path;

use anyhow::{Context, Result, bail};
use job::{Events, InputFile, Job, Properties};

use crate::call::{Call, WrongCall};
use crate::comparison::Comparison;
use crate::definition::{PREVIOUS, RESULT, Step};
use crate::print;
use crate::scope::Value;
use script::{Script, variable, word};

/// What differs between the kinds of script.
trait Form {
    /// Sets `work`, and has it and `here` removed at the end.
    fn begin(&self, script: &mut Script);

    /// Returns the URI of each file.
    fn import(&self, script: &mut Script, files: Vec<&InputFile>) -> Result<Vec<String>>;

    /// A command that runs the job.
    fn job(&self, job: Job) -> Result<String>;

    /// A command that adds up a counter from what that one wrote to stderr.
    fn counter(&self, name: &str, log: &str) -> String;

    /// A command that makes the empty output of a job that is skipped.
    fn make_folder(&self) -> &'static str;

    /// Moves `result` to a URI, or else to `$here/result`.
    fn collect(&self, script: &mut Script, remote: Option<&str>, beside: &[&str]);
}

impl<'a> Call<'a> {
    /// The jobs as plain `hadoop jar` commands.
    pub fn as_hadoop_script(
        mut self,
        defaults: fn(u64) -> Properties,
        events: &dyn Events,
    ) -> Result<String> {
        self.settle(defaults, events)?;
        let form = hadoop::Hadoop { tools: self.options.tools.clone() };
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
        let command = form.job(self.job(step, &variable(&name))?)?;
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

    fn ending(&self, script: &mut Script, form: &dyn Form) -> Result<()> {
        let beside = self.beside()?;
        for (name, lines) in &beside {
            script.line(format!("{} > \"$here\"/{}", script::lines(lines), word(name)));
        }
        let names: Vec<_> = beside.iter().map(|&(name, _)| name).collect();
        let output = self.options.output.as_deref();
        let remote = output.and_then(job::paths::remote);
        form.collect(script, remote, &names);
        if remote.is_some() {
            return Ok(());
        }
        names
            .iter()
            .for_each(|name| script.line(format!("mv \"$here\"/{} \"$here/result\"", word(name))));
        let concatenate = "cat \"$here\"/result/part-*";
        script.line(match (output, &self.pipeline.print) {
            (Some(folder), _) => {
                format!("mv -T -- \"$here/result\" {}", word(&folder.to_string_lossy()))
            }
            (None, None) => concatenate.to_owned(),
            (None, Some(printer)) => {
                let command =
                    print::command(&self.scope, &format!("{}/result", variable("here")), printer)?;
                let feed =
                    if printer.names(RESULT) { String::new() } else { format!("{concatenate} | ") };
                let folder = std::path::absolute(Path::new(".").join(&printer.source.folder))?;
                format!(
                    "{feed}(cd {} && {})",
                    word(&folder.to_string_lossy()),
                    script::command(&command)
                )
            }
        });
        Ok(())
    }
}
