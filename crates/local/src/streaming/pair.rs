//! How a line becomes a key and a value, and back.

use std::io::{self, Write};

use job::Properties;
use job::properties::KEY_ONLY;

/// A key and its value, held as `key<TAB>value`, or as the key alone if the value is null. By
/// default that is the very line that a command wrote and that the next one reads.
pub use shuffle::Record as Pair;

/// How a command's output is cut into pairs.
#[derive(PartialEq)]
pub enum Cut {
    FirstTab,
    /// The whole line is the key, and the value is null.
    KeyOnly,
}

impl Cut {
    pub fn new(properties: &Properties, stage: &str) -> Cut {
        if properties.get(stage) == Some(KEY_ONLY) { Cut::KeyOnly } else { Cut::FirstTab }
    }

    #[inline]
    pub fn pair<'a>(&self, line: &'a [u8], scratch: &'a mut Vec<u8>) -> Pair<'a> {
        if *self == Cut::KeyOnly {
            return Pair { bytes: line, key_len: line.len() };
        }
        if let Some(key_len) = memchr::memchr(b'\t', line) {
            return Pair { bytes: line, key_len };
        }
        line.clone_into(scratch);
        scratch.push(b'\t');
        Pair { bytes: scratch, key_len: line.len() }
    }
}

/// How pairs are written as lines.
#[derive(PartialEq)]
pub enum Join {
    Tab,
    KeyOnly,
}

impl Join {
    pub fn new(properties: &Properties, stage: &str) -> Join {
        if properties.get(stage) == Some(KEY_ONLY) { Join::KeyOnly } else { Join::Tab }
    }

    #[inline]
    pub fn write(&self, pair: Pair, into: &mut impl Write) -> io::Result<()> {
        into.write_all(if *self == Join::Tab { pair.bytes } else { pair.key() })?;
        into.write_all(b"\n")
    }
}
