//! `mr-table print`, which prints the parts of an output folder as one table.
//!
//! The folder's `_columns` file says whether the parts must be merged and whether they get a
//! header. Parts that need no merge and no other format are copied without being read as rows.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::Output;
use record::{Description, stored};

use super::convert::{self, Target};
use super::json_rows;
use super::merge::Merged;
use crate::shared::parts::{self, InTurn};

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
    if flags.to == Target::Jsonl {
        json_rows::ensure_utf8(
            description.columns.as_ref(),
            InTurn::new(paths.clone(), parts::open),
        )?;
    }

    if flags.to.keeps(description.format()) {
        convert::write_header(&description, flags.to, output)?;
        if must_merge {
            Ok(Merged::new(paths, &description)?.write_to(output)?)
        } else {
            copy_in_turn(&paths, output)
        }
    } else if must_merge {
        let mut rows = Merged::new(paths, &description)?.into_reader();
        convert::write_table(&mut rows, &description, flags.to, output)
    } else {
        let mut rows = InTurn::new(paths, parts::open);
        convert::write_table(&mut rows, &description, flags.to, output)
    }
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
