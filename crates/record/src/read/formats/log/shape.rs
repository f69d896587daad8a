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

/// The start of a line, and then the position after each of its first stops. The rest is anything.
pub type Edges = [u32; 64];

/// The shape takes no further slot once it has this many stops, so that all fit in the [`Edges`].
const MANY_STOPS: usize = 48;

/// The stops that a usual line has in its first slots.
#[derive(Default)]
pub struct Shape {
    /// The number of those slots, and of their stops together with those of the prefix.
    pub slot_count: usize,
    pub stop_count: usize,
    checks: Vec<Check>,
    fields: Vec<Field>,
    /// Where the value of the slot after them starts.
    next: Start,
}

/// A text that must start at the stop before one edge.
struct Check {
    edge: usize,
    /// The text, and a mask for as many bytes of a word.
    word: u64,
    mask: u64,
}

/// Where a field lies: from some bytes after one edge, up to the stop before another.
struct Field {
    start: Start,
    end: usize,
}

/// The start of a value, as the index of an edge and a distance from there.
#[derive(Clone, Copy, Default)]
struct Start {
    edge: usize,
    distance: u32,
}

impl Shape {
    pub fn new(prefix: &[u8], slots: &[Slot]) -> Shape {
        let next = Start { edge: 0, distance: prefix.len() as u32 };
        let mut shape = Shape { stop_count: stops_in(prefix), next, ..Shape::default() };
        for slot in slots {
            if !is_usual(slot) || shape.stop_count >= MANY_STOPS {
                break;
            }
            match &slot.variable.form {
                Form::Request => {
                    shape.end_value(b" ", 1, true);
                    shape.end_value(b" HTTP/", 1, true);
                }
                Form::Time(format) if format == LOCAL_TIME => shape.expect(b" "),
                _ => {}
            }
            shape.end_value(&slot.suffix, slot.suffix.len(), slot.content.column_count() > 0);
            shape.slot_count += 1;
        }
        shape
    }

    /// The open value ends where `text` starts, and the next starts so many bytes into that.
    fn end_value(&mut self, text: &[u8], skipped: usize, is_field: bool) {
        let edge = self.stop_count + 1;
        if is_field {
            self.fields.push(Field { start: self.next, end: edge });
        }
        self.next = Start { edge, distance: skipped as u32 - 1 };
        self.expect(text);
    }

    fn expect(&mut self, text: &[u8]) {
        let mut word = [0; WORD_BYTES];
        word[..text.len()].copy_from_slice(text);
        self.checks.push(Check {
            edge: self.stop_count + 1,
            word: u64::from_le_bytes(word),
            mask: u64::MAX >> (8 * (WORD_BYTES - text.len())),
        });
        self.stop_count += stops_in(text);
    }

    /// Writes the fields of a line with at least [`Self::stop_count`] stops. Returns their number,
    /// and where the next value starts. It returns `None` if the line does not have this shape.
    #[inline(always)]
    pub fn cut(&self, block: &[u8], edges: &Edges, pairs: &mut [Pair]) -> Option<(usize, usize)> {
        // The remainder never wraps. It only lets the compiler drop the bounds check.
        let edge_at = |index: usize| edges[index % edges.len()];
        let mut differences = 0;
        for check in &self.checks {
            let stop = edge_at(check.edge).wrapping_sub(1) as usize;
            let word = u64::from_le_bytes(*block.get(stop..stop + WORD_BYTES)?.first_chunk()?);
            differences |= (word ^ check.word) & check.mask;
        }
        let position = |start: Start| edge_at(start.edge) + start.distance;
        for (pair, field) in pairs.iter_mut().zip(&self.fields) {
            *pair = [position(field.start), edge_at(field.end)];
        }
        (differences == 0).then_some((self.fields.len(), position(self.next) as usize))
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
