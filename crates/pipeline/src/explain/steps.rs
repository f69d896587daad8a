//! The control flow of a script: the conditions, loops and counters of its jobs.

use anyhow::{Result, bail};
use job::{Job, Shipped};

use super::form::Form;
use super::shell::{self, Script, variable, word};
use crate::language::{Comparison, Operator, PREVIOUS, RESULT, Repeat, Step, own_name, prefix_of};
use crate::plan::{self, Plan, Turn};
use crate::staging::Locations;
use crate::values::{self, Scope};

pub struct StepWriter<'a> {
    pub script: &'a mut Script,
    pub plan: &'a Plan<'a>,
    pub form: &'a dyn Form,
    pub locations: &'a Locations<'a>,
    /// It gains the variables of each job that has been written.
    pub scope: &'a mut Scope,
}

impl StepWriter<'_> {
    /// Writes every job that may run, and then sets `result`.
    pub fn write_all(&mut self) -> Result<()> {
        for turn in self.plan.schedule.turns() {
            self.script.line("");
            self.script.comment(&turn.step.name);
            self.write_name_tables(turn.step);
            self.write_turn(turn)?;
            self.write_finished_results(turn.step);
            self.script.ensure_within_limit()?;
        }
        let schedule = &self.plan.schedule;
        let mut givers = schedule.turns().to_vec();
        givers.retain(|turn| schedule.may_give_result(turn.step));
        givers.sort_by_key(|turn| turn.step.position);
        self.script.line("");
        self.write_choice(RESULT, &givers);
        Ok(())
    }

    fn write_turn(&mut self, &Turn { step, is_conditional }: &Turn) -> Result<()> {
        let output = output_variable(step);
        self.script.line(format!("{output}=$work/{output}"));
        match &step.when {
            Some(when) if is_conditional => {
                self.script.open(format!("if {}; then", self.test(when)?));
                self.write_rounds(step)?;
                self.script.line(format!("{output}_ran=true"));
                self.script.turn("else");
                self.write_skip(step);
                self.script.close("fi");
                Ok(())
            }
            _ => self.write_rounds(step),
        }
    }

    /// A job that is skipped has an empty folder as its output, and its counters are 0.
    fn write_skip(&mut self, step: &Step) {
        let output = output_variable(step);
        self.script.line(format!("{} \"${output}\"", self.form.make_folder()));
        self.script.line(format!("{output}_ran=false"));
        for counter in &step.counters {
            self.script.line(format!("{}=0", counter_variable(step, counter)));
        }
    }

    /// The first round is written apart from the loop, since `$(previous)` may have no value in it.
    fn write_rounds(&mut self, step: &Step) -> Result<()> {
        self.scope.begin_rounds(step);
        self.write_round(step)?;
        match &step.repeat {
            Some(repeat) => self.write_loop(step, repeat),
            None => Ok(()),
        }
    }

    fn write_loop(&mut self, step: &Step, repeat: &Repeat) -> Result<()> {
        let output = output_variable(step);
        let limit = plan::rounds(step, self.scope)?;
        let is_done = match &repeat.until {
            Some(until) => self.test(until)?,
            None => format!("[ $round = {limit} ]"),
        };
        let script = &mut self.script;
        script.comment(&format!("The job repeats on its last output, for at most {limit} rounds."));
        script.line("round=1");
        script.open(format!("until {is_done}; do"));
        script.line(format!("[ $round -lt {limit} ] || {{ echo 'too many rounds' >&2; exit 1; }}"));
        script.line(format!("round=$((round + 1)) {PREVIOUS}=${output}"));
        script.line(format!("{output}=$work/{output}-$round"));
        self.scope.set_file(PREVIOUS, &variable(PREVIOUS));
        self.write_round(step)?;
        self.script.close("done");
        Ok(())
    }

    fn write_round(&mut self, step: &Step) -> Result<()> {
        let output = variable(&output_variable(step));
        let job = self.plan.job(step, self.scope, self.locations, &output)?;
        self.refuse_uncertain_side_files(step, &job)?;
        if step.counters.is_empty() {
            self.script.open("(");
            self.form.job(self.script, job, self.plan.inputs)?;
            self.script.close(") || exit");
        } else {
            self.script.open("{ (");
            self.form.job(self.script, job, self.plan.inputs)?;
            self.script.close(r#") || rm -f "$here/ok"; } 2>&1 | tee "$here/log" >&2"#);
            self.script.line(r#"[ -e "$here/ok" ] || exit"#);
        }
        for counter in &step.counters {
            let total = self.form.counter(counter);
            let name = counter_variable(step, counter);
            self.script.line(format!(r#"{name}=$({total} < "$here/log")"#));
        }
        self.scope.set_counters(step, |counter| variable(&counter_variable(step, counter)));
        self.scope.set_file(&step.name, &output);
        self.write_fail_if(step)
    }

    /// A run leaves out the word that names a skipped job, but the words of a script are fixed.
    fn refuse_uncertain_side_files(&self, step: &Step, job: &Job) -> Result<()> {
        for Turn { step: other, is_conditional } in self.plan.schedule.turns() {
            let is_its_file = |file: &Shipped| file.link == own_name(&other.name);
            let is_shipped =
                prefix_of(&other.name) == prefix_of(&step.name) && job.shipped().any(is_its_file);
            if *is_conditional && is_shipped && other.name != step.name {
                bail!(
                    "a script cannot leave `$({})` out of the job `{}` when a counter skips it",
                    other.name,
                    step.name
                );
            }
        }
        Ok(())
    }

    fn write_fail_if(&mut self, step: &Step) -> Result<()> {
        for fail_if in &step.fail_if {
            let test = self.test(&fail_if.comparison)?;
            let message = word(&values::text(self.scope, &fail_if.message)?);
            self.script.line(format!(r"if {test}; then printf '%s\n' {message} >&2; exit 1; fi"));
            self.script.ensure_within_limit()?;
        }
        Ok(())
    }

    /// The lines are sorted by the script, because their URIs may hold variables.
    fn write_name_tables(&mut self, step: &Step) {
        for table in self.plan.name_tables(step, self.scope, self.locations, self.form.scheme()) {
            let path = format!("{}/{}", variable("here"), table.file.name);
            let lines = shell::print_lines(&table.file.lines);
            self.script.line(format!("{lines} | LC_ALL=C sort > {}", word(&path)));
            self.scope.set_file(&table.name, &path);
        }
    }

    /// Sets the variable of each `run` step that has no job to come after this one.
    fn write_finished_results(&mut self, step: &Step) {
        let Plan { request, schedule, .. } = self.plan;
        for (number, result) in request.program.results.iter().enumerate() {
            let last = schedule.steps().filter(|other| result.jobs.contains(&other.name)).last();
            if result.name != step.name && last.is_some_and(|last| last.name == step.name) {
                let name = format!("step{number}");
                self.write_choice(&name, &schedule.givers_of(result));
                self.scope.set_file(&result.name, &variable(&name));
            }
        }
    }

    /// Sets a variable to the output of the last of these jobs that ran.
    fn write_choice(&mut self, name: &str, turns: &[Turn]) {
        if turns.iter().all(|turn| turn.is_conditional) {
            // With `set -u`, the script then fails if none of them ran.
            self.script.line(format!("unset {name}"));
        }
        for turn in turns {
            let output = output_variable(turn.step);
            if turn.is_conditional {
                self.script.line(format!("if ${output}_ran; then {name}=${output}; fi"));
            } else {
                self.script.line(format!("{name}=${output}"));
            }
        }
    }

    /// A command that succeeds if the comparison holds.
    fn test(&self, comparison: &Comparison) -> Result<String> {
        let operator = match comparison.operator {
            Operator::Equal => "=",
            Operator::NotEqual => "!=",
            Operator::Less => "-lt",
            Operator::AtMost => "-le",
            Operator::Greater => "-gt",
            Operator::AtLeast => "-ge",
        };
        let left = word(&values::text(self.scope, &comparison.left)?);
        let right = word(&values::text(self.scope, &comparison.right)?);
        Ok(format!("holds {left} {operator} {right}"))
    }
}

/// Variables go by position, because the names of jobs and counters need not suit a shell.
fn output_variable(step: &Step) -> String {
    format!("job{}", step.position)
}

fn counter_variable(step: &Step, counter: &str) -> String {
    let index = step.counters.iter().position(|known| known == counter).unwrap_or_default();
    format!("{}_{index}", output_variable(step))
}
