//! The engine for a cluster: it ships a job's files, submits the job and follows it to its end.
//!
//! [`HadoopEngine`] does everything through the user's own `hadoop` command, so that it inherits
//! the site's configuration and credentials. Each call starts a JVM, which is why files are listed,
//! copied and removed in bulk.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod catalog;
mod client;
mod containers;
mod engine;
mod failure;
mod installation;
mod links;
mod listing;
mod log;
mod merging;
mod parts;
mod site;
mod starts;
mod storage;
mod submit;
mod task_stderr;
mod uploads;

pub use engine::{HadoopEngine, Settings, defaults};
