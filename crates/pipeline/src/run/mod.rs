//! Runs the jobs of a plan on an engine, one after another, and delivers the result.

mod fingerprint;
mod finish;
mod preflight;
mod resume;
mod runner;
mod stages;
mod streaming;
mod task_logs;

pub use stages::{rehearse, run};
