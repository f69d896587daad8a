//! The table of the shell's commands, and the usage that follows from it.
//!
//! Flags that only tune a cluster, such as the threads of a copy, are listed here and never read.

use anyhow::{Context, Result};

use super::arguments::{Arguments, Syntax};
use super::context::Shell;
use super::{copy, create, join, list, ownership, print, remove, sizes, stat};
use crate::mistake::Mistake;

const USAGE_START: &str = "Usage: hadoop fs [generic options]";

type Run = fn(&Shell, &Arguments) -> Result<()>;

pub struct Command {
    pub name: &'static str,
    pub run: Run,
    pub syntax: Syntax,
    /// What Hadoop tells the user to write in place of a deprecated command.
    pub successor: Option<&'static str>,
    /// Whether it changes what its last operand names.
    pub writes: bool,
}

const LS: &[&str] = &["C", "d", "h", "q", "R", "t", "S", "r", "u"];
const PUT: &[&str] = &["f", "p", "l", "d", "t <threads>", "q <queue size>"];
const GET: &[&str] = &["f", "p", "ignoreCrc", "t <threads>", "q <queue size>"];
const CP: &[&str] = &["f", "p[topax]", "d", "t <threads>", "q <queue size>"];
const RM: &[&str] = &["f", "r", "R", "skipTrash", "safely"];
const DU: &[&str] = &["s", "h", "v", "x"];

#[rustfmt::skip]
const COMMANDS: &[Command] = &[
    command("appendToFile", join::append, &["n"], "<localsrc> ... <dst>", 0).writing(),
    command("cat", print::cat, &["ignoreCrc"], "<src> ...", 1),
    command("chgrp", ownership::chgrp, &["R"], "GROUP PATH...", 2).writing(),
    command("chmod", ownership::chmod, &["R"], "<MODE[,MODE]... | OCTALMODE> PATH...", 2).with_dashed_operand().writing(),
    command("chown", ownership::chown, &["R"], "[OWNER][:[GROUP]] PATH...", 2).writing(),
    command("copyFromLocal", copy::put, PUT, "<localsrc> ... <dst>", 1).writing(),
    command("copyToLocal", copy::get, GET, "<src> ... <localdst>", 1),
    command("count", sizes::count, &["q", "h", "v", "u", "x"], "<path> ...", 1),
    command("cp", copy::cp, CP, "<src> ... <dst>", 2).writing(),
    command("df", sizes::df, &["h"], "[<path> ...]", 0),
    command("du", sizes::du, DU, "<path> ...", 0),
    command("dus", sizes::dus, DU, "<path> ...", 0).deprecated_for("du -s"),
    command("get", copy::get, GET, "<src> ... <localdst>", 1),
    command("getmerge", join::merge, &["nl", "skip-empty-file"], "<src> ... <localdst>", 2),
    command("head", print::head, &[], "<file>", 1).with_one_operand(),
    command("help", help, &[], "[cmd ...]", 0),
    command("ls", list::ls, LS, "[<path> ...]", 0),
    command("lsr", list::lsr, LS, "[<path> ...]", 0).deprecated_for("ls -R"),
    command("mkdir", create::mkdir, &["p"], "<path> ...", 1).writing(),
    command("moveFromLocal", copy::move_from_local, &["f", "p", "l", "d"], "<localsrc> ... <dst>", 1).writing(),
    command("mv", copy::mv, &[], "<src> ... <dst>", 2).writing(),
    command("put", copy::put, PUT, "<localsrc> ... <dst>", 1).writing(),
    command("rm", remove::rm, RM, "<src> ...", 1).writing(),
    command("rmdir", remove::rmdir, &["-ignore-fail-on-non-empty"], "<dir> ...", 1).writing(),
    command("rmr", remove::rmr, RM, "<src> ...", 1).deprecated_for("-rm -r").writing(),
    command("setrep", ownership::setrep, &["R", "w"], "<rep> <path> ...", 2).writing(),
    command("stat", stat::stat, &["R"], "[format] <path> ...", 1),
    command("tail", print::tail, &["f", "s <milliseconds>"], "<file>", 1).with_one_operand(),
    command("test", stat::test, &stat::TESTS, "<path>", 1).with_one_operand(),
    command("text", print::text, &["ignoreCrc"], "<src> ...", 1),
    command("touchz", create::touchz, &[], "<path> ...", 1).writing(),
    command("usage", help, &[], "[cmd ...]", 0),
];

/// A command that takes `least` operands or more.
const fn command(
    name: &'static str,
    run: Run,
    flags: &'static [&'static str],
    operands: &'static str,
    least: usize,
) -> Command {
    let syntax = Syntax { flags, operands, least, most: usize::MAX, takes_dashed_operand: false };
    Command { name, run, syntax, successor: None, writes: false }
}

impl Command {
    const fn writing(mut self) -> Command {
        self.writes = true;
        self
    }

    const fn with_one_operand(mut self) -> Command {
        self.syntax.most = 1;
        self
    }

    const fn with_dashed_operand(mut self) -> Command {
        self.syntax.takes_dashed_operand = true;
        self
    }

    const fn deprecated_for(mut self, successor: &'static str) -> Command {
        self.successor = Some(successor);
        self
    }

    pub fn usage(&self) -> String {
        format!("{USAGE_START} {}", self.synopsis())
    }

    fn synopsis(&self) -> String {
        let flags: String = self.syntax.flags.iter().map(|flag| format!(" [-{flag}]")).collect();
        format!("-{}{flags} {}", self.name, self.syntax.operands)
    }
}

pub fn find(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.name == name)
}

pub fn usage_of_all() -> String {
    let mut usage = USAGE_START.to_owned();
    for command in COMMANDS.iter().filter(|command| command.successor.is_none()) {
        usage += &format!("\n\t[{}]", command.synopsis());
    }
    usage
}

fn help(shell: &Shell, arguments: &Arguments) -> Result<()> {
    if arguments.operands.is_empty() {
        return shell.say(&usage_of_all());
    }
    for name in arguments.operands {
        let command = find(name).with_context(|| Mistake(format!("`{name}': Unknown command")))?;
        shell.say(&command.usage())?;
    }
    Ok(())
}
