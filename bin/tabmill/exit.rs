//! The one way out.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use pipeline::WrongCall;

pub type Outcome = Result<(), Failure>;

/// An error with its exit status, which is 1 unless it says otherwise.
pub struct Failure {
    pub status: u8,
    pub error: anyhow::Error,
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        let error = error.into();
        Failure { status: if error.is::<WrongCall>() { 2 } else { 1 }, error }
    }
}

/// Something that was wrong before anything ran.
pub fn wrong_call(error: anyhow::Error) -> Failure {
    Failure { status: 2, error }
}

pub fn report(outcome: Outcome) -> ExitCode {
    let Err(Failure { status, error }) = outcome else { return ExitCode::SUCCESS };
    let mut message = job::message(&error);
    if let Some(advice) = error.downcast_ref().and_then(protocol::text::room_advice)
        && !message.contains(advice)
    {
        message += &format!("; {advice}, or {}", job::ANOTHER_PLACE);
    }
    protocol::report::log(&format!("tabmill: {message}"));
    ExitCode::from(status)
}

/// Ends a command whose result is `text`. A reader that leaves early is no error.
pub fn print(text: &str) -> Outcome {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written.context("cannot write to stdout")?),
    }
}
