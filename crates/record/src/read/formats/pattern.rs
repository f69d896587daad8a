//! Lines that a regular expression cuts into fields. Its named groups are the columns.

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use regex::bytes::{CaptureLocations, Regex, RegexBuilder};

use super::lines::each_line;
use crate::read::batch::Batch;
use crate::table::names::Names;

/// The most memory for the compiled expression, and how deep its groups may nest.
const MAX_COMPILED_BYTES: usize = 10 << 20;
const MAX_NESTING: u32 = 250;

/// The end of a message about such a line. An expression's `.` and `\w` match only UTF-8.
const NOT_UTF8: &str = ", since it has bytes that are not UTF-8 (name their --encoding, or have \
                        them replaced with --encoding utf-8)";

pub struct Pattern {
    regex: Regex,
    pub names: Names,
    /// The number of each column's group.
    groups: Vec<usize>,
    /// Scratch space for the groups of one match.
    locations: CaptureLocations,
}

impl Pattern {
    pub fn new(pattern: Option<&str>) -> Result<Pattern> {
        const EXAMPLE: &str = r"'^(?P<level>\w+) (?P<message>.*)'";
        let pattern = pattern
            .with_context(|| format!("--format regex needs a --pattern, such as {EXAMPLE}"))?;
        let mut builder = RegexBuilder::new(pattern);
        builder.size_limit(MAX_COMPILED_BYTES).nest_limit(MAX_NESTING);
        let regex = builder.build().context("--pattern")?;

        let named = regex.capture_names().enumerate();
        let (groups, names): (Vec<_>, _) =
            named.filter_map(|(group, name)| Some((group, Vec::from(name?)))).unzip();
        ensure!(
            !groups.is_empty(),
            "--pattern needs a named group for each column, as in {EXAMPLE}"
        );
        Ok(Pattern { locations: regex.capture_locations(), regex, names: Names(names), groups })
    }

    /// A group that takes no part in the match gives an empty field.
    pub fn parse(&mut self, block: &[u8], batch: &mut Batch) {
        each_line(block, batch, |line, batch| {
            let text = &block[line.clone()];
            let Some(found) = self.regex.captures_read(&mut self.locations, text) else {
                let cause = if text.is_utf8() { "" } else { NOT_UTF8 };
                return Err(format!("the line does not match --pattern{cause}"));
            };
            for &group in &self.groups {
                let (start, end) = self.locations.get(group).unwrap_or_default();
                if end == found.end() && starts_with_stray_byte(&text[end..]) {
                    return Err(format!("--pattern stops short of the end of a value{NOT_UTF8}"));
                }
                batch.push_field(line.start + start..line.start + end);
            }
            Ok(())
        });
    }
}

#[inline]
fn starts_with_stray_byte(text: &[u8]) -> bool {
    !text.is_empty() && bstr::decode_utf8(text).0.is_none()
}
