//! Runs the jobs of a plan on an engine, and delivers the result.

mod fingerprint;
mod finish;
mod jobs;
mod kept_runs;
mod preflight;
mod printing;
mod reported;
mod resume;
mod resume_cluster;
mod rounds;
mod runner;
mod side_by_side;
mod stages;
mod streaming;
mod task_logs;

pub use kept_runs::KeptRun;
pub use stages::{rehearse, run};
