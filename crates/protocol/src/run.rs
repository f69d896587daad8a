//! The `main` of a task: sets up stdin and stdout, runs the work, and reports how it ended.

use std::error::Error;
use std::io::{self, StdinLock, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::frames::Frames;
use crate::raw::RawEndings;
use crate::tally::{self, Tally};
use crate::text::printable_lines;
use crate::{LineReader, Output, heartbeat, report, task};

/// A task's stdin.
pub type Input = LineReader<StdinLock<'static>>;

type Failure = Box<dyn Error + Send + Sync>;

/// Runs `work` on stdin and stdout, and turns its result into an exit status.
///
/// Input that `work` leaves is read to its end, since Hadoop fails a task that stops early. An
/// error is printed once on stderr, with its control characters escaped, and gives status 1. A
/// closed stdout ends the task quietly. While `work` uses the processor, the engine is told that
/// the task is not hung.
pub fn run<E: Into<Failure>>(
    work: impl FnOnce(&mut Input, &mut Output) -> Result<(), E>,
) -> ExitCode {
    run_without_input(|output| -> Result<(), Failure> {
        let frames = Frames::if_wanted(&mut io::stdin())?;
        let mut input = LineReader::new(io::stdin().lock());
        input.frames = frames;
        input.raw_endings = RawEndings::if_wanted();
        input.tally = Tally::Input.if_wanted();
        if task::under_engine() {
            heartbeat::start()?;
        } else {
            // An engine drops the byte order mark at the start of a file. In a pipe nothing does.
            input.drop_bom();
        }
        work(&mut input, output).map_err(Into::into)?;
        if !input.is_abandoned && input.next_file() {
            return Err("the task stopped at the end of a file, but it was given more".into());
        }
        output.flush()?;
        match input.substitute.take() {
            // Only a pipe from an engine must be read to its end.
            Some(_) if input.is_abandoned => 0,
            None if input.is_abandoned && !task::under_engine() => 0,
            Some(text) => {
                io::copy(&mut text.into_inner().expect("it is never locked"), &mut io::sink())?
            }
            None => io::copy(&mut input.into_inner(), &mut io::sink())?,
        };
        tally::report();
        Ok(())
    })
}

/// As [`run`], for a command that is no task and leaves stdin alone.
#[doc(hidden)]
pub fn run_without_input<E: Into<Failure>>(
    work: impl FnOnce(&mut Output) -> Result<(), E>,
) -> ExitCode {
    match write_to_stdout(work) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            report::log(&printable_lines(&message(&*failure)));
            ExitCode::FAILURE
        }
    }
}

fn write_to_stdout<E: Into<Failure>>(
    work: impl FnOnce(&mut Output) -> Result<(), E>,
) -> Result<(), Failure> {
    let mut output = Output::stdout()?;
    let outcome = work(&mut output).map_err(Into::into).and_then(|()| Ok(output.finish()?));
    // A reader that has seen enough, as `head` has, makes the next write fail. That is no error.
    if output.reader_left() { Ok(()) } else { outcome }
}

/// The program's name, the error and each of its causes, with colons between them.
fn message(error: &dyn Error) -> String {
    let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let mut message = program.file_name().unwrap_or_default().display().to_string();
    for cause in std::iter::successors(Some(error), |&error| error.source()) {
        message += &format!(": {cause}");
    }
    message
}
