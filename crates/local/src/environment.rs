//! The properties that a task finds in its environment.

use job::TaskId;
use job::properties::{JOB_NAME, MAPPERS, REDUCERS, TIMEOUT};
use protocol::task::variable_name;

use crate::task::Task;

/// Defaults of Hadoop's that scripts are known to read.
const DEFAULTS: [(&str, &str); 2] = [(JOB_NAME, "streaming"), (TIMEOUT, "600000")];

/// Linux refuses to start a program with a variable of 128 KiB.
const MAX_VALUE_BYTES: usize = 100 << 10;

/// The job's properties, and then those that describe the task.
pub fn of(task: &Task) -> Vec<(String, String)> {
    let (shared, plan, number) = (task.shared, task.shared.plan, task.number());
    let mut variables = Vec::new();
    let mut set = |names: &[&str], value: String| {
        variables.extend(names.iter().map(|name| (variable_name(name), value.clone())));
    };
    for (name, value) in DEFAULTS.into_iter().chain(plan.properties.iter()) {
        if value.len() <= MAX_VALUE_BYTES {
            set(&[name], value.to_owned());
        }
    }
    let is_map = matches!(task.id, TaskId::Map(_));
    let id = format!("{}_{}_{number:06}", shared.job_id, if is_map { 'm' } else { 'r' });
    set(&[MAPPERS], shared.splits.len().to_string());
    set(&[REDUCERS], plan.reducers.to_string());
    // These go by their old names too.
    set(&["mapreduce.job.id", "mapred.job.id"], format!("job_{}", shared.job_id));
    set(&["mapreduce.task.id", "mapred.tip.id"], format!("task_{id}"));
    set(&["mapreduce.task.attempt.id", "mapred.task.id"], format!("attempt_{id}_{}", task.attempt));
    set(&["mapreduce.task.partition", "mapred.task.partition"], number.to_string());
    set(&["mapreduce.task.ismap", "mapred.task.is.map"], is_map.to_string());
    set(
        &["mapreduce.task.output.dir", "mapred.work.output.dir"],
        format!("file:{}", task.folders.output().display()),
    );
    if let Some(first) = task.split.map(|split| &split.slices[0]) {
        set(
            &["mapreduce.map.input.file", "map.input.file"],
            format!("file:{}", first.file.path.display()),
        );
        set(&["mapreduce.map.input.start", "map.input.start"], first.range.start.to_string());
        set(&["mapreduce.map.input.length", "map.input.length"], first.len().to_string());
    }
    variables
}
