//! The ways to run a pattern that must not change its answer.

use proptest::prelude::*;
use proptest::sample::select;

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

#[derive(Clone, Debug)]
pub struct Shape {
    split_size: usize,
    reducers: usize,
    memory: &'static str,
    combiners: usize,
    has_hints: bool,
}

impl Shape {
    pub fn any() -> impl Strategy<Value = Shape> {
        (150..2000usize, 1..5usize, select(&["2K", "16K", "64M"]), 0..4usize, any::<bool>())
            .prop_map(|(split_size, reducers, memory, combiners, has_hints)| Shape {
                split_size,
                reducers,
                memory,
                combiners,
                has_hints,
            })
    }

    pub fn without_combiner(self) -> Shape {
        Shape { combiners: 0, ..self }
    }

    pub fn with_room(self) -> Shape {
        Shape { memory: "64M", ..self }
    }

    pub fn flags(&self) -> String {
        format!(
            "--split-size {} --reducers {} --memory {}",
            self.split_size, self.reducers, self.memory
        )
    }

    /// `tabmill run` with a built-in pipeline's name and arguments.
    pub fn run(&self, _sandbox: &Sandbox, call: &str) -> String {
        let switch = if self.has_hints { "" } else { NO_CAPABILITIES };
        format!("tabmill run {call} {switch} {}", self.flags())
    }

    /// The rest of a job in a pipe, after its mappers.
    pub fn pipe(&self, maps: &str, pattern: &str, flags: &str) -> String {
        let combines = format!(" | sort | mr-{pattern} combine {flags}").repeat(self.combiners);
        format!(
            "export TABMILL_TASK_MEMORY={}; {maps}{combines} | sort | mr-{pattern} reduce {flags}",
            self.memory
        )
    }

    /// Runs a pattern over `in.tsv`, as a pipeline and in a pipe.
    #[track_caller]
    pub fn check(&self, sandbox: &Sandbox, pattern: &str, flags: &str, wanted: &str) {
        sandbox.prints(&self.run(sandbox, &format!("{pattern} in.tsv {flags}")), wanted);
        self.check_pipe(sandbox, pattern, flags, wanted);
    }

    #[track_caller]
    pub fn check_pipe(&self, sandbox: &Sandbox, pattern: &str, flags: &str, wanted: &str) {
        let maps =
            format!("for n in 1 2 3; do split -n l/$n/3 in.tsv | mr-{pattern} map {flags}; done");
        sandbox.prints(&self.pipe(&maps, pattern, flags), wanted);
    }
}

pub fn table<Row: IntoIterator<Item: ToString>>(rows: impl IntoIterator<Item = Row>) -> String {
    let line = |row: Row| {
        row.into_iter().map(|field| field.to_string()).collect::<Vec<_>>().join("\t") + "\n"
    };
    rows.into_iter().map(line).collect()
}

pub fn tenths(count: i64) -> String {
    (count as f64 / 10.0).to_string()
}
