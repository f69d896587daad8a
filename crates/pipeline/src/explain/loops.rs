//! The rounds of a loop in a script.

use anyhow::Result;

use super::conditions;
use super::shell::{variable, word};
use super::steps::{StepWriter, counter_variable, output_variable, total_variable};
use crate::language::{AtLimit, PREVIOUS, Repeat, Template};
use crate::plan::{self, Turn};
use crate::values::{self, Value};

const ROUND: &str = "round";

impl StepWriter<'_> {
    /// The first round is written apart from the others, since `$(previous)` may have no value in
    /// it.
    pub(super) fn write_loop(&mut self, repeat: &Repeat, turns: &[Turn]) -> Result<()> {
        let limit = plan::rounds(repeat, self.scope)?;
        self.scope.begin_loop(repeat);
        self.scope.set_round(repeat, Value::word(variable(ROUND)));
        self.script.line(format!("{ROUND}=1"));
        self.write_previous_counters(repeat)?;
        self.write_round(repeat, turns)?;

        let is_done = match &repeat.until {
            Some(until) => conditions::test(until, self.scope)?,
            None => format!("[ $round = {limit} ]"),
        };
        let at_limit = match repeat.at_limit {
            AtLimit::Fail => "{ echo 'too many rounds' >&2; exit 1; }",
            AtLimit::Keep => "break",
        };
        self.script
            .comment(&format!("The loop repeats on its last output, for at most {limit} rounds."));
        self.script.open(format!("until {is_done}; do"));
        self.script.line(format!("[ $round -lt {limit} ] || {at_limit}"));
        self.script.line("round=$((round + 1))");
        self.write_carry_over(repeat, turns)?;
        self.write_round(repeat, turns)?;
        let spent = turns.iter().map(|turn| output_variable(turn.step));
        let spent: String = spent.map(|job| format!(r#" "$work/{job}-$((round - 1))""#)).collect();
        self.script.line(format!("{}{spent}", self.form.remove_folders()));
        self.script.close("done");
        self.write_warnings(repeat);
        Ok(())
    }

    /// As a run does, the script warns if `until` has read a counter that was never reported.
    fn write_warnings(&mut self, repeat: &Repeat) {
        for counter in self.plan.schedule.counters_of_until(repeat) {
            let variables = counter.jobs.iter().map(|job| counter_variable(job, counter.name));
            let seen: String = variables.map(|name| format!("${{{name}_seen-}}")).collect();
            let warning = word(&format!("warning: {}", counter.warning(repeat)));
            self.script.line(format!(r#"[ -n "{seen}" ] || printf '%s\n' {warning} >&2"#));
        }
    }

    fn write_carry_over(&mut self, repeat: &Repeat, turns: &[Turn]) -> Result<()> {
        let mut givers = turns.to_vec();
        givers.sort_by_key(|turn| turn.step.position);
        for giver in &mut givers {
            // The loop's own `when` has held by now.
            giver.is_conditional = giver.step.when_in_round.is_some();
        }
        self.write_choice(PREVIOUS, &givers);
        self.scope.carry_over(repeat, &variable(PREVIOUS));
        self.write_previous_counters(repeat)
    }

    /// Copies each `$(previous.counter)` to a variable of its own, which the round leaves alone.
    fn write_previous_counters(&mut self, repeat: &Repeat) -> Result<()> {
        for (index, counter) in repeat.previous_counters.iter().enumerate() {
            let name = format!("{PREVIOUS}.{counter}");
            let value = values::text(self.scope, &Template::of_name(&name))?;
            self.script.line(format!("{PREVIOUS}_{index}={}", word(&value)));
            self.scope.set(&name, Value::word(variable(&format!("{PREVIOUS}_{index}"))));
        }
        Ok(())
    }

    fn write_round(&mut self, repeat: &Repeat, turns: &[Turn]) -> Result<()> {
        for turn in turns {
            let output = output_variable(turn.step);
            self.script.line(format!("{output}=$work/{output}-$round"));
            match &turn.step.when_in_round {
                Some(when) => {
                    self.script.open(format!("if {}; then", conditions::test(when, self.scope)?));
                    self.write_job(turn)?;
                    self.script.turn("else");
                    self.write_skip(turn.step);
                    self.script.close("fi");
                }
                None => self.write_job(turn)?,
            }
        }
        if turns.iter().all(|turn| turn.step.when_in_round.is_some()) {
            let ran: Vec<_> =
                turns.iter().map(|turn| format!("${}_ran", output_variable(turn.step))).collect();
            let failure = r#"{ echo "each job of round $round is skipped" >&2; exit 1; }"#;
            self.script.line(format!("{} || {failure}", ran.join(" || ")));
        }
        for counter in &repeat.counters {
            let terms: Vec<_> =
                turns.iter().map(|turn| counter_variable(turn.step, counter)).collect();
            self.script.line(format!(
                "{}=$(({}))",
                total_variable(turns, counter),
                terms.join(" + ")
            ));
        }
        let total_of = |counter: &str| variable(&total_variable(turns, counter));
        self.scope.set_counters(&repeat.name, &repeat.counters, total_of);
        Ok(())
    }
}
