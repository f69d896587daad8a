//! The properties that a task finds in its environment, as Hadoop Streaming sets them.

use std::path::Path;

use job::TaskId;
use job::properties::{JOB_NAME, MAPPERS, MAX_VARIABLE_BYTES, REDUCERS, TIMEOUT};
use protocol::task::{LINES_BEFORE, variable_name};

use super::running_job::RunningJob;
use crate::input::Extent;
use crate::plan::DEFAULT_TIMEOUT_MILLISECONDS;

/// The variables for an attempt that writes to the folder `output`. Of two with the same name,
/// the later one holds.
pub fn of_task(job: &RunningJob, id: TaskId, attempt: u32, output: &Path) -> Vec<(String, String)> {
    let mut environment = Environment::default();
    environment.describe_job(job);
    environment.describe_attempt(job.id, id, attempt);
    let output = format!("file:{}", output.display());
    environment.set_both("mapreduce.task.output.dir", "mapred.work.output.dir", output);
    if let Some(split) = job.split_of(id) {
        environment.describe_input(split.first(), &job.uri_of(split.first()));
    }
    if let Some(limit) = job.plan.longest_variable {
        environment.truncate_values(limit);
    }
    [asked_for_by_properties(job, id), environment.variables].concat()
}

fn asked_for_by_properties(job: &RunningJob, id: TaskId) -> Vec<(String, String)> {
    let inherited = |name: &str| match name {
        "PATH" => job.workspace.search_path.to_str().map(str::to_owned),
        // A cluster's value is the task's folder, in which every command runs.
        "PWD" => Some(".".to_owned()),
        _ => job.settings.inherited_variable(name)?.into_string().ok(),
    };
    job::task_variables::of_task(&job.plan.properties, id, inherited)
}

#[derive(Default)]
struct Environment {
    variables: Vec<(String, String)>,
}

impl Environment {
    fn set(&mut self, property: &str, value: impl ToString) {
        self.variables.push((variable_name(property), value.to_string()));
    }

    /// Sets a property that scripts also know by its name from Hadoop 1.
    fn set_both(&mut self, property: &str, old_name: &str, value: impl ToString) {
        self.set(property, value.to_string());
        self.set(old_name, value);
    }

    fn truncate_values(&mut self, chars: usize) {
        for (_, value) in &mut self.variables {
            *value = value.chars().take(chars).collect();
        }
    }

    fn describe_job(&mut self, job: &RunningJob) {
        // Scripts are known to read these two of Hadoop's defaults.
        self.set(JOB_NAME, "streaming");
        self.set(TIMEOUT, DEFAULT_TIMEOUT_MILLISECONDS);
        for (name, value) in job.plan.properties.iter().filter(|(_, value)| !value.is_empty()) {
            if value.len() <= MAX_VARIABLE_BYTES {
                self.set(name, value);
            }
        }
        self.set(MAPPERS, job.splits.count());
        self.set(REDUCERS, job.plan.reducers);
        self.set_both("mapreduce.job.id", "mapred.job.id", format!("job_{}", job.id));
    }

    fn describe_attempt(&mut self, job_id: &str, id: TaskId, attempt: u32) {
        let task = format!("{job_id}_{}", id.as_hadoop());
        self.set_both("mapreduce.task.id", "mapred.tip.id", format!("task_{task}"));
        let attempt = format!("attempt_{task}_{attempt}");
        self.set_both("mapreduce.task.attempt.id", "mapred.task.id", attempt);
        self.set_both("mapreduce.task.partition", "mapred.task.partition", id.number());
        self.set_both("mapreduce.task.ismap", "mapred.task.is.map", matches!(id, TaskId::Map(_)));
    }

    fn describe_input(&mut self, extent: &Extent, uri: &str) {
        self.set_both("mapreduce.map.input.file", "map.input.file", uri);
        self.set_both("mapreduce.map.input.start", "map.input.start", extent.start());
        self.set_both("mapreduce.map.input.length", "map.input.length", extent.len());
        if let Some(origin) = &extent.origin {
            self.set(LINES_BEFORE, origin.lines_before);
        }
    }
}
