//! Hands each file of a map task to the mapper of the side that the file belongs to.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use protocol::{Input, LineReader, task};
use record::names_of_input;

use super::side::{PerSide, Side};

/// The mapper of one side. It is kept from one file to the next.
pub trait SideMapper: Send {
    /// Reads one file. Each call of `emit` takes whole lines.
    fn map_file(
        &mut self,
        file: &mut LineReader<impl Read>,
        emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()>;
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
    /// Runs the right mapper on each file of the task.
    pub fn map_files(
        &self,
        mappers: &mut PerSide<impl SideMapper>,
        input: &mut Input,
        mut emit: impl FnMut(&[u8]) -> io::Result<()> + Send,
    ) -> Result<()> {
        input.part_files();
        loop {
            match self.of_current_file()? {
                Belongs::To(side) => mappers[side].map_file(input, &mut emit)?,
                Belongs::ToBoth => map_twice(mappers, input, &mut emit)?,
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

/// Maps a file that is on both sides. They may read it in different ways, so each mapper runs on a
/// thread of its own and gets a copy of the stream through a pipe.
fn map_twice(
    mappers: &mut PerSide<impl SideMapper>,
    input: &mut Input,
    emit: impl FnMut(&[u8]) -> io::Result<()> + Send,
) -> Result<()> {
    let emit = &Mutex::new(emit);
    std::thread::scope(|scope| {
        let mut pipes = Vec::new();
        let mut threads = Vec::new();
        for mapper in [&mut mappers.left, &mut mappers.right] {
            let (source, pipe) = io::pipe()?;
            pipes.push(pipe);
            threads.push(scope.spawn(move || {
                mapper.map_file(&mut LineReader::new(source), |lines| emit.lock().unwrap()(lines))
            }));
        }
        while let Some(chunk) = input.next_chunk(protocol::whole_lines)? {
            // A mapper that has stopped reading has an error, which its thread returns.
            if pipes.iter_mut().any(|pipe| pipe.write_all(chunk).is_err()) {
                break;
            }
        }
        drop(pipes);
        threads.into_iter().try_for_each(|thread| thread.join().expect("a mapper does not panic"))
    })
}
