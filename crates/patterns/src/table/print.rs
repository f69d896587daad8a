//! `mr-table print`, which prints the parts of an output folder as one table.
//!
//! The folder's `_columns` file says whether the parts must be merged and whether they get a
//! header. Parts that need no merge and no other format are copied without being read as rows.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::{LineReader, Output};
use record::{Description, Printer, Target, stored};

use super::merge::Merged;
use crate::shared::parts::{self, InTurn};
use crate::shared::printing::convert_lines;

#[derive(clap::Args)]
pub struct Flags {
    /// An output folder
    folder: PathBuf,
    /// Merge parts that are each sorted by their first column [default: as its _columns file says]
    #[arg(long)]
    merge: bool,
    /// The format to print
    #[arg(long, value_enum, default_value_t)]
    to: Target,
}

pub fn run(flags: &Flags, output: &mut Output) -> Result<()> {
    let context = || format!("cannot read the folder {}", flags.folder.display());
    let paths = parts::list(&flags.folder).with_context(context)?;
    let stored = stored::read(&flags.folder).with_context(context)?;
    let description = stored.unwrap_or_else(Description::of_parts);
    let must_merge = paths.len() > 1 && (flags.merge || description.order.is_some());
    let printer = Printer::new(description.clone(), flags.to)?;
    if printer.refuses_bytes() {
        // This is a pass of its own, so that no row is printed unless all can be.
        each_block(&paths, |lines| printer.check(lines))?;
    }

    output.write_converted(&printer.header(), 0)?;
    if printer.keeps_lines() && !must_merge {
        return copy_in_turn(&paths, output);
    }
    convert_lines(printer, output);
    if must_merge {
        Ok(Merged::new(paths, &description)?.write_to(output)?)
    } else {
        each_block(&paths, |lines| Ok(output.write_all(lines)?))
    }
}

fn each_block(paths: &[PathBuf], mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut lines = LineReader::new(InTurn::new(paths.to_vec(), parts::open));
    while let Some(block) = lines.next_block()? {
        visit(block)?;
    }
    Ok(())
}

fn copy_in_turn(paths: &[PathBuf], output: &mut Output) -> Result<()> {
    for path in paths {
        if !parts::is_plain_file(path)? {
            io::copy(&mut InTurn::new(vec![path.clone()], parts::open), output)?;
            continue;
        }
        let mut file = File::open(path).map_err(|error| parts::cannot_read(path, error))?;
        output.copy_file(&mut file)?;
        if ends_inside_a_line(&file).map_err(|error| parts::cannot_read(path, error))? {
            output.line(b"")?;
        }
    }
    Ok(())
}

/// A task ends each line, but a part that a user has made or edited may lack the last line break.
fn ends_inside_a_line(file: &File) -> io::Result<bool> {
    let Some(last_position) = file.metadata()?.len().checked_sub(1) else { return Ok(false) };
    let mut last_byte = [0];
    file.read_exact_at(&mut last_byte, last_position)?;
    Ok(last_byte != *b"\n")
}
