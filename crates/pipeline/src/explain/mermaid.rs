//! A call's jobs as a Mermaid flowchart.

use anyhow::{Context, Result};
use job::{Command, Events, Properties};

use crate::call::{Call, WrongCall};
use crate::definition::Step;
use crate::lower::Item;

impl Call<'_> {
    /// A solid arrow is an input, and a dotted one a shipped output or a counter.
    pub fn as_mermaid(mut self, events: &dyn Events) -> Result<String> {
        self.settle(|_| Properties::default(), events)?;
        let (mut lines, mut inputs) = (vec!["flowchart LR".to_owned()], Vec::new());
        for step in &self.steps {
            lines.push(format!(
                "job{}[\"{}\"]",
                step.position,
                self.label(step).context(WrongCall)?
            ));
            for item in step.items(&step.input, &self.scope)? {
                let Item::Paths(paths) = item else { continue };
                let name = match &paths[..] {
                    [] => continue,
                    [only] => only.display().to_string(),
                    [first, rest @ ..] => format!("{} and {} more", first.display(), rest.len()),
                };
                let number = inputs.iter().position(|known| *known == name).unwrap_or(inputs.len());
                lines.push(format!(
                    "input{number}[(\"{}\")] --> job{}",
                    text(&name),
                    step.position
                ));
                inputs.extend((number == inputs.len()).then_some(name));
            }
            for earlier in &self.steps {
                let mut keys = step
                    .after
                    .iter()
                    .filter(|(job, _)| *job == earlier.name)
                    .map(|(_, key)| key)
                    .peekable();
                if keys.peek().is_some() {
                    let arrow = if keys.any(|key| key == "input") { "-->" } else { "-.->" };
                    lines.push(format!("job{} {arrow} job{}", earlier.position, step.position));
                }
            }
            lines.extend(
                step.repeat
                    .as_ref()
                    .map(|_| format!("job{0} -. repeats .-> job{0}", step.position)),
            );
        }
        Ok(lines.join("\n  ") + "\n")
    }

    fn label(&self, step: &Step) -> Result<String> {
        let job = step.job(&self.scope, "/")?;
        let start = |command: &Command| {
            text(
                &command
                    .words()
                    .iter()
                    .filter(|word| !word.starts_with('-'))
                    .take(2)
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        let condition = if self.depends_on_jobs(step) { " (if needed)" } else { "" };
        let commands: String =
            job.commands().map(|command| format!("<br>{}", start(command))).collect();
        Ok(format!("<b>{}</b>{condition}{commands}", text(&step.name)))
    }
}

/// With an entity for each character that Mermaid or HTML might act on.
fn text(text: &str) -> String {
    let escape = |c: char| {
        if c.is_alphanumeric() || " -./".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    text.chars().map(escape).collect()
}
