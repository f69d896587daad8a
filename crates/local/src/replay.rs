//! A task's command as a user can run it again from a shell.

use std::path::{Path, absolute};

use bstr::ByteSlice;
use job::{Command, Job, Shipped, paths, shell_word, tools};

use crate::task::Task;
use crate::{archive, environment};

/// With the variables that it may read, and among its shipped files.
pub fn command(task: &Task, command: &Command) -> String {
    let job = task.shared.plan.job;
    // A script from an archive is known only by the word that names it.
    let named_scripts =
        command.words().iter().filter_map(|word| tools::script(&task.folders.working.join(word)));
    let scripts = tools::scripts(job).map(|(_, text)| text).chain(named_scripts);
    let texts: Vec<_> = scripts.chain([command.to_string().into()]).collect();
    let named = environment::of(task)
        .into_iter()
        .filter(|(name, _)| texts.iter().any(|text| text.contains_str(name)));
    let variables: String = named
        .chain(job.env.iter().cloned())
        .map(|(name, value)| shell_word(&format!("{name}={value}")) + " ")
        .collect();
    let env = if variables.is_empty() { "" } else { "env " };
    let program = job.files.iter().find(|file| file.link == command.program());
    let line = format!("{env}{variables}{}{command}", if program.is_some() { "./" } else { "" });
    match steps_to_files(job, program) {
        steps if steps.is_empty() => line,
        steps => format!("({steps}{line})"),
    }
}

/// Goes to where the shipped files lie or, if that would not do, gathers copies as a task gets them.
fn steps_to_files(job: &Job, program: Option<&Shipped>) -> String {
    let source = |file: &Shipped| {
        absolute(paths::local(&file.source).unwrap_or(&file.source)).unwrap_or_default()
    };
    let quoted = |path: &Path| shell_word(&path.to_string_lossy());
    let Some(first) = job.shipped().next().map(source) else { return String::new() };
    let folder = first.parent().unwrap_or(&first);
    let can_run = |file| rustix::fs::access(source(file), rustix::fs::Access::EXEC_OK).is_ok();
    if job.archives.is_empty()
        && job.files.iter().all(|file| source(file) == folder.join(&file.link))
        && program.is_none_or(can_run)
    {
        let is_here = std::env::current_dir().is_ok_and(|current| current == folder);
        return if is_here { String::new() } else { format!("cd {} && ", quoted(folder)) };
    }
    let copy = |file| format!("cp -RL {} ./{} && ", quoted(&source(file)), shell_word(&file.link));
    let unpack = |file: &Shipped| {
        let (link, archive) = (shell_word(&file.link), source(file));
        let [command, into] =
            if archive::is_zip(&archive) { ["unzip -q", "-d"] } else { ["tar -xf", "-C"] };
        format!("mkdir ./{link} && {command} {} {into} ./{link} && ", quoted(&archive))
    };
    let steps: String = job.files.iter().map(copy).chain(job.archives.iter().map(unpack)).collect();
    format!("cd \"$(mktemp -d)\" && {steps}chmod -R +x . && ")
}

/// A word that `printf` turns into these very bytes.
pub fn printf_format(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\t' | b'\n' | b'\\' => byte.escape_ascii().to_string(),
        b'%' => "%%".to_owned(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    shell_word(&bytes.iter().map(escape).collect::<String>())
}
