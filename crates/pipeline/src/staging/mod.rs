//! From what a user names as input to files that an engine and a `let` command can read.
//!
//! It knows files, codecs and encodings, and nothing of the records in them.

mod arriving;
mod copies;
mod finding;
mod inputs;
mod listing;
mod locations;
mod rereading;
mod stager;
mod tail;
mod text;

pub use inputs::{Inputs, Original};
pub use listing::{Coming, Listings};
pub use locations::{Item, Locations};
pub use rereading::worth_unpacking;
pub use stager::{Obstacle, Stager, TaskSite};
pub use text::Text;
