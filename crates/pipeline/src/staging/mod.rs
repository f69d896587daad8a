//! From what a user names as input to files that an engine and a `let` command can read.
//!
//! It knows files, codecs and encodings, and nothing of the records in them.

mod copies;
mod finding;
mod inputs;
mod listing;
mod locations;
mod text;

pub use copies::{Stager, TaskSite};
pub use inputs::Inputs;
pub use listing::Listings;
pub use locations::{Item, Locations};
pub use text::Text;
