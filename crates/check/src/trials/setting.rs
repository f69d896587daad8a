//! What all runs of the jobs under check have in common, and what sets one apart.

use std::cell::OnceCell;
use std::sync::Arc;

use super::changes::Change;
use super::environment::{Environment, Variable};
use super::seen::Seen;
use crate::request::Request;
use crate::sample::Sample;

/// How one attempt differs from the plain run.
#[derive(Clone, Copy)]
pub struct Variation<'a> {
    pub(super) change: &'a Change,
    /// The one job that gets the change, if not all do, and the plain run that the others follow.
    pub(super) only: Option<(&'a str, &'a Seen)>,
    /// Those of the user's own variables that the change lets through, if not all.
    pub(super) variables: Option<&'a [Variable]>,
    /// Whether a command that fails has its input searched, which may take a minute.
    pub(super) searches: bool,
}

impl<'a> Variation<'a> {
    pub fn of(change: &'a Change) -> Variation<'a> {
        Variation { change, only: None, variables: None, searches: false }
    }

    /// `plain` is the run that all other jobs follow.
    pub fn only_in(self, job: &'a str, plain: &'a Seen) -> Variation<'a> {
        Variation { only: Some((job, plain)), ..self }
    }

    pub fn with_variables(self, variables: &'a [Variable]) -> Variation<'a> {
        Variation { variables: Some(variables), ..self }
    }
}

/// What all attempts have in common.
pub struct Setting<'a> {
    pub request: &'a Request<'a>,
    pub sample: Arc<Sample>,
    pub environment: Environment,
    /// Whether each job gets the files that it names, because the user says that nodes have them.
    pub ships_mentioned_files: bool,
    /// The URIs of the user's files. Some are links, whose names must not change between attempts.
    pub(super) imported: OnceCell<Vec<String>>,
}
