//! The aggregates that need a group's values in order: the median, percentiles, the mode and the list.
//!
//! No state of bounded size gives these exactly. So a mapper sends each value of a group with its
//! count, and the reducer adds those up in a histogram that spills to disk when it must.
//! Aggregates of the same column share all of that.

mod buffer;
mod by_group;
mod histogram;
mod packet;
mod statistic;
mod words;

pub use buffer::ValueBuffer;
pub use histogram::Histogram;
pub use statistic::{Finisher, Statistic};
