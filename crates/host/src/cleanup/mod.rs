//! Undoes things on the way out, whether the process returns or a signal ends it.

mod guard;
mod signals;

pub use guard::{Guard, defer, guarded, uninterrupted};
pub use signals::on_signals;
