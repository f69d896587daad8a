//! A job's mapper, combiner or reducer, with the way that its pairs become lines and back.

use super::classes::Worker;
use super::pair::{Join, PairParser};
use super::role::Role;

pub struct Stage<'a> {
    pub role: Role,
    pub worker: Worker<'a>,
    /// How pairs are written to a command. A Java class takes them as they are.
    pub input: Join,
    /// How a command's lines are cut into pairs.
    pub output: PairParser,
}
