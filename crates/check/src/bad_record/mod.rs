//! Finds the line or the key at which a user's command fails, and says how to replay it.

mod replay;
mod search;
mod units;

use std::sync::Arc;

use local::{FailedTask, Hooks};

use search::Search;
use units::Units;

/// The hooks for an ordinary run. If a command fails, they search its input or else offer to.
pub fn on_failure(finds_bad_record: bool) -> Arc<dyn Hooks> {
    Arc::new(OnFailure { finds_bad_record })
}

struct OnFailure {
    finds_bad_record: bool,
}

impl Hooks for OnFailure {
    fn explain_failure(&self, task: &dyn FailedTask) -> String {
        if self.finds_bad_record {
            return find(task);
        }
        format!(
            "\n  --find-bad-record runs it again on ever less input, to find the {} to blame",
            Units::of(task).noun()
        )
    }
}

/// Searches the task's input, and returns lines to add to the message of its failure.
pub fn find(task: &dyn FailedTask) -> String {
    Search::new(task).run().unwrap_or_else(|error| format!("\n  search:  {error:#}"))
}
