//! The one way out.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

pub type Outcome = Result<(), Failure>;

/// An error with its exit status, which is 1 unless it says otherwise.
pub struct Failure {
    pub status: u8,
    pub error: anyhow::Error,
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure { status: 1, error: error.into() }
    }
}

/// Something that was wrong before anything ran.
pub fn wrong_call(error: anyhow::Error) -> Failure {
    Failure { status: 2, error }
}

pub fn report(outcome: Outcome) -> ExitCode {
    let Err(Failure { status, error }) = outcome else { return ExitCode::SUCCESS };
    protocol::report::log(&format!("tabmill: {error:#}"));
    ExitCode::from(status)
}

/// Ends a command whose result is `text`. A reader that leaves early is no error.
pub fn print(text: &str) -> Outcome {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written.context("cannot write to stdout")?),
    }
}
