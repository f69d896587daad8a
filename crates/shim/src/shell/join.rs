//! `getmerge` and `appendToFile`, which join several files into one.

use std::fs::File;
use std::io::{self, Write};

use anyhow::{Result, ensure};

use super::arguments::Arguments;
use super::context::Shell;
use super::copy::STDIN;
use super::destination;
use super::writer::{Writer, detach_from_hard_links};
use crate::files::{Entry, Problem};

pub fn merge(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let (sources, last) = destination::split(arguments.operands);
    let mut target = shell.files.find_local(last)?;
    // As in Hadoop, it is the file behind a link that is written.
    if target.exists() && !target.is_stream() {
        target.real = target.real.canonicalize().map_err(|error| target.io_error(error))?;
    }
    ensure!(!target.is_folder(), target.problem(Problem::IsFolder));
    let mut parts = Vec::new();
    shell.each_existing(&shell.expand(sources)?, &mut |source| {
        parts.extend(if source.is_folder() {
            shell.children(source)?
        } else {
            vec![source.clone()]
        });
        Ok(())
    })?;
    if shell.error_count() > 0 {
        return Ok(());
    }
    let skips_empty = arguments.has("skip-empty-file");
    parts.retain(|part| !part.is_folder() && (part.size() > 0 || !skips_empty));
    let ending: &[u8] = if arguments.has("nl") { b"\n" } else { b"" };

    let mut writer = Writer::new(shell, &target, true);
    writer.write(&target, |file, _| {
        for part in &parts {
            copy_into(part, file, &target)?;
            file.write_all(ending).map_err(|error| target.error(error))?;
        }
        Ok(())
    })?;
    writer.finish()
}

pub fn append(shell: &Shell, arguments: &Arguments) -> Result<()> {
    // For this one command, Hadoop does not count that as a mistake in usage.
    ensure!(arguments.operands.len() >= 2, "missing destination argument");
    let (sources, last) = destination::split(arguments.operands);
    let target = destination::expand(shell.files, last)?;
    ensure!(!target.is_folder(), target.problem(Problem::IsFolder));
    let takes_stdin = sources.iter().any(|source| source == STDIN);
    ensure!(!takes_stdin || sources.len() == 1, "stdin (-) must be the sole input argument");
    let sources = if takes_stdin { Vec::new() } else { shell.find_local(sources)? };

    detach_from_hard_links(shell, &target)?;
    target.create_parents()?;
    // In this mode, tasks that append at the same time do not overwrite each other.
    let opened = File::options().append(true).create(true).open(&target.real);
    let mut file = opened.map_err(|error| target.io_error(error))?;
    if takes_stdin {
        io::copy(&mut io::stdin().lock(), &mut file).map_err(|error| target.error(error))?;
    }
    sources.iter().try_for_each(|source| copy_into(source, &mut file, &target))
}

fn copy_into(source: &Entry, file: &mut File, target: &Entry) -> Result<()> {
    io::copy(&mut source.open_for_copy()?, file).map(drop).map_err(|error| target.error(error))
}
