//! Prints the parts of an output folder as one table.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::Output;
use record::{Description, stored};

use super::convert::{self, Target};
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
    let description =
        stored::read(&flags.folder).with_context(context)?.unwrap_or_else(Description::of_parts);
    let merges = (flags.merge || description.order.is_some()) && paths.len() > 1;
    if !flags.to.keeps(description.format()) {
        let rows: Box<dyn Read> = if merges {
            Box::new(Merged::new(paths, &description)?)
        } else {
            Box::new(InTurn::new(paths))
        };
        return convert::run(rows, &description, flags.to, output);
    }
    convert::write_header(&description, flags.to, output)?;
    if merges {
        return Ok(io::copy(&mut Merged::new(paths, &description)?, output).map(drop)?);
    }
    paths.iter().try_for_each(|path| {
        Ok(output.copy_file(
            &mut File::open(path).with_context(|| format!("cannot read {}", path.display()))?,
        )?)
    })
}
