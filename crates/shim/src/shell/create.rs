//! `mkdir` and `touchz`, which make empty folders and files.

use std::fs::{self, File};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::arguments::Arguments;
use super::context::Shell;
use super::writer::detach_from_hard_links;
use crate::files::Problem;

pub fn mkdir(shell: &Shell, arguments: &Arguments) -> Result<()> {
    shell.each(&shell.expand(arguments.operands)?, &mut |entry| {
        ensure!(entry.is_folder() || !entry.exists(), entry.problem(Problem::IsNoFolder));
        // Scripts make the home folder by hand, and may have used it here before they do.
        if !arguments.has("p") && !shell.files.needs_no_mkdir(entry) {
            ensure!(!entry.exists(), entry.problem(Problem::Exists));
            shell.files.parent(entry)?.ensure_exists()?;
        }
        entry.create_parents()?;
        fs::create_dir_all(&entry.real).map_err(|error| entry.io_error(error))
    })
}

pub fn touchz(shell: &Shell, arguments: &Arguments) -> Result<()> {
    shell.each(&shell.expand(arguments.operands)?, &mut |entry| {
        ensure!(!entry.is_folder(), entry.problem(Problem::IsFolder));
        ensure!(entry.size() == 0, entry.error("Not a zero-length file"));
        if !entry.exists() {
            shell.files.ensure_parent_exists(entry)?;
            entry.create_parents()?;
        }
        detach_from_hard_links(shell, entry)?;
        let file = File::options().append(true).create(true).open(&entry.real);
        let touched = file.and_then(|file| file.set_modified(SystemTime::now()));
        touched.map_err(|error| entry.io_error(error))
    })
}
