//! The lines between the mappers and the reducer of a repartition join.
//!
//! ```text
//! key<TAB>1row                 a right row
//! key<TAB>2row                 a left row
//! number<TAB>3row              a right row whose key has a missing value
//! number<TAB>4row              a left row whose key has a missing value
//! <TAB><1 or 2><type>width     a note of the number of fields in a side's rows
//! ```
//!
//! A row with a missing value in its key matches nothing, and is here called lone. It is shuffled
//! only if an outer join wants it. Its number spreads such rows over the reducers.
//!
//! A note is written only if no flag gives the side's width, which a plan always does. Its empty
//! key sorts before all others, so a reducer in a pipe learns the widths before it needs them.

use protocol::MAX_LINE_BYTES;
use record::{parse_count, push_count};

use crate::join::kind::JoinType;
use crate::shared::sides::Side;

pub const RIGHT: u8 = b'1';
pub const LEFT: u8 = b'2';
pub const LONE_RIGHT: u8 = b'3';
pub const LONE_LEFT: u8 = b'4';

/// Gathers the lines of one side, so that they can be written many at a time.
pub struct Lines {
    /// Whole lines, each with its line break.
    pub bytes: Vec<u8>,
    /// The tag of this side's rows that can match.
    tag: u8,
    lone_tag: u8,
    /// The number of lone rows so far.
    lone_rows: u64,
}

impl Lines {
    pub fn new(side: Side) -> Lines {
        let bytes = Vec::new();
        match side {
            Side::Left => Lines { bytes, tag: LEFT, lone_tag: LONE_LEFT, lone_rows: 0 },
            Side::Right => Lines { bytes, tag: RIGHT, lone_tag: LONE_RIGHT, lone_rows: 0 },
        }
    }

    #[inline(always)]
    pub fn push_row(&mut self, key: &[u8], row: &[u8]) {
        self.bytes.extend_from_slice(key);
        self.finish_line(self.tag, row);
    }

    pub fn push_lone_row(&mut self, row: &[u8]) {
        self.lone_rows += 1;
        push_count(&mut self.bytes, self.lone_rows);
        self.finish_line(self.lone_tag, row);
    }

    pub fn push_note(&mut self, kind: JoinType, width: usize) {
        let mut text = vec![type_mark(kind)];
        push_count(&mut text, width as u64);
        self.finish_line(self.tag, &text);
    }

    /// Appends all of a line that comes after its key.
    #[inline(always)]
    fn finish_line(&mut self, tag: u8, text: &[u8]) {
        self.bytes.extend([b'\t', tag]);
        self.bytes.extend_from_slice(text);
        self.bytes.push(b'\n');
    }
}

/// What a mapper has told the reducer about one side.
pub struct Note {
    pub side: Side,
    pub width: usize,
    type_mark: u8,
}

impl Note {
    /// Reads the value of a line whose key is empty.
    pub fn parse(value: &[u8]) -> Option<Note> {
        let [tag, type_mark, digits @ ..] = value else { return None };
        let side = match *tag {
            LEFT => Side::Left,
            RIGHT => Side::Right,
            _ => return None,
        };
        let width = parse_count(digits)?;
        // No mapper can have read a row with more fields than a line has bytes.
        if width > MAX_LINE_BYTES as u64 {
            return None;
        }
        Some(Note { side, width: width as usize, type_mark: *type_mark })
    }

    /// Whether the mapper had this `--type`. With another, it may have dropped rows that count.
    pub fn is_for(&self, kind: JoinType) -> bool {
        self.type_mark == type_mark(kind)
    }
}

/// One digit that stands for the type.
fn type_mark(kind: JoinType) -> u8 {
    b'0' + kind as u8
}
