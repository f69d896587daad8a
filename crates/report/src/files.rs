//! Writes the files of `--stats` and `--report`, and recognises those of an earlier run.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use crate::page;
use crate::stats::Stats;

/// How every page and every file of figures starts.
const PAGE_START: &[u8] = b"<!doctype html>\n<html lang=\"en\">\n";
const JSON_START: &[u8] = b"{\n  \"version\": ";
/// Enough of a file to hold either start.
const HEAD_BYTES: u64 = 64;

pub fn write_json(path: &Path, stats: &Stats) -> Result<()> {
    write(path, serde_json::to_string_pretty(stats)? + "\n")
}

pub fn write_page(path: &Path, stats: &Stats) -> Result<()> {
    write(path, page::render(stats)?)
}

fn write(path: &Path, text: String) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// False if the file holds something other than a report, as an input named by mistake would.
pub fn may_replace(path: &Path) -> bool {
    let mut head = Vec::new();
    if path.is_file()
        && let Ok(file) = File::open(path)
    {
        let _ = file.take(HEAD_BYTES).read_to_end(&mut head);
    }
    head.is_empty() || head.starts_with(PAGE_START) || head.starts_with(JSON_START)
}
