//! Cuts a usual line by the count of its stops, as if it were a row of TSV.
//!
//! A *stop* is one of a few bytes that part the values of most formats. In nearly all lines of a
//! log the same stops come in the same order, so a vector scan that lists them has cut the line:
//!
//! ```text
//! 10.0.0.1 - - [04/Mar/2024:10:00:00 +0000] "GET / HTTP/1.1" 200 512
//!         ^ ^ ^                     ^     ^^^   ^ ^        ^^   ^
//! ```
//!
//! It remains to check that the expected text stands at each. A line that fails a check is left to
//! the [ending](super::ending) of each slot, as are the slots whose values may hold any stops.

use super::ending::Ending;
use super::piece::{Form, ISO_TIME, LOCAL_TIME};
use super::slot::Slot;
use crate::read::batch::Pair;

/// The backslash ends no value. As a stop, it keeps a line with an escaped quote from fitting.
pub const STOPS: [u8; 6] = *b" \"]\t|\\";

/// So many bytes are compared at once. A slot with a longer suffix ends the shape.
const WORD_BYTES: usize = 8;

/// The stops that a usual line has in its first slots.
#[derive(Default)]
pub struct Shape {
    /// The number of those slots, and of their stops together with those of the prefix.
    pub slot_count: usize,
    pub stop_count: usize,
    /// The number of fields that they give.
    field_count: usize,
    checks: Vec<Check>,
}

/// A text that must start at one stop, and that may end a value.
struct Check {
    stop: usize,
    /// The text, and a mask for as many bytes of a word.
    word: u64,
    mask: u64,
    /// The pair of the row that gets the value up to the stop. A later check may write over it.
    pair: usize,
    /// How far after the stop the next value starts. It is `None` for a stop within a value.
    advance: Option<u32>,
}

impl Shape {
    pub fn new(prefix: &[u8], slots: &[Slot]) -> Shape {
        let mut shape = Shape { stop_count: stops_in(prefix), ..Shape::default() };
        for slot in slots.iter().take_while(|slot| is_usual(slot)) {
            match &slot.variable.form {
                Form::Request => {
                    shape.add(b" ", Some(1));
                    shape.field_count += 1;
                    shape.add(b" HTTP/", Some(1));
                    shape.field_count += 1;
                }
                Form::Time(format) if format == LOCAL_TIME => shape.add(b" ", None),
                _ => {}
            }
            shape.add(&slot.suffix, Some(slot.suffix.len() as u32));
            shape.field_count += slot.content.column_count().min(1);
            shape.slot_count += 1;
        }
        shape
    }

    fn add(&mut self, text: &[u8], advance: Option<u32>) {
        let mut word = [0; WORD_BYTES];
        word[..text.len()].copy_from_slice(text);
        self.checks.push(Check {
            stop: self.stop_count,
            word: u64::from_le_bytes(word),
            mask: u64::MAX >> (8 * (WORD_BYTES - text.len())),
            pair: 1 + self.field_count,
            advance,
        });
        self.stop_count += stops_in(text);
    }

    /// Writes the fields of a line whose first value starts `at` this position. `edges` has the
    /// position after each of its stops.
    ///
    /// Returns the number of pairs that are then filled, and where the next value starts. It returns
    /// `None` if the line does not have this shape.
    #[inline(always)]
    pub fn cut(
        &self,
        block: &[u8],
        edges: &[u32],
        mut at: u32,
        row: &mut [Pair],
    ) -> Option<(usize, usize)> {
        for check in &self.checks {
            let edge = *edges.get(check.stop)?;
            let stop = edge as usize - 1;
            let word = u64::from_le_bytes(*block.get(stop..stop + WORD_BYTES)?.first_chunk()?);
            if word & check.mask != check.word {
                return None;
            }
            *row.get_mut(check.pair)? = [at, edge];
            if let Some(advance) = check.advance {
                at = stop as u32 + advance;
            }
        }
        Some((1 + self.field_count, at as usize))
    }
}

/// Whether the slot's value ends at a stop, and mostly has a known number of stops within it.
fn is_usual(slot: &Slot) -> bool {
    let Some(&first) = slot.suffix.first() else { return false };
    let ends_at_stop = slot.ending == Ending::AtSuffix
        && !slot.is_loose
        && STOPS.contains(&first)
        && slot.suffix.len() <= WORD_BYTES
        && !slot.suffix.contains(&b'\n');
    let has_known_stops = match &slot.variable.form {
        Form::Request => first != b' ',
        Form::Time(format) => format == ISO_TIME || (format == LOCAL_TIME && first != b' '),
        // Text is put in quotes, or between tabs, because it holds spaces.
        Form::Text => first == b' ',
        _ => true,
    };
    ends_at_stop && has_known_stops
}

fn stops_in(text: &[u8]) -> usize {
    text.iter().filter(|byte| STOPS.contains(byte)).count()
}
