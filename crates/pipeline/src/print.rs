//! Turns the result's parts into stdout.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{self, Stdio};

use anyhow::{Context, Result, ensure};
use job::{Codec, Command, InputFile, cleanup, list_files, paths};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use crate::definition::RESULT;
use crate::lower::Scope;
use crate::template::Word;

/// Concatenates the parts: to stdout, or to a `print` command that does not name them.
pub fn print(scope: &Scope, words: Option<&[Word]>, tools: Option<&Path>) -> Result<()> {
    let mut parts = list_files(Path::new(&scope.outputs[RESULT]), &|_| Ok(()))?;
    // Numbers beyond 99999 are not padded.
    parts.sort_by_key(|part| part.path.as_os_str().len());
    let Some(words) = words else {
        // Past Rust's stdout, which would look for a line break in every block.
        let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        return concatenate(&parts, &mut stdout).context("cannot write to stdout");
    };
    let mut names_result = false;
    let command = scope.command(words, &mut |file| {
        names_result |= file.source == scope.outputs[RESULT];
        Ok(file.source)
    })?;
    run(&command, if names_result { &[] } else { &parts }, &scope.source.folder, tools)
}

fn run(command: &Command, parts: &[InputFile], folder: &Path, tools: Option<&Path>) -> Result<()> {
    let mut process = process::Command::new(command.program());
    process.args(&command.words()[1..]).current_dir(Path::new(".").join(folder));
    process.env("PATH", paths::search_path(tools)?).stdin(Stdio::piped());
    // It stays in our process group, since it writes to the terminal.
    let (mut child, killer) = cleanup::guarded(|| {
        let child = process.spawn()?;
        let id = Pid::from_child(&child);
        Ok((child, move || _ = kill_process(id, Signal::KILL)))
    })
    .with_context(|| format!("cannot run the print command `{command}`"))?;
    child.stdin.take().map(|mut stdin| concatenate(parts, &mut stdin)).transpose()?;
    // Reaped only after the guard has gone, so that the guard cannot hit a stranger.
    let ended = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    rustix::io::retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(&child)), ended))?;
    drop(killer);
    let status = child.wait()?;
    let reader_left = status.signal() == Some(Signal::PIPE.as_raw());
    ensure!(status.success() || reader_left, "the print command `{command}` failed with {status}");
    Ok(())
}

/// A reader that leaves early, as `head` does, is no error.
fn concatenate(parts: &[InputFile], into: &mut impl Write) -> io::Result<()> {
    let copied = parts.iter().try_for_each(|InputFile { path, .. }| {
        // Between two plain files, `copy` leaves the work to the kernel.
        match Codec::of(path) {
            None => io::copy(&mut File::open(path)?, into).map(drop),
            Some(_) => io::copy(&mut Codec::open(path)?, into).map(drop),
        }
    });
    copied.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}
