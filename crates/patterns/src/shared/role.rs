//! The usual roles of an executable, and the way to run a mapper over records.

use std::io;
use std::process::{self, ExitCode};

use anyhow::{Context, Result};
use protocol::{Input, Output, task};

use super::plan::Planning;

const CANNOT_READ_STDIN: &str = "cannot read stdin";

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
    if let Err(error) = ensure_text_on_stdin() {
        return protocol::run_without_input(|_| Err(error));
    }
    protocol::run(work)
}

fn ensure_text_on_stdin() -> Result<()> {
    if !task::under_engine() {
        return decompress::stdin::unpack(exit_with).context(CANNOT_READ_STDIN);
    }
    // A split from the middle of a file may start with any bytes.
    if task::input_start() == Some(0) {
        let cannot_read = || format!("cannot read {}", task::input_file().unwrap_or_default());
        decompress::stdin::refuse_compressed().with_context(cannot_read)?;
    }
    Ok(())
}

/// Ends the process from the thread that unpacks stdin, with the message of any failed task.
fn exit_with(error: io::Error) -> ! {
    protocol::run_without_input(|_| Err(error).context(CANNOT_READ_STDIN));
    process::exit(1)
}
