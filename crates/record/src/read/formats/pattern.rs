//! Lines that a regular expression cuts into fields. Its named groups are the columns.

use anyhow::{Context, Result, ensure};
use regex::bytes::{CaptureLocations, Regex, RegexBuilder};

use super::lines::each_line;
use crate::read::batch::Batch;
use crate::table::names::Names;

/// The most memory for the compiled expression, and how deep its groups may nest.
const MAX_COMPILED_BYTES: usize = 10 << 20;
const MAX_NESTING: u32 = 250;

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
            let found = self.regex.captures_read(&mut self.locations, &block[line.clone()]);
            found.ok_or("the line does not match --pattern")?;
            for &group in &self.groups {
                let (start, end) = self.locations.get(group).unwrap_or_default();
                batch.push_field(line.start + start..line.start + end);
            }
            Ok(())
        });
    }
}
