//! Hadoop's `FieldSelectionMapReduce`, a `cut` that works on Java strings.
//!
//! Its spec is `KEY:VALUE`, where each side lists fields, counted from 0. With `2,0:1,3-`, the new
//! key is the third and the first field, and the new value is the second and all from the fourth.

use std::ops::{Range, RangeInclusive};

use anyhow::{Context, Result, ensure};
use job::Properties;
use protocol::text::excerpt;
use regex::Regex;

use super::java;
use super::pair::{Pair, PairExt};
use super::role::Role;

const SEPARATOR: &str = "mapreduce.fieldsel.data.field.separator";
const MAP_SPEC: &str = "mapreduce.fieldsel.map.output.key.value.fields.spec";
const REDUCE_SPEC: &str = "mapreduce.fieldsel.reduce.output.key.value.fields.spec";
const DEFAULT_SPEC: &str = "0-:";

/// The highest field that a spec may name. Each listed field costs a separator in every line,
/// whether or not the line has it, so a range needs a limit.
const MAX_FIELD: usize = 1 << 20;

pub struct Selection {
    role: Role,
    /// It is plain text when joining.
    separator: String,
    /// The same as a regular expression, which it is when splitting.
    pattern: Regex,
    /// The fields of the new key. There are none only if `value` has none either.
    key: Fields,
    value: Fields,
    /// Whether a mapper leaves out its input's key, as it does when that is a byte offset.
    skips_input_key: bool,
    /// Whether the separator matches between any two UTF-16 code units, as `|` does.
    cuts_everywhere: bool,
}

/// One side of a spec.
#[derive(Default)]
struct Fields {
    listed: Vec<RangeInclusive<usize>>,
    /// The start of an open range such as `3-`. It follows the listed fields, wherever it is named.
    open_from: Option<usize>,
}

/// Buffers that last from pair to pair.
#[derive(Default)]
pub struct Scratch {
    input: SplitLine,
    output: String,
}

/// A pair as one string, cut into fields.
#[derive(Default)]
struct SplitLine {
    text: String,
    /// Where each field lies in `text`.
    fields: Vec<Range<usize>>,
}

impl Selection {
    pub fn new(properties: &Properties, role: Role, skips_input_key: bool) -> Result<Selection> {
        let name = if role == Role::Mapper { MAP_SPEC } else { REDUCE_SPEC };
        let spec = properties.get(name).unwrap_or(DEFAULT_SPEC);
        let mut sides = spec.split(':');
        let mut next_side = || {
            Fields::parse(sides.next().unwrap_or_default())
                .with_context(|| format!("{name}: {} is not like 2,0:1,3-5,7-", excerpt(spec)))
        };
        let mut key = next_side()?;
        let mut value = next_side()?;
        // Hadoop ignores an open range in the key.
        key.open_from = None;
        ensure!(
            role != Role::Combiner || (!key.is_empty() && !value.is_empty()),
            "{name}: a combiner needs fields for both key and value"
        );
        // With no key fields, the value's take their place.
        if key.is_empty() {
            std::mem::swap(&mut key, &mut value);
        }
        let separator = properties.get(SEPARATOR).unwrap_or("\t").to_owned();
        let pattern = Regex::new(&java::pattern(&separator))
            .with_context(|| format!("{SEPARATOR} is read as a regular expression"))?;
        let cuts_everywhere = pattern.is_match("");
        Ok(Selection { role, separator, pattern, key, value, skips_input_key, cuts_everywhere })
    }

    /// The pair that `pair` becomes, or `None` from a reducer whose spec names no field.
    pub fn select<'a>(&self, pair: Pair, scratch: &'a mut Scratch) -> Option<Pair<'a>> {
        let is_mapper = self.role == Role::Mapper;
        if !is_mapper && self.key.is_empty() {
            return None;
        }
        let Scratch { input, output } = scratch;
        self.write_as_line(pair, &mut input.text);
        input.split(&self.pattern);

        output.clear();
        self.push_fields(&self.key, input, output);
        let key_len = output.len();
        // Without fields, a mapper's value is empty and a reducer's is null.
        if is_mapper || !self.value.is_empty() {
            output.push('\t');
            self.push_fields(&self.value, input, output);
        }
        Some(Pair { bytes: output.as_bytes(), key_len })
    }

    /// Replaces `line` with the string that Hadoop cuts into fields.
    fn write_as_line(&self, pair: Pair, line: &mut String) {
        line.clear();
        if self.role != Role::Mapper {
            *line += &java::string(pair.key());
            *line += &self.separator;
        } else if !self.skips_input_key {
            // Hadoop's mapper forgets the separator after the key.
            *line += &java::string(pair.key());
        }
        *line += &java::string(pair.value().unwrap_or_default());
        // Java cuts a character of two units in two, and prints each half as `?`.
        if self.cuts_everywhere && line.contains(has_two_units) {
            *line = line.replace(has_two_units, "??");
        }
    }

    /// Appends the `wanted` fields of `line`. One that the line does not have is empty.
    fn push_fields(&self, wanted: &Fields, line: &SplitLine, into: &mut String) {
        let start = into.len();
        for index in wanted.indices(line.fields.len()) {
            *into += line.field(index);
            *into += &self.separator;
        }
        // Hadoop takes off one unit, however long the last separator is.
        if into.len() > start && into.pop().is_some_and(has_two_units) {
            into.push('?');
        }
    }
}

fn has_two_units(character: char) -> bool {
    character.len_utf16() == 2
}

impl SplitLine {
    /// Cuts `text` as Java's `String.split` does.
    fn split(&mut self, separator: &Regex) {
        self.fields.clear();
        let mut start = 0;
        // An empty match at the very start makes no empty first field.
        for found in separator.find_iter(&self.text).filter(|found| found.end() > 0) {
            self.fields.push(start..found.start());
            start = found.end();
        }
        let has_separator = !self.fields.is_empty();
        self.fields.push(start..self.text.len());
        // Empty fields at the end are dropped, but a text with no separator is always one field.
        while has_separator && self.fields.last().is_some_and(Range::is_empty) {
            self.fields.pop();
        }
    }

    fn field(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", |field| &self.text[field.clone()])
    }
}

impl Fields {
    /// Reads a list such as `1,3-5,7-`.
    fn parse(list: &str) -> Option<Fields> {
        let number = |text: &str| text.parse().ok().filter(|&number| number <= MAX_FIELD);
        let mut fields = Fields::default();
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let first = if first.is_empty() { 0 } else { number(first)? };
            if last.is_empty() {
                fields.open_from = Some(first);
            } else {
                fields.listed.push(first..=number(last)?);
            }
        }
        Some(fields)
    }

    fn is_empty(&self) -> bool {
        self.open_from.is_none() && self.listed.iter().all(RangeInclusive::is_empty)
    }

    /// The fields to take, in order, from a line that has `field_count`.
    fn indices(&self, field_count: usize) -> impl Iterator<Item = usize> {
        let open = self.open_from.unwrap_or(field_count)..field_count;
        self.listed.iter().cloned().flatten().chain(open)
    }
}
