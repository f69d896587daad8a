//! Turns the result's parts into stdout.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{self, Stdio};

use anyhow::{Context, Result, ensure};
use job::{Codec, Command, InputFile, ProcessGroup, list_files, paths};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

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

/// A `print` command that cannot start would otherwise be found out after all the work.
pub fn check(scope: &Scope, words: &[Word], tools: Option<&Path>) -> Result<()> {
    let command = scope.command(words, &mut |file| Ok(file.source))?;
    let program = command.program();
    let is_found = match program.contains('/') {
        true => scope.source.folder.join(program).is_file(),
        false => paths::find_executable(program, &paths::search_path(tools)?).is_some(),
    };
    ensure!(is_found, "`{program}` was not found");
    Ok(())
}

fn run(command: &Command, parts: &[InputFile], folder: &Path, tools: Option<&Path>) -> Result<()> {
    let mut process = process::Command::new(command.program());
    process.args(&command.words()[1..]).current_dir(Path::new(".").join(folder));
    process.env("PATH", paths::search_path(tools)?).stdin(Stdio::piped());
    let mut child = ProcessGroup::spawn(process)
        .with_context(|| format!("cannot run the print command `{command}`"))?;
    child.take_stdin().map(|mut stdin| concatenate(parts, &mut stdin)).transpose()?;
    let status = child.finish()?;
    ensure!(
        status.success() || reader_has_left(),
        "the print command `{command}` failed with {status}"
    );
    Ok(())
}

/// Programs end in all sorts of ways when that happens, so we ask stdout itself.
fn reader_has_left() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
    poll(&mut watched, Some(&Timespec::default())) == Ok(1)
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
