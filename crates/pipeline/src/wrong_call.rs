//! Tells a wrong call from a failed run, which have different exit statuses.

use std::fmt;

/// The context of an error in what the user asked for, as opposed to one in the data or in a job.
/// It adds nothing to the error's message.
#[derive(Debug)]
pub struct WrongCall;

impl fmt::Display for WrongCall {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}
