//! The encoding of a file, by its label in the WHATWG Encoding Standard.

use std::str::FromStr;

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding(pub &'static encoding_rs::Encoding);

impl Encoding {
    /// Whether a line can be found and decoded without those before it. In UTF-16 the bytes of a
    /// line break occur inside other characters, and ISO-2022-JP has a state.
    pub fn has_plain_lines(self) -> bool {
        self.0.is_ascii_compatible()
    }

    /// Whether a byte below 128 is always that character. In Shift JIS it may be the half of another.
    pub fn has_plain_ascii(self) -> bool {
        self.0.is_single_byte() || self.0 == encoding_rs::UTF_8
    }
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Encoding, Self::Err> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding).ok_or(
            "an encoding is a WHATWG label, such as windows-1252, latin2, shift_jis, gbk, euc-kr \
             or utf-16le",
        )
    }
}

impl Serialize for Encoding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}
