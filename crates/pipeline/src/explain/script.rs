//! The outline of a script: its start, its inputs, its jobs, and what becomes of its result.

use anyhow::Result;
use job::{Event, Events};

use super::commit::Commit;
use super::form::Form;
use super::shell::{self, Script, variable, word};
use super::steps::StepWriter;
use crate::delivery::Destination;
use crate::language::RESULT;
use crate::plan::{self, Plan};
use crate::staging::Locations;
use crate::values::Scope;
use crate::wrong_call::reworded;

/// `holds` is `test`, except that it ends the script if a side is not a number where it must be.
const START: &str = r#"set -eu
here=$(mktemp -d)
case $here in /*) ;; *) here=$PWD/$here ;; esac
: > "$here/ok"
holds() { test "$@" && return; [ $? = 1 ] || exit 1; return 1; }"#;

pub fn script(
    plan: &Plan,
    destination: Option<&Destination>,
    form: &dyn Form,
    events: &dyn Events,
) -> Result<String> {
    plan.ensure_has_jobs()?;
    let options = &plan.request.options;
    let commit = destination.map(|to| Commit::new(to, options.overwrite)).transpose()?;
    let mut script = Script::default();
    script.line("#!/bin/sh");
    script.comment(&plan.request.program.about);
    script.line(START);
    script.line(format!("PATH={}:$PATH", shell::path(&options.tools)?));
    form.begin(&mut script)?;
    script.line("trap 'exit 1' HUP INT TERM");
    if let Some(commit) = &commit {
        commit.refuse_existing(&mut script);
    }

    let locations = Locations::new(plan.inputs, form.import(&mut script, plan.inputs)?);
    let mut scope = plan.scope.clone();
    let mut writer =
        StepWriter { script: &mut script, plan, form, locations: &locations, scope: &mut scope };
    writer.write_all().map_err(|error| reworded(error, shell::without_variables))?;

    script.line("");
    if destination.is_some_and(Destination::is_remote) {
        write_beside(&mut script, plan, &scope, r#"| hadoop fs -put - "$result"/"#)?;
    } else {
        script.line(form.fetch());
        write_beside(&mut script, plan, &scope, r#"> "$here"/result/"#)?;
    }
    match commit {
        Some(commit) => {
            warn_of_plain_result(plan, &scope, events)?;
            commit.write(&mut script);
        }
        None => write_printing(&mut script, plan, &scope)?,
    }
    script.finish()
}

/// `redirection` sends stdout to a file in the result's folder, once the file's name is added.
fn write_beside(script: &mut Script, plan: &Plan, scope: &Scope, redirection: &str) -> Result<()> {
    for file in plan.beside(scope)? {
        let lines = shell::print_lines(&file.lines);
        script.line(format!("{lines} {redirection}{}", word(&file.name)));
    }
    Ok(())
}

/// A run would compress such a result after its job, but a script has no codecs to do so.
fn warn_of_plain_result(plan: &Plan, scope: &Scope, events: &dyn Events) -> Result<()> {
    for step in plan.schedule.steps().filter(|step| plan.schedule.may_give_result(step)) {
        if let Some(owed) = plan.owed_compression(step, scope)? {
            events.send(Event::Warning(&owed.warning(step)));
        }
    }
    Ok(())
}

fn write_printing(script: &mut Script, plan: &Plan, scope: &Scope) -> Result<()> {
    const PARTS: &str = r#"cat "$here"/result/part-*"#;
    let Some(printer) = plan.print_command() else {
        script.line(PARTS);
        return Ok(());
    };
    let mut stdin = "/dev/null";
    if !printer.mentions(RESULT) {
        // In a pipe, `cat` could fail unnoticed.
        stdin = r#""$here/rows""#;
        script.line(format!("{PARTS} > {stdin}"));
    }
    let command = plan::print_command(printer, scope, &format!("{}/result", variable("here")))?;
    // Through `env`, the program is never taken for a keyword, a built-in or one of our functions.
    let command = shell::words(&plan::words_after_env(&command, false));
    let folder = shell::path(printer.folder())?;
    script.line(format!("(cd {folder} && exec env -- {command}) < {stdin}"));
    Ok(())
}
