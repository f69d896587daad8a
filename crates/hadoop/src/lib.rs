//! The engine for a cluster: ship, submit, follow.
//!
//! [`HadoopEngine`] does everything through the user's own `hadoop` command, so that it inherits
//! the site's configuration and credentials. Each call starts a JVM, which is why files are listed,
//! copied and removed in bulk.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod client;
mod engine;
mod inputs;
mod installation;
mod log;
mod storage;
mod submit;

pub use engine::{HadoopEngine, Settings, defaults};
