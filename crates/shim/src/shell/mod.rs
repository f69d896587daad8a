//! `hadoop fs`: the file system shell of Hadoop 3.4, with its output and its exit statuses.
//!
//! `commands` lists the commands with their flags. Each is a function that takes a `Shell`, which
//! looks paths up and keeps the exit status, and its parsed `Arguments`.

mod arguments;
mod commands;
mod context;
mod copier;
mod copy;
mod create;
mod destination;
mod join;
mod list;
mod mode;
mod ownership;
mod print;
mod remove;
mod sizes;
mod stat;
mod table;
mod units;
mod writer;

use std::{env, io};

use anyhow::Result;
use protocol::report::{log, note};

use self::arguments::Arguments;
use self::commands::Command;
use self::context::Shell;
use crate::files::{Entry, FileSystems};
use crate::mistake::Mistake;
use crate::settings::{IN_TRIAL, Settings};

/// `words` are those after `hadoop fs`. Returns the exit status.
pub fn run(words: &[String], settings: &Settings) -> u8 {
    let (properties, words) = match job::flags::parse_generic(words, &host::LocalFiles) {
        Ok(parsed) => parsed,
        Err(error) => return refuse(&format!("{error:#}"), &commands::usage_of_all()),
    };
    let Some((word, rest)) = words.split_first() else {
        return refuse("Name a command", &commands::usage_of_all());
    };
    let Some(command) = word.strip_prefix('-').and_then(commands::find) else {
        return refuse(&unknown_command(word), &commands::usage_of_all());
    };
    let outcome = FileSystems::new(&settings.root, &properties)
        .and_then(|files| execute(command, rest, &Shell::new(command.name, &files)));
    match outcome {
        Ok(status) => status,
        Err(error) if error.is::<Mistake>() => {
            refuse(&format!("{word}: {error}"), &command.usage())
        }
        Err(error) => {
            note(&format!("{}: {error:#}", command.name));
            1
        }
    }
}

fn execute(command: &Command, words: &[String], shell: &Shell) -> Result<u8> {
    if let Some(successor) = command.successor {
        shell.warn(&format!("DEPRECATED: Please use '{successor}' instead."));
    }
    let arguments = Arguments::parse(words, &command.syntax)?;
    if command.writes && env::var_os(IN_TRIAL).is_some() && !is_download(command, &arguments, shell)
    {
        return skip(&arguments);
    }
    (command.run)(shell, &arguments)?;
    Ok(shell.exit_status())
}

/// Whether it is a `cp` to a place outside the root, which does what `get` does.
fn is_download(command: &Command, arguments: &Arguments, shell: &Shell) -> bool {
    let (_, last) = destination::split(arguments.operands);
    let is_outside = |target: Entry| !target.real.starts_with(shell.files.root());
    command.name == "cp" && shell.files.find(last).is_ok_and(is_outside)
}

/// A check runs a job's tasks again on a sample. What they write then must not replace the results
/// of the real run, nor fail because those are there.
fn skip(arguments: &Arguments) -> Result<u8> {
    if arguments.operands.iter().any(|operand| operand == copy::STDIN) {
        io::copy(&mut io::stdin().lock(), &mut io::sink())?;
    }
    Ok(0)
}

fn unknown_command(word: &str) -> String {
    match commands::find(word) {
        Some(_) => format!("{word}: Unknown command. Did you mean -{word}?"),
        None => format!("{word}: Unknown command. Tabmill's shim has only those below."),
    }
}

fn refuse(problem: &str, usage: &str) -> u8 {
    note(problem);
    log(usage);
    Mistake::EXIT_STATUS
}
