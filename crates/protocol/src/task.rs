//! What the engine tells a task through its environment. In a pipe, most answers are `None`.

use std::env;
use std::io;
use std::ops::Range;

use crate::frames;
use crate::text::parse_size;

/// The variable that holds the task's share of the memory budget.
pub const MEMORY_VARIABLE: &str = "TABMILL_TASK_MEMORY";

/// The variable that tells a task in which form to print its rows.
#[doc(hidden)]
pub const PRINT_VARIABLE: &str = "TABMILL_PRINT";

/// The variable that lists, for each map task of a job on a cluster, the place of its split.
#[doc(hidden)]
pub const ORDER_VARIABLE: &str = "TABMILL_SPLIT_ORDER";

/// Its value where that is not known.
#[doc(hidden)]
pub const UNKNOWN_ORDER: &str = "unknown";

/// The property with the number of lines before a split, for one that is a piece of a stream.
#[doc(hidden)]
pub const LINES_BEFORE: &str = "tabmill.input.lines.before";

/// The share of a task that is told of none. It leaves room for the JVM in YARN's default
/// container of 1 GiB.
#[doc(hidden)]
pub const DEFAULT_MEMORY: usize = 256 << 20;

/// The variable that carries a job property: `mapreduce.job.name` is `mapreduce_job_name`.
pub fn variable_name(property: &str) -> String {
    property.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// A job property, by its dotted name.
pub fn property(name: &str) -> Option<String> {
    env::var_os(variable_name(name)).map(|value| value.to_string_lossy().into_owned())
}

/// Whether Hadoop or `tabmill` started this process, rather than a shell.
pub fn under_engine() -> bool {
    partition().is_some()
}

/// The task's number among the mappers or among the reducers, from 0.
pub fn partition() -> Option<usize> {
    property("mapreduce.task.partition")?.parse().ok()
}

/// The place of a mapper's split in the order of the input. Hadoop numbers its map tasks from the
/// longest split down, so there it is known only in a job that sets `tabmill.map.first`.
#[doc(hidden)]
pub fn place_of_split() -> Option<usize> {
    let number = partition()?;
    let Ok(order) = env::var(ORDER_VARIABLE) else { return Some(number) };
    order.split(',').nth(number)?.parse().ok()
}

/// The number of reducers in the job.
pub fn reducers() -> Option<usize> {
    property("mapreduce.job.reduces")?.parse().ok()
}

/// The URI of a mapper's input, such as `file:/data/a.txt`. It is not percent-encoded.
pub fn input_file() -> Option<String> {
    frames::later_file().or_else(|| property("mapreduce.map.input.file"))
}

/// Where a mapper's split starts in its file. It is 0 for the split that has the first line.
pub fn input_start() -> Option<u64> {
    // The property describes a task's first file. Any later one is read from its beginning.
    if frames::later_file().is_some() {
        return Some(0);
    }
    property("mapreduce.map.input.start")?.parse().ok()
}

/// The bytes of its file that a mapper's split has. It is `None` for a file that is read whole.
#[doc(hidden)]
pub fn input_range() -> Option<Range<u64>> {
    if frames::later_file().is_some() {
        return None;
    }
    let start = input_start()?;
    let length: u64 = property("mapreduce.map.input.length")?.parse().ok()?;
    Some(start..start + length)
}

/// What a pipeline's `task-print` says, a value to a line, if this task is to print its own rows.
/// Only a command that declares [`Printing`](crate::capabilities::Capability::Printing) gets it.
pub fn printed_form() -> Option<String> {
    env::var(PRINT_VARIABLE).ok()
}

/// The bytes that this process may use in all: [`MEMORY_VARIABLE`], or else 256 MiB.
pub fn memory() -> io::Result<usize> {
    let Some(text) = env::var_os(MEMORY_VARIABLE) else { return Ok(DEFAULT_MEMORY) };
    parse_size(&text.to_string_lossy()).map_err(|problem| {
        io::Error::new(io::ErrorKind::InvalidInput, format!("{MEMORY_VARIABLE}: {problem}"))
    })
}
