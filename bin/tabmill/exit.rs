//! The one way out: every subcommand returns an [`Outcome`], which becomes a message and a status.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use pipeline::WrongCall;
use protocol::text::{printable_lines, room_advice};

use crate::correction;

/// The exit status of a run that began and failed.
const FAILED: u8 = 1;
/// The exit status for a mistake in the call, which was found before anything ran.
const WRONG_CALL: u8 = 2;

pub type Outcome = Result<(), Failure>;

/// An error with its exit status.
pub struct Failure {
    pub status: u8,
    pub error: anyhow::Error,
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        let error = error.into();
        let status = if error.is::<WrongCall>() { WRONG_CALL } else { FAILED };
        Failure { status, error }
    }
}

/// Marks an error as a mistake in the call.
pub fn wrong_call(error: anyhow::Error) -> Failure {
    Failure { status: WRONG_CALL, error }
}

/// Prints the error, if there is one. It may quote any name, so control characters are escaped.
pub fn report(outcome: Outcome) -> ExitCode {
    let Err(Failure { status, error }) = outcome else { return ExitCode::SUCCESS };
    let mut message = job::message(&error);
    if let Some(advice) = error.downcast_ref::<io::Error>().and_then(room_advice)
        && !message.contains(advice)
    {
        message += &format!("; {advice}, or {}", job::ANOTHER_PLACE);
    }
    if let Some(advice) = correction::for_message(&message) {
        message += &format!("\n{advice}");
    }
    protocol::report::log(&format!("tabmill: {}", printable_lines(&message)));
    ExitCode::from(status)
}

/// Ends a command whose result is `text`. A reader that leaves early is no error.
pub fn print(text: &str) -> Outcome {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written.context("cannot write to stdout")?),
    }
}
