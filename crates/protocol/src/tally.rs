//! Counts lines on the engine's behalf.
//!
//! With raw input or direct output, a task's lines pass the engine unseen. So that the job's record
//! counts stay right, the engine asks the task to count them and to report them as a counter.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::line_endings::count_lines;
use crate::report;

/// The group of the counters that an engine keeps by itself.
pub const GROUP: &str = "Map-Reduce Framework";

/// The counter in that group for the bytes of sorted runs that have gone to files.
pub const SPILLED_BYTES: &str = "Spilled bytes";

static INPUT_LINES: AtomicU64 = AtomicU64::new(0);
static OUTPUT_LINES: AtomicU64 = AtomicU64::new(0);

/// The count of the lines of stdin or of stdout.
#[derive(Clone, Copy)]
pub enum Tally {
    Input,
    Output,
}

impl Tally {
    /// The variable that the engine sets if it wants this count. Its value is the counter's name.
    pub const fn variable(self) -> &'static str {
        match self {
            Tally::Input => "TABMILL_COUNT_INPUT",
            Tally::Output => "TABMILL_COUNT_OUTPUT",
        }
    }

    pub(crate) fn if_wanted(self) -> Option<Tally> {
        if std::env::var_os(self.variable()).is_some() { Some(self) } else { None }
    }

    /// Counts the line endings in `bytes`.
    pub(crate) fn add(self, bytes: &[u8]) {
        self.add_count(count_lines(bytes));
    }

    pub(crate) fn add_count(self, lines: u64) {
        self.lines().fetch_add(lines, Relaxed);
    }

    fn lines(self) -> &'static AtomicU64 {
        match self {
            Tally::Input => &INPUT_LINES,
            Tally::Output => &OUTPUT_LINES,
        }
    }
}

/// Reports the counts that the engine has asked for.
pub(crate) fn report() {
    for tally in [Tally::Input, Tally::Output] {
        if let Ok(name) = std::env::var(tally.variable()) {
            report::counter(GROUP, &name, tally.lines().load(Relaxed) as i64);
        }
    }
}
