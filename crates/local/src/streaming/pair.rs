//! How a line becomes a key and a value, and back.
//!
//! Hadoop cuts each line that a command writes into a pair, and joins each pair into a line for the
//! next command or for a part file. A property such as `stream.map.output` names one of these
//! streams, and the properties whose names start with it say how it is cut or joined.

use std::io::{self, Write};

use anyhow::{Result, bail};
use job::Properties;
use job::properties::KEY_ONLY;
use memchr::memmem::Finder;

/// A key and its value, held as `key<TAB>value`, or as the key alone if the value is null. By
/// default that is the very line that a command wrote and that the next one reads.
pub use shuffle::Record as Pair;

const PART_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";

/// What Java prints for a null value, which is what a command then reads.
const JAVA_NULL: &[u8] = b"(null)";

/// What a pair has beyond a record of the shuffle, which knows nothing of values.
pub trait PairExt<'a> {
    /// Builds a pair in `scratch`.
    fn join(key: &[u8], value: &[u8], scratch: &'a mut Vec<u8>) -> Self;

    /// `None` if the value is null, which is not the same as empty.
    fn value(&self) -> Option<&'a [u8]>;
}

impl<'a> PairExt<'a> for Pair<'a> {
    #[inline]
    fn join(key: &[u8], value: &[u8], scratch: &'a mut Vec<u8>) -> Self {
        key.clone_into(scratch);
        scratch.push(b'\t');
        scratch.extend_from_slice(value);
        Pair { bytes: scratch, key_len: key.len() }
    }

    #[inline]
    fn value(&self) -> Option<&'a [u8]> {
        self.bytes.get(self.key_len + 1..)
    }
}

/// Whether a stream passes keys without values.
fn is_key_only(properties: &Properties, stream: &str) -> Result<bool> {
    let mode = properties.get(stream).unwrap_or("text");
    let is_key_only = mode.eq_ignore_ascii_case(KEY_ONLY);
    if !is_key_only && !mode.eq_ignore_ascii_case("text") {
        bail!("the -io mode `{mode}` ({stream}) is not supported; only text and {KEY_ONLY} are");
    }
    Ok(is_key_only)
}

fn separator<'a>(properties: &'a Properties, stream: &str) -> &'a [u8] {
    properties.get(&format!("{stream}.field.separator")).unwrap_or("\t").as_bytes()
}

/// How many fields of a stream's lines are the key. It is at least 1.
fn key_field_count(properties: &Properties, stream: &str) -> Result<usize> {
    // For `stream.map.output`, the property is `stream.num.map.output.key.fields`.
    let name = format!("{}.key.fields", stream.replacen("stream.", "stream.num.", 1));
    Ok(properties.parsed(&name)?.unwrap_or(1).max(1))
}

/// How a command's output is cut into pairs.
pub enum PairParser {
    /// At the first tab, which is the default.
    FirstTab,
    /// The whole line is the key, and the value is null.
    KeyOnly,
    /// At one occurrence of a separator, counted from 1.
    Separator { finder: Box<Finder<'static>>, occurrence: usize },
}

impl PairParser {
    /// For a stream that a command writes, such as `stream.map.output`.
    pub fn new(properties: &Properties, stream: &str) -> Result<PairParser> {
        let separator = separator(properties, stream);
        let key_fields = key_field_count(properties, stream)?;
        if is_key_only(properties, stream)? {
            Ok(PairParser::KeyOnly)
        } else if separator == b"\t" && key_fields == 1 {
            Ok(PairParser::FirstTab)
        } else {
            Ok(PairParser::at(separator, key_fields))
        }
    }

    /// At this occurrence of `separator`, counted from 1.
    pub fn at(separator: &[u8], occurrence: usize) -> PairParser {
        PairParser::Separator { finder: Box::new(Finder::new(separator).into_owned()), occurrence }
    }

    pub fn is_key_only(&self) -> bool {
        matches!(self, PairParser::KeyOnly)
    }

    /// Cuts a line. One with too few separators is all key, and has an empty value.
    ///
    /// A line that is cut at a tab is its own pair. Any other is copied to `scratch`.
    #[inline]
    pub fn pair<'a>(&self, line: &'a [u8], scratch: &'a mut Vec<u8>) -> Pair<'a> {
        let found = match self {
            PairParser::KeyOnly => return Pair { bytes: line, key_len: line.len() },
            PairParser::FirstTab => memchr::memchr(b'\t', line),
            PairParser::Separator { finder, occurrence } => {
                finder.find_iter(line).nth(occurrence - 1)
            }
        };
        let Some(key_len) = found else { return Pair::join(line, b"", scratch) };
        match self {
            PairParser::Separator { finder, .. } if finder.needle() != b"\t" => {
                let value = &line[key_len + finder.needle().len()..];
                Pair::join(&line[..key_len], value, scratch)
            }
            _ => Pair { bytes: line, key_len },
        }
    }
}

/// How pairs are written as lines.
#[derive(PartialEq)]
pub enum Join {
    KeyOnly,
    ValueOnly,
    Both {
        /// It is written even before an empty value.
        separator: Vec<u8>,
        /// What stands for a null value. Without this, the value and its separator are left out.
        null: Option<&'static [u8]>,
    },
}

impl Join {
    /// For a stream that a command reads, such as `stream.reduce.input`.
    pub fn for_command(properties: &Properties, stream: &str) -> Result<Join> {
        if is_key_only(properties, stream)? {
            return Ok(Join::KeyOnly);
        }
        Ok(Join::Both { separator: separator(properties, stream).to_vec(), null: Some(JAVA_NULL) })
    }

    /// For the lines of a part file.
    pub fn for_part(properties: &Properties) -> Join {
        let separator = properties.get(PART_SEPARATOR).unwrap_or("\t");
        Join::Both { separator: separator.into(), null: None }
    }

    /// Whether a pair with a value is written just as it is held.
    #[inline]
    pub fn is_tab(&self) -> bool {
        matches!(self, Join::Both { separator, .. } if separator == b"\t")
    }

    /// Writes `pair` as a line, with its line break.
    #[inline]
    pub fn write(&self, pair: Pair, into: &mut impl Write) -> io::Result<()> {
        let value = pair.value();
        match self {
            Join::KeyOnly => into.write_all(pair.key())?,
            Join::ValueOnly => into.write_all(value.unwrap_or_default())?,
            Join::Both { .. } if value.is_some() && self.is_tab() => into.write_all(pair.bytes)?,
            Join::Both { separator, null } => {
                into.write_all(pair.key())?;
                if let Some(value) = value.or(*null) {
                    into.write_all(separator)?;
                    into.write_all(value)?;
                }
            }
        }
        into.write_all(b"\n")
    }
}
