//! The shim: stand-ins for `hadoop`, `hdfs`, `mapred` and `yarn`, so that a script runs unchanged.
//!
//! A stand-in is a link to `tabmill`. [`install`] makes the four links, and [`wrap`] runs a command
//! that has them first on its `PATH`. Under such a name, `tabmill` calls [`serve`]. Each call is a
//! process of its own, and all that the calls share is a plain folder, the root, which plays HDFS.
//!
//! Each module imports only from the rows below its own:
//!
//! | Modules | Job |
//! | --- | --- |
//! | `wrapper` | Putting the stand-ins in a script's way |
//! | `client` | The subcommands of the four stand-ins |
//! | `shell`, `streaming` | `hadoop fs`, and `hadoop jar` with the streaming jar |
//! | `stand_ins` | Their names, and the links that make them |
//! | `files` | From a typed path to a file. Only this knows where the root ends |
//! | `settings`, `mistake` | What a stand-in is told, and the error that has its own status |
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod client;
mod files;
mod mistake;
mod settings;
mod shell;
mod stand_ins;
mod streaming;
mod wrapper;

pub use client::serve;
pub use settings::Settings;
pub use stand_ins::{StandIn, install};
pub use wrapper::{NotStarted, wrap};
