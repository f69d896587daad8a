//! Hands each file of a map task to the mapper, with the side that the file belongs to.

use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use protocol::{Input, LineReader, task};
use record::names_of_input;

use super::side::Side;

/// A mapper of both sides. It is kept from one file to the next.
pub trait SideMapper {
    fn map_file(&mut self, side: Side, file: &mut LineReader<impl Read>) -> Result<()>;
}

/// The flags by which a mapper tells the sides apart.
#[derive(clap::Args)]
pub struct WhichSide {
    /// The side that the input is
    #[arg(long, value_enum, required_unless_present_any = ["left_file", "left_names"])]
    side: Option<Side>,
    /// In a job: an input file is the left side if its URI holds this text, and else the right
    #[arg(long, value_name = "TEXT", conflicts_with = "side")]
    left_file: Option<String>,
    /// In a pipeline: its table of the left side's files
    #[arg(long, value_name = "FILE", requires = "right_names")]
    #[arg(conflicts_with_all = ["side", "left_file"])]
    left_names: Option<PathBuf>,
    /// And of the right side's
    #[arg(long, value_name = "FILE")]
    right_names: Option<PathBuf>,
}

/// The sides that one file belongs to.
enum Belongs {
    To(Side),
    ToBoth,
    ToNeither,
}

impl WhichSide {
    /// Runs the mapper on each file of the task, as the side that that is.
    pub fn map_files(&self, mapper: &mut impl SideMapper, input: &mut Input) -> Result<()> {
        input.part_files();
        loop {
            match self.of_current_file()? {
                Belongs::To(side) => mapper.map_file(side, input)?,
                Belongs::ToBoth => map_twice(mapper, input)?,
                // Only the empty file that stands for an empty folder is on neither side.
                Belongs::ToNeither => ensure!(
                    !input.advance()?,
                    "{} is on neither side",
                    task::input_file().unwrap_or_default()
                ),
            }
            if !input.next_file() {
                return Ok(());
            }
        }
    }

    fn of_current_file(&self) -> Result<Belongs> {
        if let Some(side) = self.side {
            return Ok(Belongs::To(side));
        }
        let uri =
            task::input_file().context("in a pipe, say which side the input is with --side")?;
        let Some((left, right)) = self.left_names.as_ref().zip(self.right_names.as_ref()) else {
            let is_left = self.left_file.as_ref().is_some_and(|text| uri.contains(text));
            return Ok(Belongs::To(if is_left { Side::Left } else { Side::Right }));
        };
        let times_on_left = names_of_input(left, &uri)?.len();
        let times_on_right = names_of_input(right, &uri)?.len();
        Ok(match (times_on_left, times_on_right) {
            (0, 0) => Belongs::ToNeither,
            (_, 0) => Belongs::To(Side::Left),
            (0, _) => Belongs::To(Side::Right),
            _ if times_on_left == times_on_right => Belongs::ToBoth,
            _ => bail!("{uri} is on both sides, but more often on one; name it once on each"),
        })
    }
}

/// Maps the task's share of a file that is on both sides. They may read it in different ways, so
/// each reads it by itself, from a temporary copy.
fn map_twice(mapper: &mut impl SideMapper, input: &mut Input) -> Result<()> {
    let cannot_copy = || {
        let folder = std::env::temp_dir();
        format!("cannot copy a split to {}; name another folder with --tmp", folder.display())
    };
    let mut copy = tempfile::tempfile().with_context(cannot_copy)?;
    while let Some(chunk) = input.next_chunk(protocol::whole_lines)? {
        copy.write_all(chunk).with_context(cannot_copy)?;
    }
    for side in Side::BOTH {
        copy.rewind()?;
        mapper.map_file(side, &mut LineReader::new(&copy))?;
    }
    Ok(())
}
