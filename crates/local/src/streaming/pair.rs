//! How a line becomes a key and a value, and back.

use std::io::{self, Write};

use anyhow::{Result, bail};
use job::Properties;
use job::properties::KEY_ONLY;
use memchr::memmem::Finder;

/// A key and its value, held as `key<TAB>value`, or as the key alone if the value is null. By
/// default that is the very line that a command wrote and that the next one reads.
pub use shuffle::Record as Pair;

pub trait PairExt<'a> {
    fn join(key: &[u8], value: &[u8], scratch: &'a mut Vec<u8>) -> Self;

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

/// Whether a stage, such as `stream.map.output`, passes keys without values.
fn is_key_only(properties: &Properties, stage: &str) -> Result<bool> {
    match properties.get(stage).unwrap_or("text") {
        mode if mode.eq_ignore_ascii_case("text") => Ok(false),
        mode if mode.eq_ignore_ascii_case(KEY_ONLY) => Ok(true),
        mode => {
            bail!("the -io mode `{mode}` ({stage}) is not supported; only text and {KEY_ONLY} are")
        }
    }
}

fn separator<'a>(properties: &'a Properties, stage: &str) -> &'a [u8] {
    properties.get(&format!("{stage}.field.separator")).unwrap_or("\t").as_bytes()
}

/// How a command's output is cut into pairs.
pub enum Cut {
    FirstTab,
    /// The whole line is the key, and the value is null.
    KeyOnly,
    /// At this occurrence of the separator, counted from 1.
    Separator(Box<Finder<'static>>, usize),
}

impl Cut {
    pub fn new(properties: &Properties, stage: &str) -> Result<Cut> {
        let key_fields = format!("{}.key.fields", stage.replacen("stream.", "stream.num.", 1));
        Ok(match (separator(properties, stage), properties.parsed(&key_fields)?.unwrap_or(1)) {
            _ if is_key_only(properties, stage)? => Cut::KeyOnly,
            (b"\t", 0 | 1) => Cut::FirstTab,
            (separator, count) => Cut::at(separator, count.max(1)),
        })
    }

    pub fn at(separator: &[u8], occurrence: usize) -> Cut {
        Cut::Separator(Box::new(Finder::new(separator).into_owned()), occurrence)
    }

    pub fn is_key_only(&self) -> bool {
        matches!(self, Cut::KeyOnly)
    }

    /// A line with too few separators is all key, and has an empty value.
    #[inline]
    pub fn pair<'a>(&self, line: &'a [u8], scratch: &'a mut Vec<u8>) -> Pair<'a> {
        let (found, separator) = match self {
            Cut::KeyOnly => return Pair { bytes: line, key_len: line.len() },
            Cut::FirstTab => (memchr::memchr(b'\t', line), &b"\t"[..]),
            Cut::Separator(finder, count) => {
                (finder.find_iter(line).nth(count - 1), finder.needle())
            }
        };
        match found {
            Some(key_len) if separator == b"\t" => Pair { bytes: line, key_len },
            Some(at) => Pair::join(&line[..at], &line[at + separator.len()..], scratch),
            None => Pair::join(line, b"", scratch),
        }
    }
}

/// How pairs are written as lines.
#[derive(PartialEq)]
pub enum Join {
    KeyOnly,
    ValueOnly,
    /// The separator is written even before an empty value. A null value is left out together with
    /// it, unless there is a text to show for one.
    Both {
        separator: Vec<u8>,
        null: Option<&'static [u8]>,
    },
}

impl Join {
    /// For a command's stdin, where Java's `toString` of a null shows through.
    pub fn for_command(properties: &Properties, stage: &str) -> Result<Join> {
        let both =
            Join::Both { separator: separator(properties, stage).to_vec(), null: Some(b"(null)") };
        Ok(if is_key_only(properties, stage)? { Join::KeyOnly } else { both })
    }

    pub fn for_part(properties: &Properties) -> Join {
        let separator =
            properties.get("mapreduce.output.textoutputformat.separator").unwrap_or("\t");
        Join::Both { separator: separator.into(), null: None }
    }

    pub fn is_tab(&self) -> bool {
        matches!(self, Join::Both { separator, .. } if separator == b"\t")
    }

    #[inline]
    pub fn write(&self, pair: Pair, into: &mut impl Write) -> io::Result<()> {
        match (self, pair.value()) {
            (_, Some(_)) if self.is_tab() => into.write_all(pair.bytes)?,
            (Join::KeyOnly, _) | (Join::Both { null: None, .. }, None) => {
                into.write_all(pair.key())?
            }
            (Join::ValueOnly, value) => into.write_all(value.unwrap_or_default())?,
            (Join::Both { separator, null }, value) => {
                into.write_all(pair.key())?;
                into.write_all(separator)?;
                into.write_all(value.or(*null).unwrap_or_default())?;
            }
        }
        into.write_all(b"\n")
    }
}
