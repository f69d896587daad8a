//! Undoes things on the way out, whether the process returns or a signal ends it.

mod guard;
mod signals;

pub use guard::{Guard, defer, guarded, uninterrupted};
pub(crate) use signals::is_ignored;
pub use signals::{on_signals, on_signals_without_children};
