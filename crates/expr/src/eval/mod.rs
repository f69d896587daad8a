//! Works out typed expressions for a batch of rows, a column at a time.
//!
//! A [`Node`] fills buffers of its own, which it uses again for each batch, and lends them out as a
//! [`Vector`]. It works only on the rows of a [`record::Mask`]. So `and`, `or` and `case` keep a row from an
//! operand that it does not need, and that might find it bad.

mod arguments;
mod buffers;
mod call;
mod call_node;
mod choice;
mod constant;
mod file_name;
mod logic;
mod read;
mod steps;
mod vector;

pub use arguments::Arguments;
pub use buffers::{MAX_TEXT_BYTES, Problem, check_length};
pub use call::{Call, Kernel, Outcome};
pub use call_node::{Argument, CallNode, Shortcut};
pub use choice::{Branch, Choice};
pub use constant::{Constant, Value};
pub use file_name::FileName;
pub use logic::Logic;
pub use read::{ReadNumbers, ReadTexts, ReadTimes};
pub use steps::{Derive, Keep, Unnest};
pub use vector::{Node, Shape};
