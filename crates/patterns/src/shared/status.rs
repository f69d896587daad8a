//! The exit status of a role that may find a mistake in an expression.

use std::cell::Cell;
use std::process::ExitCode;

use anyhow::Result;
use record::WrongExpression;

/// The status of a wrong command line, by which a pipeline tells it from bad data.
const WRONG_CALL: u8 = 2;

/// An expression can be checked only once the names of a table are known, long after clap has
/// passed the command line. This gives such a mistake the status that clap would have.
#[derive(Default)]
pub struct Status {
    is_wrong_call: Cell<bool>,
}

impl Status {
    pub fn watch<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|error| self.is_wrong_call.set(error.is::<WrongExpression>()))
    }

    pub fn or(&self, usual: ExitCode) -> ExitCode {
        if self.is_wrong_call.get() { ExitCode::from(WRONG_CALL) } else { usual }
    }
}
