//! How the local engine keeps its cores busy, which must never show in the rows.

mod divided;
mod joins;
mod side_by_side;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// The job with this name in the file `stats`.
fn stats_of(sandbox: &Sandbox, name: &str) -> Value {
    let stats: Value = serde_json::from_slice(&sandbox.read("stats")).unwrap();
    let job = stats["jobs"].as_array().unwrap().iter().find(|job| job["name"] == name);
    job.unwrap_or_else(|| panic!("no job {name} in {stats}")).clone()
}

/// `kind` is `map` or `reduce`.
fn count_tasks(job: &Value, kind: &str) -> usize {
    job["tasks"].as_array().unwrap().iter().filter(|task| task["kind"] == kind).count()
}
