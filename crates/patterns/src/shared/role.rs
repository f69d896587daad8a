//! The usual roles of an executable, and the way to run a mapper over records.

use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use decompress::{Reader, stdin};
use protocol::stored::Stored;
use protocol::{Input, Output, task};

use super::plan::Planning;
use super::status::Status;
use super::{own_runs, parts, printing};

/// The roles of a pattern over records whose job has a combiner. All take the same flags.
#[derive(clap::Subcommand)]
pub enum Role<Flags: clap::Args> {
    /// Turn the input into keyed lines
    Map(Flags),
    /// Shrink sorted keyed lines, keeping their form; may run any number of times
    Combine(Flags),
    /// Turn sorted keyed lines into the result
    Reduce(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The roles of a pattern over plain text, which has no table to probe.
#[derive(clap::Subcommand)]
pub enum TextRole<Flags: clap::Args> {
    /// Turn the input into keyed lines
    Map(Flags),
    /// Shrink sorted keyed lines, keeping their form; may run any number of times
    Combine(Flags),
    /// Turn sorted keyed lines into the result
    Reduce(Flags),
}

/// The whole `main` of a mapper that reads records.
///
/// A reader usually takes all the files that share a task. If each file names its own columns, it
/// takes only one, and `map` runs again for the next, as if that were a task of its own.
pub fn run_mapper<Flags>(
    map: fn(&Flags, &mut Input, &mut Output) -> Result<()>,
    flags: &Flags,
) -> ExitCode {
    run_on_user_data(|input, output| {
        map(flags, input, output)?;
        while input.next_file() {
            map(flags, input, output)?;
        }
        anyhow::Ok(())
    })
}

/// As [`protocol::run`], for a role whose stdin is a user's file, which may be compressed.
pub fn run_on_user_data(work: impl FnOnce(&mut Input, &mut Output) -> Result<()>) -> ExitCode {
    let text = match text_of_stdin() {
        Ok(text) => text,
        Err(error) => return protocol::run_without_input(|_| Err(error)),
    };
    run_task(|input, output| {
        if let Some(text) = text {
            input.substitute(text);
            if task::input_start().unwrap_or(0) == 0 {
                input.drop_bom();
            }
        }
        work(input, output)
    })
}

/// As [`protocol::run`], for any role that may be asked to [print](super::printing) its rows, or to
/// sort or merge its [own runs](super::own_runs).
pub fn run_task(work: impl FnOnce(&mut Input, &mut Output) -> Result<()>) -> ExitCode {
    let status = Status::default();
    status.or(protocol::run(|input, output| {
        printing::begin_task(output)?;
        own_runs::begin_task(input, output)?;
        status.watch(work(input, output))
    }))
}

/// The text that stdin stands for, unless that is to be read as it comes.
fn text_of_stdin() -> Result<Option<Reader>> {
    let text = if !task::under_engine() {
        stdin::unpacked()
    } else if let Some(stored) = Stored::if_wanted()? {
        stdin::of_stored(stored).map(Some)
    } else if task::input_start() == Some(0) {
        stdin::refuse_compressed().map(|()| None)
    } else {
        // A split from the middle of a file may start with any bytes.
        Ok(None)
    };
    Ok(text.map_err(cannot_read)?.map(|text| Box::new(Named(text)) as Reader))
}

/// Names the input in each error of reading it.
struct Named(Reader);

impl Read for Named {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(cannot_read)
    }
}

fn cannot_read(error: io::Error) -> io::Error {
    let uri = task::input_file().unwrap_or_else(|| "stdin".to_owned());
    parts::cannot_read(Path::new(uri.strip_prefix("file:").unwrap_or(&uri)), error)
}
