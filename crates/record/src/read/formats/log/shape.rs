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

use std::ops::Range;

use super::ending::Ending;
use super::piece::{Form, ISO_TIME, LOCAL_TIME};
use super::slot::Slot;
use crate::read::batch::Pair;

/// The backslash ends no value. As a stop, it keeps a line with an escaped quote from fitting.
pub const STOPS: [u8; 6] = *b" \"]\t|\\";

/// So many bytes are compared at once. A slot with a longer suffix ends the shape.
const WORD_BYTES: usize = 8;

/// The most lines in a [`Run`], so that their edges stay in the first cache.
pub const RUN_LINES: usize = 64;

/// Neighbouring lines that each have all the stops of a shape, and so the same number of edges.
///
/// A shape works on a run one stop at a time. That makes for short loops with no branch.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// For each line its start and the position after each stop, and then the next line's start.
    edges: &'a [u32],
    edges_per_line: usize,
}

impl<'a> Run<'a> {
    #[inline]
    pub fn new(edges: &'a [u32], shape: &Shape) -> Run<'a> {
        Run { edges, edges_per_line: shape.stop_count + 1 }
    }

    #[inline]
    pub fn line_count(self) -> usize {
        (self.edges.len() - 1) / self.edges_per_line
    }

    #[inline]
    pub fn part(self, lines: Range<usize>) -> Run<'a> {
        let Run { edges, edges_per_line } = self;
        Run { edges: &edges[lines.start * edges_per_line..=lines.end * edges_per_line], ..self }
    }

    /// The edges of each line, without that of its end.
    #[inline(always)]
    fn each(self) -> impl Iterator<Item = &'a [u32]> {
        self.edges[..self.edges.len() - 1].chunks_exact(self.edges_per_line)
    }

    /// The edges of each line's start and of its end.
    #[inline(always)]
    pub fn lines(self) -> impl Iterator<Item = Pair> {
        let later_edges = self.edges[1..].chunks_exact(self.edges_per_line);
        self.each().zip(later_edges).map(|(own, later)| [own[0], later[later.len() - 1]])
    }
}

/// The stops that a usual line has in its first slots.
#[derive(Default)]
pub struct Shape {
    /// The number of those slots, and of their stops together with those of the prefix.
    pub slot_count: usize,
    pub stop_count: usize,
    prefix: Vec<u8>,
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
        let mut shape = Shape {
            stop_count: stops_in(prefix),
            prefix: prefix.to_vec(),
            next,
            ..Shape::default()
        };
        for slot in slots {
            if !is_usual(slot) {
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

    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    /// Says of each line of the run whether it lacks this shape. One that may be blank does.
    #[inline(never)]
    pub fn find_misfits(&self, block: &[u8], run: Run, misfits: &mut [bool]) {
        for (is_misfit, edges) in misfits.iter_mut().zip(run.each()) {
            let text = &block[edges[0] as usize..];
            let lacks_prefix = !self.prefix.is_empty() && !text.starts_with(&self.prefix);
            *is_misfit = text[0].is_ascii_whitespace() || lacks_prefix;
        }
        for &Check { edge, word, mask } in &self.checks {
            for (is_misfit, edges) in misfits.iter_mut().zip(run.each()) {
                let stop = edges[edge].wrapping_sub(1) as usize;
                let found = block.get(stop..stop + WORD_BYTES).and_then(<[u8]>::first_chunk);
                if found.is_none_or(|found| u64::from_le_bytes(*found) & mask != word) {
                    *is_misfit = true;
                }
            }
        }
    }

    /// Starts a row of `width` pairs for each line of a run that has this shape. It gets the line
    /// and the shape's fields.
    #[inline(never)]
    pub fn write_rows(&self, run: Run, rows: &mut [Pair], width: usize) {
        for (row, line) in rows.chunks_exact_mut(width).zip(run.lines()) {
            row[0] = line;
        }
        for (&Field { start, end }, index) in self.fields.iter().zip(1..) {
            for (row, edges) in rows.chunks_exact_mut(width).zip(run.each()) {
                row[index] = [edges[start.edge] + start.distance, edges[end]];
            }
        }
    }

    /// Where in each line of such a run the value after the shape's last one starts.
    #[inline(always)]
    pub fn rests(&self, run: Run) -> impl Iterator<Item = usize> {
        run.each().map(|edges| (edges[self.next.edge] + self.next.distance) as usize)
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
