//! A task's command as a user can run it again from a shell.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use bstr::ByteSlice;
use host::tools;
use job::{Command, Shipped, paths, shell_word};

use crate::environment;
use crate::task::Task;

/// More than this is not worth pasting into a terminal.
pub const MAX_INPUT_BYTES: usize = 4 << 10;

/// `None` unless the input is short, and the shipped files can be used where they lie.
pub fn one_line(task: &Task, command: &Command, input: &[u8]) -> Option<String> {
    let folder = folder_of_files(task, command).filter(|_| input.len() <= MAX_INPUT_BYTES)?;
    let scripts = tools::scripts(task.shared.plan.job).map(|(_, text)| text);
    let texts: Vec<_> = scripts.chain([command.to_string().into()]).collect();
    let mut variables = environment::of(task);
    variables.retain(|(name, _)| texts.iter().any(|text| text.contains_str(name)));
    let (input, line) = (printf_format(input), with_variables(task, command, variables));
    Some(match std::env::current_dir().is_ok_and(|current| current == folder) {
        true => format!("printf -- {input} | {line}"),
        false => format!("printf -- {input} | (cd {} && {line})", quoted(&folder)),
    })
}

/// Leaves a folder with the input, the shipped files and a script. The job can run no more tasks.
pub fn saved(
    task: &Task,
    command: &Command,
    write_input: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
) -> Result<String> {
    let folder = task.shared.workspace.leave_shipped_files("work")?;
    write_input(&mut BufWriter::new(File::create(folder.join("input"))?))?;
    let (gone, output) = (task.folders.output().to_string_lossy(), folder.to_string_lossy());
    let mut variables = environment::of(task);
    variables.iter_mut().for_each(|(_, value)| *value = value.replace(&*gone, &output));
    let (script, line) = (folder.join("replay.sh"), with_variables(task, command, variables));
    fs::write(&script, format!("cd {} &&\n{line} < ../input\n", quoted(&folder.join("work"))))?;
    Ok(format!("sh {}", quoted(&script)))
}

fn with_variables(task: &Task, command: &Command, variables: Vec<(String, String)>) -> String {
    let job = task.shared.plan.job;
    let assign = |(name, value): &(String, String)| shell_word(&format!("{name}={value}")) + " ";
    let variables: String = variables.iter().chain(&job.env).map(assign).collect();
    let env = if variables.is_empty() { "" } else { "env " };
    let is_shipped = job.files.iter().any(|file| file.link == command.program());
    format!("{env}{variables}{}{command}", if is_shipped { "./" } else { "" })
}

/// A folder of the user's that holds all that is shipped, as a task would find it.
fn folder_of_files(task: &Task, command: &Command) -> Option<PathBuf> {
    let job = task.shared.plan.job;
    let source = |file: &Shipped| absolute(paths::local(&file.source).ok()?).ok();
    let folder = match job.files.first() {
        Some(first) => source(first)?.parent()?.to_owned(),
        None => std::env::current_dir().ok()?,
    };
    let can_run = |path: &Path| rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    let is_in_place = |file: &Shipped| {
        source(file).is_some_and(|path| {
            path == folder.join(&file.link)
                && path.is_file()
                && (file.link != command.program() || can_run(&path))
        })
    };
    let is_lasting = !folder.starts_with(&task.shared.workspace.scratch);
    (is_lasting && job.archives.is_empty() && job.files.iter().all(is_in_place)).then_some(folder)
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
