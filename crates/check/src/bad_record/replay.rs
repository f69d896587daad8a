//! A failed task's command, as a user can run it again from a shell.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use host::mentions::{self, Certainty};
use job::{Job, Shipped, paths, shell_word};
use local::{FailedTask, shown};

use super::units::Units;

/// More input than this is not worth pasting into a terminal.
const MAX_PASTED_BYTES: usize = 4 << 10;

/// A shell command that runs the task's command on these units of its input. It may have to move
/// the shipped files, so the task cannot be run again afterwards.
pub fn command_line(task: &dyn FailedTask, input: &[Range<u64>]) -> Result<String> {
    if let Some(text) = Units::of(task).short_text(input, MAX_PASTED_BYTES)?
        && let Some(line) = one_line(task, &text)
        && is_safe_to_print(&line)
    {
        return Ok(line);
    }
    let script = save_script(task, input)?;
    Ok(format!("sh {}", shown(quoted(&script))))
}

/// A file's name in a variable may hold control bytes, and escapes would change what is run.
fn is_safe_to_print(line: &str) -> bool {
    line.chars().all(|character| !character.is_control() || matches!(character, '\t' | '\n'))
}

/// A pipe from `printf` to the command. `None` unless the shipped files can be used where they lie.
fn one_line(task: &dyn FailedTask, input: &[u8]) -> Option<String> {
    let folder = folder_of_files(task)?;
    let input = printf_format(input);
    let command = with_variables(task, &mentioned_variables(task));
    if std::env::current_dir().is_ok_and(|current| current == folder) {
        Some(format!("printf -- {input} | {command}"))
    } else {
        Some(format!("printf -- {input} | (cd {} && {command})", quoted(&folder)))
    }
}

/// The task's variables whose names occur in the command or in a shipped script. All of them would
/// make the line too long to read.
fn mentioned_variables(task: &dyn FailedTask) -> Vec<(String, String)> {
    let mut words = mentions::in_scripts(task.job(), Certainty::Possible);
    words.extend_from_slice(task.command().words());
    let mut variables = task.environment(task.temporary_folder());
    variables.retain(|(name, _)| words.iter().any(|word| word.contains(name)));
    variables
}

/// Leaves a folder with the input, the shipped files and a script, and returns the script's path.
fn save_script(task: &dyn FailedTask, input: &[Range<u64>]) -> Result<PathBuf> {
    // The folder must outlive the run, so it goes beside the run's own.
    let temporary = task.temporary_folder();
    let parent = temporary.parent().unwrap_or(temporary);
    let folder = host::create_private(parent, "tabmill-replay-", "")?;
    let working = folder.join("work");
    task.move_shipped_files(&working)?;

    let mut file = BufWriter::new(File::create(folder.join("input"))?);
    Units::of(task).write(input, &mut file)?;
    file.flush()?;

    let command = with_variables(task, &task.environment(&folder));
    let script = folder.join("replay.sh");
    fs::write(&script, format!("cd {} &&\n{command} < ../input\n", quoted(&working)))?;
    Ok(script)
}

/// The task's command for a shell, with these variables and the job's own.
fn with_variables(task: &dyn FailedTask, variables: &[(String, String)]) -> String {
    let job = task.job();
    let mut line = String::new();
    for (name, value) in variables.iter().chain(&job.env) {
        line += &shell_word(&format!("{name}={value}"));
        line += " ";
    }
    if !line.is_empty() {
        line.insert_str(0, "env ");
    }
    // Unlike Hadoop, a shell does not look for a program in the current folder.
    if job.files.iter().any(|file| file.link == task.command().program()) {
        line += "./";
    }
    line + &task.command().to_string()
}

/// A folder of the user's that holds all that is shipped, as a task would find it.
fn folder_of_files(task: &dyn FailedTask) -> Option<PathBuf> {
    let Job { files, archives, .. } = task.job();
    let folder = match files.first() {
        Some(first) => source_of(first)?.parent()?.to_owned(),
        None => std::env::current_dir().ok()?,
    };
    if !archives.is_empty() || folder.starts_with(task.temporary_folder()) {
        return None;
    }
    for file in files {
        let path = source_of(file)?;
        // A shipped copy is made executable, but the user's own file may not be.
        let is_usable = file.link != task.command().program() || can_run(&path);
        if path != folder.join(&file.link) || !path.is_file() || !is_usable {
            return None;
        }
    }
    Some(folder)
}

fn source_of(file: &Shipped) -> Option<PathBuf> {
    absolute(paths::local(&file.source).ok()?).ok()
}

fn can_run(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

fn quoted(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}

/// A word that `printf` turns into these very bytes.
fn printf_format(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\t' | b'\n' | b'\\' => byte.escape_ascii().to_string(),
        b'%' => "%%".to_owned(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    shell_word(&bytes.iter().map(escape).collect::<String>())
}
