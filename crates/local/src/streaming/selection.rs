//! Hadoop's `FieldSelectionMapReduce`, a `cut` that works on Java strings.

use std::ops::{Range, RangeInclusive};

use anyhow::{Context, Result, ensure};
use job::Properties;
use protocol::text::excerpt;
use regex::Regex;

use super::{Pair, PairExt, Role, java};

const SEPARATOR: &str = "mapreduce.fieldsel.data.field.separator";
/// Each listed field costs a separator in every line, whether or not the line has it.
const MAX_FIELD: usize = 1 << 20;

pub struct Selection {
    role: Role,
    /// A regular expression when splitting, and plain text when joining.
    separator: Regex,
    key: Fields,
    value: Fields,
    skips_input_key: bool,
}

#[derive(Default)]
struct Fields {
    listed: Vec<RangeInclusive<usize>>,
    /// From here to the last. These follow the listed ones, wherever the spec names them.
    rest: Option<usize>,
}

/// Buffers that last from pair to pair.
#[derive(Default)]
pub struct Scratch {
    line: String,
    fields: Vec<Range<usize>>,
    pair: String,
}

impl Selection {
    pub fn new(properties: &Properties, role: Role, skips_input_key: bool) -> Result<Selection> {
        let stage = if role == Role::Mapper { "map" } else { "reduce" };
        let name = format!("mapreduce.fieldsel.{stage}.output.key.value.fields.spec");
        let spec = properties.get(&name).unwrap_or("0-:");
        let mut halves = spec.split(':').map(Fields::parse);
        let mut half = || {
            halves
                .next()
                .unwrap_or(Some(Fields::default()))
                .with_context(|| format!("{name}: {} is not like 2,0:1,3-5,7-", excerpt(spec)))
        };
        let (key, value) = (Fields { rest: None, ..half()? }, half()?);
        ensure!(
            role != Role::Combiner || !(key.is_empty() || value.is_empty()),
            "{name}: a combiner needs fields for both key and value"
        );
        let separator = Regex::new(properties.get(SEPARATOR).unwrap_or("\t"))
            .with_context(|| format!("{SEPARATOR} is read as a regular expression"))?;
        Ok(Selection { role, separator, key, value, skips_input_key })
    }

    /// `None` if nothing is written.
    pub fn select<'a>(&self, input: Pair, scratch: &'a mut Scratch) -> Option<Pair<'a>> {
        let Scratch { line, fields, pair } = scratch;
        line.clear();
        match self.role {
            Role::Mapper if self.skips_input_key => {}
            // Hadoop forgets the separator here.
            Role::Mapper => *line += &java::string(input.key()),
            _ => line.extend([&*java::string(input.key()), self.separator.as_str()]),
        }
        *line += &java::string(input.value().unwrap_or_default());
        self.split(line, fields);

        // With no key fields, the value's take their place.
        let (key, value) =
            if self.key.is_empty() { (&self.value, &self.key) } else { (&self.key, &self.value) };
        pair.clear();
        self.join(key, line, fields, pair);
        let key_len = pair.len();
        if self.role == Role::Mapper || !value.is_empty() {
            pair.push('\t');
            self.join(value, line, fields, pair);
        }
        (self.role == Role::Mapper || !key.is_empty())
            .then_some(Pair { bytes: pair.as_bytes(), key_len })
    }

    /// Java's `String.split`, which drops empty fields at the end.
    fn split(&self, line: &str, fields: &mut Vec<Range<usize>>) {
        fields.clear();
        let mut start = 0;
        for found in self.separator.find_iter(line).filter(|found| found.end() > 0) {
            fields.push(std::mem::replace(&mut start, found.end())..found.start());
        }
        fields.push(start..line.len());
        while start > 0 && fields.pop_if(|field| field.start == field.end).is_some() {}
    }

    /// Hadoop ends each field with the separator, and then takes off just one character.
    fn join(&self, wanted: &Fields, line: &str, fields: &[Range<usize>], into: &mut String) {
        let start = into.len();
        let rest = wanted.rest.unwrap_or(fields.len())..fields.len();
        for index in wanted.listed.iter().cloned().flatten().chain(rest) {
            into.extend([
                fields.get(index).map_or("", |field| &line[field.clone()]),
                self.separator.as_str(),
            ]);
        }
        if into.len() > start {
            into.pop();
        }
    }
}

impl Fields {
    fn parse(list: &str) -> Option<Fields> {
        let mut fields = Fields::default();
        let number = |text: &str| text.parse().ok().filter(|&number| number <= MAX_FIELD);
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let first = if first.is_empty() { 0 } else { number(first)? };
            match last {
                "" => fields.rest = Some(first),
                _ => fields.listed.push(first..=number(last)?),
            }
        }
        Some(fields)
    }

    fn is_empty(&self) -> bool {
        self.rest.is_none() && self.listed.iter().all(RangeInclusive::is_empty)
    }
}
