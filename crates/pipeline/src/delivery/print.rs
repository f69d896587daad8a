//! Turns the parts of a result into stdout.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{self, Stdio};

use anyhow::{Context, Result, ensure};
use host::ProcessGroup;
use job::{Command, InputFile};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::staging::Text;

/// Prints the parts in a folder one after another.
pub fn print_parts(folder: &Path) -> Result<()> {
    let parts = readable_parts(folder)?;
    // This goes past Rust's stdout, which would look for a line break in every block.
    let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    concatenate(&parts, &mut stdout).context("cannot write to stdout")
}

/// Runs `process`, which is the `print` command. If a folder is given, its parts are the stdin.
pub fn print_through(
    command: &Command,
    mut process: process::Command,
    fed_from: Option<&Path>,
) -> Result<()> {
    let parts = match fed_from {
        Some(folder) => readable_parts(folder)?,
        None => Vec::new(),
    };
    process.stdin(Stdio::piped());
    let mut child = ProcessGroup::spawn(process)
        .with_context(|| format!("cannot run the print command `{command}`"))?;
    if let Some(mut stdin) = child.take_stdin() {
        concatenate(&parts, &mut stdin)?;
    }
    let status = child.finish()?;
    ensure!(
        status.success() || reader_has_left(),
        "the print command `{command}` failed with {status}"
    );
    Ok(())
}

/// The parts in order. All are looked at first, so that no row is printed unless all can be.
fn readable_parts(folder: &Path) -> Result<Vec<InputFile>> {
    let mut parts = host::list_files(folder, &|_| Ok(()))?;
    // Numbers beyond 99999 are not padded, so a longer name comes later.
    parts.sort_by_key(|part| part.path.as_os_str().len());
    parts.retain(|part| part.len > 0);
    for part in &parts {
        let name = part.path.strip_prefix(folder).unwrap_or(&part.path).display();
        Text::open(part, None).with_context(|| format!("cannot print {name} of the result"))?;
    }
    Ok(parts)
}

/// A reader that leaves early, as `head` does, is no error.
fn concatenate(parts: &[InputFile], into: &mut impl Write) -> io::Result<()> {
    match parts.iter().try_for_each(|part| copy_part(part, into)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        copied => copied,
    }
}

fn copy_part(part: &InputFile, into: &mut impl Write) -> io::Result<()> {
    let text = Text::open(part, None)?;
    if text.layers().is_empty() {
        // From a plain `File`, `copy` leaves the work to the kernel.
        io::copy(&mut File::open(&part.path)?, into)?;
    } else {
        io::copy(&mut text.into_reader(), into)?;
    }
    Ok(())
}

/// Whether stdout is a pipe with no reader. Programs end in all sorts of ways when that happens, so
/// we ask stdout itself and not the command's exit status.
fn reader_has_left() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
    poll(&mut watched, Some(&Timespec::default())) == Ok(1)
}
