//! What the user sees of a run, drawn from an engine's events.
//!
//! A [`Reporter`] takes the events. It shows progress, warnings and the tasks' logs as they come,
//! and gathers the figures from which it later makes the summary, the JSON and the HTML page.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod files;
mod page;
mod progress;
mod reporter;
mod stats;
mod summary;

pub use files::may_replace;
pub use reporter::{Reporter, Settings, Style};
