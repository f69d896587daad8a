//! `put`, `get`, `cp`, `moveFromLocal` and `mv`.

use std::{fs, io};

use anyhow::{Result, ensure};

use super::arguments::Arguments;
use super::context::Shell;
use super::copier::{Options, Preserved, copy_all};
use super::destination;
use super::writer::Writer;
use crate::files::{Entry, Problem};

/// The operand that stands for stdin.
pub const STDIN: &str = "-";

fn options(arguments: &Arguments) -> Options {
    // A plain `-p` preserves everything.
    let preserves = |letter| {
        arguments.value("p").is_some_and(|letters| letters.is_empty() || letters.contains(letter))
    };
    let preserved =
        Preserved { times: preserves('t'), owner: preserves('o'), mode: preserves('p') };
    Options { may_replace: arguments.has("f"), preserved }
}

pub fn put(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let (sources, last) = destination::split(arguments.operands);
    let destination = destination::expand(shell.files, last)?;
    if sources == [STDIN] {
        return put_stdin(shell, &destination, arguments.has("f"));
    }
    copy_all(shell, &shell.find_local(sources)?, &destination, options(arguments))
}

/// As in Hadoop, missing parents are made, and in a folder the file is called `-`.
fn put_stdin(shell: &Shell, destination: &Entry, may_replace: bool) -> Result<()> {
    let mut target = destination.clone();
    if destination.is_folder() || destination.is_typed_as_folder() {
        destination.ensure_folder()?;
        target = shell.files.child(destination, STDIN.as_ref())?;
    }
    let mut writer = Writer::new(shell, &target, may_replace);
    writer.write(&target, |file, _| {
        io::copy(&mut io::stdin().lock(), file).map(drop).map_err(|error| target.error(error))
    })?;
    writer.finish()
}

pub fn get(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let (sources, last) = destination::split(arguments.operands);
    let destination = shell.files.find_local(last)?;
    copy_all(shell, &shell.expand(sources)?, &destination, options(arguments))
}

pub fn cp(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let (sources, last) = destination::split(arguments.operands);
    let destination = destination::expand(shell.files, last)?;
    copy_all(shell, &shell.expand(sources)?, &destination, options(arguments))
}

/// Each source is removed once all of it has been copied.
pub fn move_from_local(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let (sources, last) = destination::split(arguments.operands);
    let destination = destination::expand(shell.files, last)?;
    let sources = shell.find_local(sources)?;
    destination::check(shell.files, &destination, sources.len(), arguments.has("f"))?;
    shell.each_existing(&sources, &mut |source| {
        let target = destination::target(shell.files, source, &destination)?;
        ensure!(!target.is_folder(), target.problem(Problem::Exists));
        let real = source.real.canonicalize().map_err(|error| source.io_error(error))?;
        ensure!(
            !shell.files.root().starts_with(&real) && !target.real.starts_with(&real),
            source.error("Holds its own destination, which would be removed with it")
        );
        let earlier_errors = shell.error_count();
        copy_all(shell, std::slice::from_ref(source), &destination, options(arguments))?;
        if shell.error_count() > earlier_errors { Ok(()) } else { source.remove() }
    })
}

pub fn mv(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let (sources, last) = destination::split(arguments.operands);
    let destination = destination::expand(shell.files, last)?;
    let sources = shell.expand(sources)?;
    destination::check(shell.files, &destination, sources.len(), false)?;
    shell.each_existing(&sources, &mut |source| {
        let target = destination::target(shell.files, source, &destination)?;
        ensure!(source.system == target.system, source.error("Does not match target filesystem"));
        ensure!(!target.exists(), target.problem(Problem::Exists));
        source.create_if_implied()?;
        target.create_parents()?;
        fs::rename(&source.real, &target.real).map_err(|error| source.io_error(error))
    })
}
