//! Reads compressed data, for `tabmill` and the `mr-*` executables alike.
//!
//! [`Unpacked`] is the usual way in. It tells the format by the first bytes.
//! [`decoder`] is for a caller that knows the format, as an engine does from a file's name.
//! [`ReadAhead`] gives either a thread of its own. [`stdin`] serves a mapper.
//!
//! The formats and their first bytes are listed in `protocol::compression`.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod ahead;
mod decoder;
mod lz4;
mod refusal;
pub mod stdin;
mod unpacked;

pub use ahead::ReadAhead;
pub use decoder::{Reader, decoder};
pub use refusal::unsupported;
pub use unpacked::Unpacked;
