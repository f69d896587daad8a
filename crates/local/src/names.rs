//! Files' names, as they stand in messages.

use std::path::Path;

use protocol::text::printable;

/// A path with its control bytes written as escapes, so that it cannot drive a terminal.
///
/// A finished message is made printable too, but there a line break in a name could no longer be
/// told from the message's own.
pub fn shown(path: impl AsRef<Path>) -> String {
    printable(path.as_ref().as_os_str().as_encoded_bytes())
}
