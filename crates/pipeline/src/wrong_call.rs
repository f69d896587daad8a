//! Tells a wrong call from a failed run, which have different exit statuses.

use std::fmt;

use anyhow::{Error, anyhow};

/// The context of an error in what the user asked for, as opposed to one in the data or in a job.
/// It adds nothing to the error's message.
#[derive(Debug)]
pub struct WrongCall;

impl fmt::Display for WrongCall {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

/// The error with another message, if `reword` gives one. A wrong call stays a wrong call.
pub fn reworded(error: Error, reword: impl FnOnce(&str) -> Option<String>) -> Error {
    match reword(&job::message(&error)) {
        Some(message) if error.is::<WrongCall>() => anyhow!(message).context(WrongCall),
        Some(message) => anyhow!(message),
        None => error,
    }
}
