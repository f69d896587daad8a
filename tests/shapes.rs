//! The ways to run a pattern that must not change its answer.
//!
//! A property test draws a [`Shape`] along with its rows, and compares the result with a model.

use proptest::prelude::*;
use proptest::sample::select;

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

/// The small budgets make a few hundred rows flush and spill.
const BUDGETS: [&str; 3] = ["2K", "16K", AMPLE_BUDGET];
const AMPLE_BUDGET: &str = "64M";

#[derive(Clone, Debug)]
pub struct Shape {
    split_size: usize,
    reducers: usize,
    memory: &'static str,
    /// How many times the combiner runs in a pipe.
    combiners: usize,
    /// Whether the engine uses what the executables declare, or treats them as Hadoop would.
    uses_capabilities: bool,
}

impl Shape {
    pub fn any() -> impl Strategy<Value = Shape> {
        let parts = (150..2000usize, 1..5usize, select(&BUDGETS), 0..4usize, any::<bool>());
        parts.prop_map(|(split_size, reducers, memory, combiners, uses_capabilities)| Shape {
            split_size,
            reducers,
            memory,
            combiners,
            uses_capabilities,
        })
    }

    /// For a pattern that has no combiner.
    pub fn without_combiner(self) -> Shape {
        Shape { combiners: 0, ..self }
    }

    /// For a pattern that refuses to run in a tiny budget.
    pub fn with_room(self) -> Shape {
        Shape { memory: AMPLE_BUDGET, ..self }
    }

    /// The flags that give a run of `tabmill` this shape.
    pub fn flags(&self) -> String {
        let Shape { split_size, reducers, memory, .. } = self;
        format!("--split-size {split_size} --reducers {reducers} --memory {memory}")
    }

    /// The command that runs `call`, which is a built-in pipeline's name and its arguments.
    pub fn run(&self, call: &str) -> String {
        let switch = if self.uses_capabilities { "" } else { NO_CAPABILITIES };
        format!("tabmill run {call} {switch} {}", self.flags())
    }

    /// The command for a job in a plain pipe. `maps` is the command that runs its mappers.
    pub fn pipe(&self, maps: &str, pattern: &str, flags: &str) -> String {
        let combines = format!(" | sort | mr-{pattern} combine {flags}").repeat(self.combiners);
        let reduce = format!(" | sort | mr-{pattern} reduce {flags}");
        format!("export TABMILL_TASK_MEMORY={}; {maps}{combines}{reduce}", self.memory)
    }

    /// Requires that a pattern prints `wanted` for `in.tsv`, both as a pipeline and in a pipe.
    #[track_caller]
    pub fn check(&self, sandbox: &Sandbox, pattern: &str, flags: &str, wanted: &str) {
        sandbox.prints(&self.run(&format!("{pattern} in.tsv {flags}")), wanted);
        self.check_pipe(sandbox, pattern, flags, wanted);
    }

    /// Requires that a pattern prints `wanted` in a pipe, with `in.tsv` split among three mappers.
    #[track_caller]
    pub fn check_pipe(&self, sandbox: &Sandbox, pattern: &str, flags: &str, wanted: &str) {
        let maps =
            format!("for n in 1 2 3; do split -n l/$n/3 in.tsv | mr-{pattern} map {flags}; done");
        sandbox.prints(&self.pipe(&maps, pattern, flags), wanted);
    }
}

/// Rows as TSV.
pub fn table<Row: IntoIterator<Item: ToString>>(rows: impl IntoIterator<Item = Row>) -> String {
    let mut text = String::new();
    for row in rows {
        let fields: Vec<_> = row.into_iter().map(|field| field.to_string()).collect();
        text += &fields.join("\t");
        text.push('\n');
    }
    text
}

/// So many tenths, spelt as Tabmill writes a number. A model can then add whole numbers.
pub fn tenths(count: i64) -> String {
    (count as f64 / 10.0).to_string()
}
