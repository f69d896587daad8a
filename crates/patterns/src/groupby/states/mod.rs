//! What each aggregate keeps of one group.

mod counts;
mod extremes;
mod state;
mod sums;

pub use counts::Count;
pub use extremes::{Greatest, Least, NumberExtreme, TextExtreme};
pub use state::State;
pub use sums::{Deviation, Mean, Sum, Variance};

pub use crate::shared::hyperloglog::Sketch;
