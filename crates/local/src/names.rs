//! Files' names, as they stand in messages.

use std::path::Path;

use protocol::text::printable;

/// A path with its control bytes written as escapes, so that it cannot drive a terminal.
pub fn shown(path: impl AsRef<Path>) -> String {
    printable(path.as_ref().as_os_str().as_encoded_bytes())
}
