//! `du` and `count`, which add up what lies under a path.

use anyhow::Result;

use super::arguments::Arguments;
use super::context::Shell;
use super::units;
use crate::files::Entry;

#[derive(Default)]
pub struct Totals {
    folders: u64,
    pub files: u64,
    bytes: u64,
    /// The bytes of each file, as many times as it has replicas.
    replicated_bytes: u64,
}

impl Totals {
    /// A folder counts itself.
    pub fn of(shell: &Shell, top: &Entry) -> Result<Totals> {
        let mut totals = Totals::default();
        shell.walk(std::slice::from_ref(top), true, &mut |entry| {
            if entry.is_folder() {
                totals.folders += 1;
            } else {
                let replicas = u64::from(shell.files.attributes(entry).replication);
                totals.files += 1;
                totals.bytes += entry.size();
                totals.replicated_bytes += entry.size() * replicas;
            }
            Ok(())
        })?;
        Ok(totals)
    }
}

pub fn du(shell: &Shell, arguments: &Arguments) -> Result<()> {
    print_usage(shell, arguments, arguments.has("s"))
}

pub fn dus(shell: &Shell, arguments: &Arguments) -> Result<()> {
    print_usage(shell, arguments, true)
}

/// A folder gets one row if `is_summary`, and otherwise one for each thing that it holds.
fn print_usage(shell: &Shell, arguments: &Arguments, is_summary: bool) -> Result<()> {
    let mut rows = Vec::new();
    shell.each_existing(&shell.expand_or_home(arguments.operands)?, &mut |entry| {
        let is_itemised = entry.is_folder() && !is_summary;
        for item in if is_itemised { shell.children(entry)? } else { vec![entry.clone()] } {
            let totals = Totals::of(shell, &item)?;
            let size = |bytes| units::size(bytes, arguments.has("h"));
            rows.push([size(totals.bytes), size(totals.replicated_bytes), item.shown]);
        }
        Ok(())
    })?;
    if arguments.has("v") && !rows.is_empty() {
        let header = ["SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"];
        rows.insert(0, header.map(String::from));
    }
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let size_width = width(0);
    let replicated_width = width(1);
    for [size, replicated, name] in &rows {
        shell.say(&format!("{size:size_width$}  {replicated:replicated_width$}  {name}"))?;
    }
    Ok(())
}

pub fn count(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let line = |quotas: [&str; 4], counts: [&str; 3], name: &str| {
        let mut line = String::new();
        if arguments.has("q") || arguments.has("u") {
            line += &aligned(&quotas, &[12, 15, 15, 15]);
        }
        if !arguments.has("u") {
            line += &aligned(&counts, &[12, 12, 18]);
        }
        line + name
    };
    if arguments.has("v") {
        let quotas = ["QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"];
        shell.say(&line(quotas, ["DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE"], "PATHNAME"))?;
    }
    shell.each_existing(&shell.expand(arguments.operands)?, &mut |entry| {
        let Totals { folders, files, bytes, .. } = Totals::of(shell, entry)?;
        let counts = [folders, files, bytes].map(|count| units::size(count, arguments.has("h")));
        let no_quotas = ["none", "inf", "none", "inf"];
        shell.say(&line(no_quotas, counts.each_ref().map(String::as_str), &entry.shown))
    })
}

/// Each cell at the right of its column, with a space after it.
fn aligned(cells: &[&str], widths: &[usize]) -> String {
    cells.iter().zip(widths).map(|(cell, &width)| format!("{cell:>width$} ")).collect()
}
