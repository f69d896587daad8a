//! `ls`, whose eight columns scripts cut up.

use std::cmp::Ordering;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::arguments::Arguments;
use super::context::Shell;
use super::units;
use crate::files::Entry;

pub fn ls(shell: &Shell, arguments: &Arguments) -> Result<()> {
    list(shell, arguments, arguments.has("R"))
}

pub fn lsr(shell: &Shell, arguments: &Arguments) -> Result<()> {
    list(shell, arguments, true)
}

fn list(shell: &Shell, arguments: &Arguments, is_recursive: bool) -> Result<()> {
    let mut lister = Lister {
        shell,
        arguments,
        is_recursive: is_recursive && !arguments.has("d"),
        zone: TimeZone::system(),
        widths: Widths { replication: 3, owner: 0, group: 0, size: 10 },
    };
    shell.each_existing(&shell.expand_or_home(arguments.operands)?, &mut |entry| {
        if entry.is_folder() && !arguments.has("d") {
            lister.print_contents(entry)
        } else {
            lister.print_all(std::slice::from_ref(entry))
        }
    })
}

struct Lister<'a> {
    shell: &'a Shell<'a>,
    arguments: &'a Arguments<'a>,
    is_recursive: bool,
    zone: TimeZone,
    widths: Widths,
}

/// As in Hadoop, a column widens for each folder that is listed, and never narrows.
struct Widths {
    replication: usize,
    owner: usize,
    group: usize,
    size: usize,
}

impl Lister<'_> {
    fn print_contents(&mut self, folder: &Entry) -> Result<()> {
        let mut children = self.shell.children(folder)?;
        // Hadoop neither counts nor orders a recursive listing.
        if !self.is_recursive && !children.is_empty() {
            if !self.arguments.has("C") {
                self.shell.say(&format!("Found {} items", children.len()))?;
            }
            children.sort_by(|one, other| self.compare(one, other));
        }
        self.print_all(&children)
    }

    fn compare(&self, one: &Entry, other: &Entry) -> Ordering {
        let order = if self.arguments.has("t") {
            self.time(other).cmp(&self.time(one))
        } else if self.arguments.has("S") {
            other.size().cmp(&one.size())
        } else {
            one.name().cmp(other.name())
        };
        if self.arguments.has("r") { order.reverse() } else { order }
    }

    fn time(&self, entry: &Entry) -> Timestamp {
        if self.arguments.has("u") { entry.accessed() } else { entry.modified() }
    }

    fn print_all(&mut self, entries: &[Entry]) -> Result<()> {
        for entry in entries {
            self.widen_for(entry);
        }
        self.shell.each_existing(entries, &mut |entry| {
            if self.arguments.has("C") {
                self.shell.say(&entry.shown)?;
            } else {
                self.shell.say(&self.line(entry))?;
            }
            if self.is_recursive && entry.is_folder() {
                self.print_contents(entry)?;
            }
            Ok(())
        })
    }

    fn widen_for(&mut self, entry: &Entry) {
        let attributes = self.shell.files.attributes(entry);
        let Widths { replication, owner, group, size } = &mut self.widths;
        *replication = attributes.replication.to_string().len().max(*replication);
        *owner = attributes.owner.chars().count().max(*owner);
        *group = attributes.group.chars().count().max(*group);
        *size = entry.size().to_string().len().max(*size);
    }

    fn line(&self, entry: &Entry) -> String {
        let attributes = self.shell.files.attributes(entry);
        let kind = if entry.is_folder() { 'd' } else { '-' };
        let replication =
            if entry.is_folder() { "-".to_owned() } else { attributes.replication.to_string() };
        let mut name = entry.shown.clone();
        if self.arguments.has("q") {
            name = name.replace(char::is_control, "?");
        }
        let widths = &self.widths;
        let columns = [
            format!("{kind}{}", attributes.permissions()),
            format!("{replication:>0$}", widths.replication),
            format!("{:1$}", attributes.owner, widths.owner),
            format!("{:1$}", attributes.group, widths.group),
            format!("{:>1$}", units::size(entry.size(), self.arguments.has("h")), widths.size),
            self.zone.to_datetime(self.time(entry)).strftime("%Y-%m-%d %H:%M").to_string(),
            name,
        ];
        columns.join(" ")
    }
}
