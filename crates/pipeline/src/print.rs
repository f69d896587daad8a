//! Turns the result's parts into stdout.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{self, Stdio};

use anyhow::{Context, Result, ensure};
use host::codec;
use host::programs;
use host::{ProcessGroup, list_files};
use job::{Command, InputFile, paths};
use protocol::compression::Compression;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::definition::{LocalCommand, RESULT};
use crate::scope::{Scope, Value};

/// Concatenates the parts: to stdout, or to a `print` command that does not name them.
pub fn print(
    scope: &Scope,
    result: &Path,
    printer: Option<&LocalCommand>,
    tools: &Path,
) -> Result<()> {
    let mut parts = list_files(result, &|_| Ok(()))?;
    // Numbers beyond 99999 are not padded.
    parts.sort_by_key(|part| part.path.as_os_str().len());
    let Some(printer) = printer else {
        // Past Rust's stdout, which would look for a line break in every block.
        let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        return concatenate(&parts, &mut stdout).context("cannot write to stdout");
    };
    let command = command(scope, paths::text(result)?, printer)?;
    run(
        &command,
        printer.process(&command, tools)?,
        if printer.names(RESULT) { &[] } else { &parts },
    )
}

pub fn command(scope: &Scope, result: &str, printer: &LocalCommand) -> Result<Command> {
    let mut scope = scope.clone();
    scope.set(RESULT, Value::word(result));
    scope.command(&printer.words, &mut |file| Ok(file.source))
}

/// A `print` command that cannot start would otherwise be found out after all the work.
pub fn check(scope: &Scope, printer: &LocalCommand, tools: &Path) -> Result<()> {
    let command = command(scope, RESULT, printer)?;
    let program = command.program();
    let is_found = match program.contains('/') {
        true => printer.source.folder.join(program).is_file(),
        false => programs::find_executable(program, &programs::search_path(Some(tools))?).is_some(),
    };
    ensure!(is_found, "`{program}` was not found");
    Ok(())
}

fn run(command: &Command, mut process: process::Command, parts: &[InputFile]) -> Result<()> {
    process.stdin(Stdio::piped());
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
        match Compression::in_hadoop(path) {
            None => io::copy(&mut File::open(path)?, into).map(drop),
            Some(_) => io::copy(&mut codec::open(path)?, into).map(drop),
        }
    });
    copied.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}
