//! The formats in which rows are written, and the delimiter that some of them have.

use std::path::PathBuf;
use std::str::FromStr;

use protocol::compression::Compression;
use serde::{Serialize, Serializer};

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Tsv,
    Csv,
    Jsonl,
    AccessLog,
}

impl Format {
    /// The format that a file's extension names. That of a codec may follow, as in `.csv.gz`.
    pub fn of_name(name: &str) -> Format {
        let mut path = PathBuf::from(name.to_lowercase());
        while Compression::by_name(&path).is_some() {
            path.set_extension("");
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match name.rsplit_once('.') {
            Some((_, "csv")) => Format::Csv,
            Some((_, "jsonl" | "ndjson")) => Format::Jsonl,
            _ => Format::Tsv,
        }
    }

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Format::Tsv => "tsv",
            Format::Csv => "csv",
            Format::Jsonl => "jsonl",
            Format::AccessLog => "access-log",
        }
    }

    /// Whether rows are cut at a delimiter, and so may have a header.
    pub fn is_delimited(self) -> bool {
        matches!(self, Format::Tsv | Format::Csv)
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// The byte between two fields. It is ASCII, and neither a quote nor a line break.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delimiter(pub u8);

impl Delimiter {
    pub const TAB: Delimiter = Delimiter(b'\t');
    pub const COMMA: Delimiter = Delimiter(b',');
}

impl FromStr for Delimiter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Delimiter, Self::Err> {
        match text.as_bytes() {
            b"\\t" | b"tab" => Ok(Delimiter::TAB),
            &[byte] if !b"\n\r\"".contains(&byte) => Ok(Delimiter(byte)),
            _ => Err("a delimiter is one ASCII character, other than a quote or a line break"),
        }
    }
}

impl Serialize for Delimiter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Delimiter::TAB => serializer.serialize_str("tab"),
            Delimiter(byte) => serializer.serialize_char(byte.into()),
        }
    }
}
