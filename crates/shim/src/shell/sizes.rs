//! `du`, `count` and `df`, which say how much lies under a path, and how much more would fit.

use anyhow::Result;

use super::arguments::Arguments;
use super::context::Shell;
use super::table::{self, Alignment};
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
    let header = ["SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"];
    let header = if arguments.has("v") { Some(header) } else { None };
    table::print(shell, header, rows, Alignment::Left)
}

/// The figures are those of the disk that holds the path.
pub fn df(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let root = ["/".to_owned()];
    let paths = if arguments.operands.is_empty() { &root } else { arguments.operands };
    let mut rows = Vec::new();
    shell.each_existing(&shell.expand(paths)?, &mut |entry| {
        let on_disk = if entry.is_implied { shell.files.root() } else { &entry.real };
        let disk = rustix::fs::statvfs(on_disk).map_err(|error| entry.io_error(error.into()))?;
        let used = disk.f_blocks.saturating_sub(disk.f_bfree);
        let size = |blocks: u64| units::size(blocks * disk.f_frsize, arguments.has("h"));
        let share = format!("{:.0}%", 100.0 * used as f64 / disk.f_blocks.max(1) as f64);
        let name = shell.files.name_of(entry.system);
        rows.push([name, size(disk.f_blocks), size(used), size(disk.f_bavail), share]);
        Ok(())
    })?;
    table::print(
        shell,
        Some(["Filesystem", "Size", "Used", "Available", "Use%"]),
        rows,
        Alignment::Right,
    )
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
