//! The `-k` options of Hadoop's `KeyFieldBasedComparator` and `KeyFieldBasedPartitioner`.
//!
//! They look like those of `sort`. `-k2,3` is the second and third field of a key, `-k2.1,2.4` is
//! the first four bytes of its second field, and `-k2nr` is all from the second field on, as a
//! number and in reverse.

use std::ops::Range;

use anyhow::{Context, Result};
use job::Properties;
use job::properties::KEY_FIELD_SEPARATOR;
use memchr::memmem::Finder;
use protocol::text::excerpt;

/// One `-kF[.C][nr][,G[.D][nr]]`: a range of a key's bytes, and how to compare it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spec {
    start: Position,
    end: End,
    pub numeric: bool,
    pub reverse: bool,
}

/// A byte of a field. Both count from 1, and the byte may lie beyond the end of its field.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Position {
    field: usize,
    byte: usize,
}

/// What a range ends with. If the key has no such field, the range runs to the end of the key.
#[derive(Clone, Copy, Debug, PartialEq)]
enum End {
    Key,
    Field(usize),
    Byte(Position),
}

impl Spec {
    const WHOLE_KEY: Spec = Spec {
        start: Position { field: 1, byte: 1 },
        end: End::Key,
        numeric: false,
        reverse: false,
    };

    /// `-k1,COUNT`, where `count` is at least 1.
    pub const fn first_fields(count: usize) -> Spec {
        Spec { end: End::Field(count), ..Spec::WHOLE_KEY }
    }

    /// Reads what follows `-k`.
    fn parse(text: &str) -> Option<Spec> {
        let (start, end) = text.split_once(',').unwrap_or((text, "0"));
        let start = Position::parse(start, 1)?;
        if start.byte == 0 {
            return None;
        }
        // In an end, Hadoop takes 0 for a number that was not given.
        let end = match Position::parse(end, 0)? {
            Position { field: 0, .. } => End::Key,
            Position { field, byte: 0 } => End::Field(field),
            position => End::Byte(position),
        };
        Some(Spec { start, end, numeric: text.contains('n'), reverse: text.contains('r') })
    }
}

impl Position {
    /// Reads `F[.C][nr]`, and ignores the letters.
    fn parse(text: &str, default_byte: usize) -> Option<Position> {
        let number = |text: &str| text.parse::<u32>().ok().map(|number| number as usize);
        let numbers = text.trim_end_matches(['n', 'r']);
        match numbers.split_once('.') {
            Some((field, byte)) => Some(Position { field: number(field)?, byte: number(byte)? }),
            None => Some(Position { field: number(numbers)?, byte: default_byte }),
        }
    }
}

/// The specs of a comparator or partitioner, with the separator that cuts a key into fields.
pub struct KeyFields {
    /// There is at least one.
    pub specs: Vec<Spec>,
    separator: Finder<'static>,
}

impl KeyFields {
    pub fn new(properties: &Properties, specs: Vec<Spec>) -> KeyFields {
        let separator = properties.get(KEY_FIELD_SEPARATOR).unwrap_or("\t");
        KeyFields { specs, separator: Finder::new(separator).into_owned() }
    }

    /// Reads the options in the property `name`, or returns `None` if it is not set.
    pub fn from_options(properties: &Properties, name: &str) -> Result<Option<KeyFields>> {
        let Some(options) = properties.get(name) else { return Ok(None) };
        Ok(Some(KeyFields::new(properties, parse_options(name, options)?)))
    }

    /// Whether these are `-k1,1` over tabs, as in every built-in job.
    pub fn is_first_field(&self) -> bool {
        self.specs == [Spec::first_fields(1)] && self.separator.needle() == b"\t"
    }

    /// The bytes of `key` that a spec covers. The range may be empty, and even end before its start.
    /// If it would start beyond the key's last byte, Hadoop calls it missing, and this returns `None`.
    #[inline]
    pub fn range(&self, key: &[u8], spec: &Spec) -> Option<Range<usize>> {
        let start = self.field(key, spec.start.field)?.start + spec.start.byte - 1;
        if start >= key.len() {
            return None;
        }
        let end = match spec.end {
            End::Key => None,
            End::Field(number) => self.field(key, number).map(|field| field.end),
            End::Byte(last) => self.field(key, last.field).map(|field| field.start + last.byte),
        };
        Some(start..end.unwrap_or(key.len()).min(key.len()))
    }

    /// Where Hadoop takes the field with this number to be, or `None` if the key has fewer.
    ///
    /// Hadoop resumes its scan one byte into a separator, yet adds up whole separators. So with a
    /// long separator its later fields come out too long and shifted, and so must ours.
    #[inline]
    fn field(&self, key: &[u8], number: usize) -> Option<Range<usize>> {
        let mut scanned = 0;
        let mut start = 0;
        for _ in 1..number {
            let len = self.separator.find(&key[scanned..])?;
            scanned += len + 1;
            start += len + self.separator.needle().len();
        }
        let rest = &key[scanned..];
        let len = self.separator.find(rest).unwrap_or(rest.len());
        Some(start..start + len)
    }
}

/// Like Hadoop, this skips words that it does not know, and gives `-n` and `-r` only to specs that
/// have no letter of their own. Options without any `-k` apply to the whole key.
fn parse_options(property: &str, options: &str) -> Result<Vec<Spec>> {
    let mut specs = Vec::new();
    let mut all_numeric = false;
    let mut all_reverse = false;
    let mut words = options.split_ascii_whitespace();
    while let Some(word) = words.next() {
        all_numeric |= matches!(word, "-n" | "-nr");
        all_reverse |= matches!(word, "-r" | "-nr");
        let spec_text = if word == "-k" { words.next() } else { word.strip_prefix("-k") };
        let Some(spec_text) = spec_text else { continue };
        let spec = Spec::parse(spec_text).with_context(|| {
            let option = excerpt(format!("-k{spec_text}"));
            format!("{property}: {option} is not of the form -kF[.C][nr][,G[.D][nr]]")
        })?;
        specs.push(spec);
    }
    if specs.is_empty() {
        specs.push(Spec::WHOLE_KEY);
    }
    for spec in &mut specs {
        if !spec.numeric && !spec.reverse {
            spec.numeric = all_numeric;
            spec.reverse = all_reverse;
        }
    }
    Ok(specs)
}
