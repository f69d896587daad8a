//! The probe: all guessing about an input, so that mappers need do none.
//!
//! It looks at the start of a few files, and completes the description that the user's flags give.
//! It knows files, and no pattern: a pattern's plan tells it only which columns must exist.

mod guess;
mod head;
mod listing;
mod paths;
mod probed;
mod sample;
mod settle;

pub use listing::Listed;
pub use probed::{Probed, ResultColumn};
pub use sample::Sample;
pub use settle::{has_column, probe};
