//! Counts the lines that a hint lets pass unseen by the engine, so that it can still report them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{count_lines, report};

/// Each holds the name of one of the engine's counters, if it wants that direction counted.
pub const VARIABLES: [&str; 2] = ["TABMILL_COUNT_INPUT", "TABMILL_COUNT_OUTPUT"];
pub const GROUP: &str = "Map-Reduce Framework";

static LINES: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

#[derive(Clone, Copy)]
pub(crate) enum Tally {
    Input,
    Output,
}

impl Tally {
    pub fn if_wanted(self) -> Option<Tally> {
        std::env::var_os(VARIABLES[self as usize]).map(|_| self)
    }

    pub fn add(self, bytes: &[u8]) {
        LINES[self as usize].fetch_add(count_lines(bytes), Relaxed);
    }
}

pub(crate) fn report() {
    for (variable, lines) in VARIABLES.iter().zip(&LINES) {
        if let Ok(name) = std::env::var(variable) {
            report::counter(GROUP, &name, lines.load(Relaxed) as i64);
        }
    }
}
