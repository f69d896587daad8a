//! Prepares the commands that run on this machine and not in a task: `let` and `print`.

use std::path::Path;
use std::process;

use anyhow::{Result, ensure};
use host::programs;
use job::Command;

use crate::language::{LocalCommand, RESULT};
use crate::values::{FileWord, Filler, Scope, Value};

pub fn fill(local: &LocalCommand, scope: &Scope) -> Result<Command> {
    Filler::new(scope, FileWord::Location).command(&local.words)
}

/// Fills in a `print` command for a result that lies in this folder.
pub fn print_command(printer: &LocalCommand, scope: &Scope, result: &str) -> Result<Command> {
    let mut scope = scope.clone();
    scope.set(RESULT, Value::word(result));
    fill(printer, &scope)
}

/// The process for `command`, which is `local` filled in. It finds `tools` before the `PATH`.
pub fn process(local: &LocalCommand, command: &Command, tools: &Path) -> Result<process::Command> {
    let mut process = process::Command::new(command.program());
    process.args(&command.words()[1..]);
    process.current_dir(local.folder());
    process.env("PATH", programs::search_path(Some(tools))?);
    Ok(process)
}

/// Fails if that process would not find its program.
pub fn ensure_found(local: &LocalCommand, command: &Command, tools: &Path) -> Result<()> {
    let program = command.program();
    let is_found = if program.contains('/') {
        local.folder().join(program).is_file()
    } else {
        programs::find_executable(program, &programs::search_path(Some(tools))?).is_some()
    };
    ensure!(is_found, "`{program}` was not found");
    Ok(())
}
