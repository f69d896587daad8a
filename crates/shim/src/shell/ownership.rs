//! `chmod`, `chown`, `chgrp` and `setrep`, which change what `ls` shows of a file.

use anyhow::{Context, Result, bail, ensure};

use super::arguments::Arguments;
use super::context::Shell;
use super::mode::ModeChange;
use super::writer::detach_from_hard_links;
use crate::files::{Attributes, Entry, System};
use crate::mistake::Mistake;

/// The default limit of HDFS.
const MAX_REPLICATION: u16 = 512;

pub fn chmod(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let text = &arguments.operands[0];
    let wrong = || Mistake(format!("chmod : mode '{text}' does not match the expected pattern."));
    let mode_change = ModeChange::parse(text).with_context(wrong)?;
    shell.walk(&targets(shell, arguments)?, arguments.has("R"), &mut |entry| {
        change(shell, entry, |attributes| {
            attributes.mode = mode_change.apply(attributes.mode, entry.is_folder());
        })
    })
}

pub fn chown(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let text = arguments.operands[0].trim();
    let (owner, group) = text.split_once(':').unwrap_or((text, ""));
    change_names(shell, arguments, owner, group)
}

pub fn chgrp(shell: &Shell, arguments: &Arguments) -> Result<()> {
    change_names(shell, arguments, "", arguments.operands[0].trim())
}

/// An empty name leaves the owner or the group as it is.
fn change_names(shell: &Shell, arguments: &Arguments, owner: &str, group: &str) -> Result<()> {
    let names = format!("{owner}{group}");
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-+_./@".contains(c);
    if names.is_empty() || !names.chars().all(is_allowed) {
        bail!(Mistake(format!("'{}' names no owner or group.", arguments.operands[0])));
    }
    shell.walk(&targets(shell, arguments)?, arguments.has("R"), &mut |entry| {
        ensure_in_hdfs(entry)?;
        change(shell, entry, |attributes| {
            if !owner.is_empty() {
                attributes.owner = owner.to_owned();
            }
            if !group.is_empty() {
                attributes.group = group.to_owned();
            }
        })
    })
}

pub fn setrep(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let Ok(replication @ 1..) = arguments.operands[0].parse::<u16>() else {
        bail!(Mistake("Illegal replication, a positive integer expected".to_owned()));
    };
    let mut changed = Vec::new();
    shell.walk(&targets(shell, arguments)?, true, &mut |entry| {
        if entry.is_folder() {
            return Ok(());
        }
        ensure_in_hdfs(entry)?;
        ensure!(replication <= MAX_REPLICATION, entry.error("The replication exceeds the maximum"));
        change(shell, entry, |attributes| attributes.replication = replication)?;
        changed.push(entry.shown.clone());
        shell.say(&format!("Replication {replication} set: {}", entry.shown))
    })?;
    if arguments.has("w") {
        for name in changed {
            shell.say(&format!("Waiting for {name} ... done"))?;
        }
    }
    Ok(())
}

/// The paths, which follow the operand that says what to set.
fn targets(shell: &Shell, arguments: &Arguments) -> Result<Vec<Entry>> {
    shell.expand(&arguments.operands[1..])
}

fn ensure_in_hdfs(entry: &Entry) -> Result<()> {
    ensure!(entry.system == System::Hdfs, entry.error("Tabmill's shim does this only in HDFS"));
    Ok(())
}

fn change(shell: &Shell, entry: &Entry, edit: impl FnOnce(&mut Attributes)) -> Result<()> {
    let old = shell.files.attributes(entry);
    let mut new = old.clone();
    edit(&mut new);
    if new == old {
        return Ok(());
    }
    entry.create_if_implied()?;
    detach_from_hard_links(shell, entry)?;
    shell.set_attributes(entry, &entry.real, &new)
}
