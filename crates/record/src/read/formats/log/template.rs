//! A log's format made ready for reading, whichever notation it came in.

use anyhow::{Result, bail, ensure};
use protocol::text::excerpt;

use super::notation::{COMBINED, Notation, VHOST_COMBINED};
use super::piece::{Piece, Variable};
use super::slot::Slot;
use super::{columns, loose};
use crate::table::names::Names;

/// Naming the columns, and at worst reading a line, takes time in the square of their number.
const MAX_VARIABLES: usize = 1000;

pub struct Template {
    pub notation: Notation,
    /// The fixed text before the first variable.
    pub prefix: Vec<u8>,
    pub slots: Vec<Slot>,
    /// The names of the columns that the variables give.
    pub names: Names,
    /// In a combined format, the index of the slot after which a line of the common format ends.
    last_of_common: Option<usize>,
}

impl Template {
    pub fn new(notation: Notation) -> Result<Template> {
        let mut prefix = Vec::new();
        let mut variables: Vec<(Variable, Vec<u8>)> = Vec::new();
        for piece in notation.pieces()? {
            match (piece, variables.last_mut()) {
                (Piece::Variable(variable), _) => variables.push((variable, Vec::new())),
                (Piece::Text(text), Some((_, suffix))) => suffix.extend(text.bytes()),
                (Piece::Text(text), None) => prefix.extend(text.bytes()),
            }
        }
        ensure!(
            variables.len() <= MAX_VARIABLES,
            "--log-format has {} fields, and may have {MAX_VARIABLES}",
            variables.len()
        );
        let mut slots: Vec<Slot> =
            variables.into_iter().map(|(variable, suffix)| Slot::new(variable, suffix)).collect();
        part_neighbours(&mut slots, &notation)?;

        let names = columns::names(slots.iter().map(|slot| &slot.variable));
        ensure!(names.count() > 0, "--log-format has no field that gives a column");
        let is_combined = [COMBINED, VHOST_COMBINED].contains(&notation.text());
        let last_of_common = is_combined.then(|| slots.len() - 3);
        Ok(Template { notation, prefix, slots, names, last_of_common })
    }

    /// The first slots, as many as it takes to give so many columns.
    pub fn slots_for(&self, columns: usize) -> &[Slot] {
        let mut given = 0;
        let is_needed = |slot: &&Slot| {
            let is_short = given < columns;
            given += slot.content.column_count();
            is_short
        };
        &self.slots[..self.slots.iter().take_while(is_needed).count()]
    }

    /// The length of the value of `slot`, which has this index, and starts at `at` in the line.
    #[inline(always)]
    pub fn length(&self, index: usize, slot: &Slot, line: &[u8], at: usize) -> Option<usize> {
        let rest = line.get(at..).unwrap_or_default();
        let len = if slot.is_loose {
            loose::length(slot, &self.slots[index + 1..], rest)
        } else {
            slot.least_length(rest)
        };
        len.or_else(|| self.length_in_common_format(index, line, at))
    }

    /// The length of a value whose suffix is missing because the line is in the common format.
    #[inline]
    fn length_in_common_format(&self, index: usize, line: &[u8], at: usize) -> Option<usize> {
        let last_of_common = self.last_of_common?;
        if index < last_of_common {
            return None;
        }
        if index == last_of_common && at < line.len() {
            return Some(line[at..].trim_ascii_end().len());
        }
        // The referer and the agent are empty, unless the line was cut off among them.
        let has_ended = at > line.len() && !line.ends_with(b"\"");
        has_ended.then_some(0)
    }
}

/// Gives an ending to each variable that the next follows with no text between, as in `%v%U%q`.
fn part_neighbours(slots: &mut [Slot], notation: &Notation) -> Result<()> {
    for index in (1..slots.len()).rev() {
        let (slot, next) = (&slots[index - 1], &slots[index]);
        if !slot.suffix.is_empty() {
            continue;
        }
        let start = match next.variable.name.as_str() {
            "uri" | "request_uri" => b'/',
            // Only Apache writes the question mark as part of the query.
            "query_string" if matches!(notation, Notation::Apache(_)) => b'?',
            _ => bail!(
                "--log-format needs some text between two variables, but {} follows {} directly",
                excerpt(&next.variable.name),
                excerpt(&slot.variable.name)
            ),
        };
        let separator = next.separator.clone();
        slots[index - 1].end_before(start, separator);
    }
    Ok(())
}
