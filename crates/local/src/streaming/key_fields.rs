//! The `-k` options of the key field comparator and partitioner.

use std::ops::Range;

use anyhow::{Context, Result};
use job::Properties;
use memchr::memmem::Finder;
use protocol::text::excerpt;

/// One `-kF[.C][,G[.D]]`. Fields and bytes count from 1, and an end of 0 means "not given".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spec {
    start: (usize, usize),
    end: (usize, usize),
    pub numeric: bool,
    pub reverse: bool,
}

impl Spec {
    pub const fn first_fields(count: usize) -> Spec {
        Spec { start: (1, 1), end: (count, 0), numeric: false, reverse: false }
    }

    fn parse(text: &str) -> Option<Spec> {
        let position = |text: &str, default_byte| {
            let numbers = text.trim_end_matches(['n', 'r']);
            let number = |text: &str| text.parse::<u32>().ok().map(|number| number as usize);
            match numbers.split_once('.') {
                Some((field, byte)) => number(field).zip(number(byte)),
                None => Some((number(numbers)?, default_byte)),
            }
        };
        let (start, end) = text.split_once(',').unwrap_or((text, "0"));
        let start = position(start, 1).filter(|&(_, byte)| byte > 0)?;
        Some(Spec {
            start,
            end: position(end, 0)?,
            numeric: text.contains('n'),
            reverse: text.contains('r'),
        })
    }
}

pub struct KeyFields {
    pub specs: Vec<Spec>,
    separator: Finder<'static>,
}

impl KeyFields {
    pub fn new(properties: &Properties, specs: Vec<Spec>) -> KeyFields {
        let separator = properties.get("mapreduce.map.output.key.field.separator").unwrap_or("\t");
        KeyFields { specs, separator: Finder::new(separator).into_owned() }
    }

    /// Reads the options in a property, if it is set. Like Hadoop, this skips words that it does
    /// not know, and gives `-n` and `-r` only to specs that have no flag of their own.
    pub fn from_options(properties: &Properties, name: &str) -> Result<Option<KeyFields>> {
        let Some(options) = properties.get(name) else { return Ok(None) };
        let (mut words, mut specs, mut global) =
            (options.split_ascii_whitespace(), Vec::new(), Spec::first_fields(0));
        while let Some(word) = words.next() {
            global.numeric |= ["-n", "-nr"].contains(&word);
            global.reverse |= ["-r", "-nr"].contains(&word);
            if let Some(text) = if word == "-k" { words.next() } else { word.strip_prefix("-k") } {
                specs.push(Spec::parse(text).with_context(|| {
                    format!(
                        "{name}: {} is not of the form -kF[.C][nr][,G[.D][nr]]",
                        excerpt(format!("-k{text}"))
                    )
                })?);
            }
        }
        for spec in specs.iter_mut().filter(|spec| !spec.numeric && !spec.reverse) {
            (spec.numeric, spec.reverse) = (global.numeric, global.reverse);
        }
        Ok(Some(KeyFields::new(properties, if specs.is_empty() { vec![global] } else { specs })))
    }

    /// Whether these are `-k1,1` over tabs, as in every built-in job.
    pub fn is_first_field(&self) -> bool {
        self.specs == [Spec::first_fields(1)] && self.separator.needle() == b"\t"
    }

    /// The bytes of `key` that a spec covers. `None`, or "missing", if they start beyond the key.
    #[inline]
    pub fn range(&self, key: &[u8], spec: &Spec) -> Option<Range<usize>> {
        let start = Some(self.field(key, spec.start.0)?.start + spec.start.1 - 1)
            .filter(|&start| start < key.len())?;
        let end = match spec.end {
            (0, _) => None,
            (field, 0) => self.field(key, field).map(|field| field.end),
            (field, byte) => self.field(key, field).map(|field| field.start + byte),
        };
        Some(start..end.unwrap_or(key.len()).clamp(start, key.len()))
    }

    /// Hadoop resumes its scan one byte into a separator, yet adds up whole separators. So with a
    /// long separator its later fields come out too long and shifted, and so must ours.
    #[inline]
    fn field(&self, key: &[u8], number: usize) -> Option<Range<usize>> {
        let (mut scanned, mut offset) = (0, 0);
        for _ in 1..number {
            let len = self.separator.find(&key[scanned..])?;
            scanned += len + 1;
            offset += len + self.separator.needle().len();
        }
        Some(offset..offset + self.separator.find(&key[scanned..]).unwrap_or(key.len() - scanned))
    }
}
