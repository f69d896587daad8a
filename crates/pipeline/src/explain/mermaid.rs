//! The jobs of a plan as a Mermaid flowchart.
//!
//! A solid arrow is an input. A dotted one is a shipped output or a counter.

use std::path::PathBuf;

use anyhow::Result;
use indexmap::IndexSet;
use job::Command;

use crate::language::Step;
use crate::plan::{self, Plan, Turn};
use crate::staging::Item;

/// How many words of a command a node shows, which is enough for a program and its role.
const SHOWN_WORDS: usize = 2;

pub fn flowchart(plan: &Plan) -> Result<String> {
    let mut chart = Chart { plan, lines: vec!["flowchart LR".to_owned()], inputs: IndexSet::new() };
    for turn in plan.schedule.turns() {
        chart.add_job(turn)?;
        chart.add_inputs(turn.step)?;
        chart.add_needs(turn.step);
    }
    for block in plan.schedule.blocks().filter(|block| block[0].step.repeat.is_some()) {
        let last = block[block.len() - 1].step;
        chart.lines.push(format!("{} -. repeats .-> {}", node(last), node(block[0].step)));
    }
    Ok(chart.lines.join("\n  ") + "\n")
}

struct Chart<'a> {
    plan: &'a Plan<'a>,
    lines: Vec<String>,
    /// The label of each input's node. Its position here is the node's number.
    inputs: IndexSet<String>,
}

impl Chart<'_> {
    fn add_job(&mut self, &Turn { step, is_conditional }: &Turn) -> Result<()> {
        let mut label = format!("<b>{}</b>", escaped(&step.name));
        if is_conditional {
            label += " (if needed)";
        }
        for command in self.plan.outline(step, &self.plan.scope)?.commands() {
            label += &format!("<br>{}", escaped(&start_of(command)));
        }
        self.lines.push(format!("{}[\"{label}\"]", node(step)));
        Ok(())
    }

    fn add_inputs(&mut self, step: &Step) -> Result<()> {
        for item in plan::input_items(step, &self.plan.scope.for_first_input_of(step))? {
            if let Item::Paths(paths) = item
                && let Some(name) = summary_of(&paths)
            {
                let label = escaped(&name);
                let (number, _) = self.inputs.insert_full(name);
                self.lines.push(format!("input{number}[(\"{label}\")] --> {}", node(step)));
            }
        }
        Ok(())
    }

    fn add_needs(&mut self, step: &Step) {
        for earlier in self.plan.schedule.steps() {
            let names = self.plan.schedule.names_of_output(earlier);
            let needs: Vec<_> =
                step.needs.iter().filter(|need| names.contains(&need.job.as_str())).collect();
            if !needs.is_empty() {
                let is_input = needs.iter().any(|need| need.key == "input");
                let arrow = if is_input { "-->" } else { "-.->" };
                self.lines.push(format!("{} {arrow} {}", node(earlier), node(step)));
            }
        }
    }
}

fn node(step: &Step) -> String {
    format!("job{}", step.position)
}

/// The first words of a command that are not flags.
fn start_of(command: &Command) -> String {
    let words = command.words().iter().filter(|word| !word.starts_with('-'));
    words.take(SHOWN_WORDS).map(String::as_str).collect::<Vec<_>>().join(" ")
}

fn summary_of(paths: &[PathBuf]) -> Option<String> {
    match paths {
        [] => None,
        [only] => Some(only.display().to_string()),
        [first, rest @ ..] => Some(format!("{} and {} more", first.display(), rest.len())),
    }
}

/// The text with an entity for each character that Mermaid or HTML might act on.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_alphanumeric() || " -./".contains(character) {
            escaped.push(character);
        } else {
            escaped += &format!("#{};", u32::from(character));
        }
    }
    escaped
}
