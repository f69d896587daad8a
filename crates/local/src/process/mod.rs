//! Runs one command as a child process. It knows nothing of jobs and tasks.
//!
//! ```text
//! feeding thread --stdin--> child --stdout--> the calling thread
//!                             |-----stderr--> draining thread
//!                             |-----exit----> waiting thread
//!                             '-----hang----> watching thread
//! ```
//!
//! Any of them that fails kills the child's process group, which unblocks the others.

mod child;
mod children;
mod stderr;
mod stdin;
mod watch;

pub use child::{Lines, Outcome, Process, Sink, Supervision};
pub use children::Children;
pub use stderr::Log;
pub use stdin::Stdin;
pub use watch::Hang;
