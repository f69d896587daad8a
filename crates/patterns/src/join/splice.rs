//! Puts a row of the result together from the text of a left row and that of a right one.

use std::io;

use anyhow::Result;
use protocol::{Output, split_key};

use super::flags::Flags;
use crate::shared::sides::{PerSide, Side};

pub enum Splice {
    /// The result has columns of this side alone.
    Only(Side),
    /// It has all those of this side, and then those of the other.
    First(Side),
    /// Each of its fields is the next one of the side at its place here.
    Mixed { sides: Vec<Side>, line: Vec<u8> },
}

impl Splice {
    pub fn new(flags: &Flags) -> Result<Splice> {
        let sides: Vec<Side> = match flags.picks()? {
            Some(picks) => picks.iter().map(|pick| pick.side).collect(),
            None => Side::BOTH.into_iter().filter(|&side| flags.kind.shows(side)).collect(),
        };
        Ok(match sides.chunk_by(Side::eq).count() {
            1 => Splice::Only(sides[0]),
            2 => Splice::First(sides[0]),
            _ => Splice::Mixed { sides, line: Vec::new() },
        })
    }

    /// Writes a `row` of this side together with the text of the `other`.
    #[inline(always)]
    pub fn write(
        &mut self,
        side: Side,
        row: &[u8],
        other: &[u8],
        output: &mut Output,
    ) -> io::Result<()> {
        let texts = match side {
            Side::Left => PerSide { left: row, right: other },
            Side::Right => PerSide { left: other, right: row },
        };
        match self {
            Splice::Only(side) => output.line(texts[*side]),
            Splice::First(side) => output.pair(texts[*side], texts[side.other()]),
            Splice::Mixed { sides, line } => {
                line.clear();
                interleave(sides, texts, line);
                output.together([line])
            }
        }
    }
}

/// Appends a line that has the next field of each of these `sides` in turn.
#[inline]
pub fn interleave(sides: &[Side], mut texts: PerSide<&[u8]>, line: &mut Vec<u8>) {
    for &side in sides {
        let (field, rest) = split_key(texts[side]);
        texts[side] = rest;
        line.extend_from_slice(field);
        line.push(b'\t');
    }
    line.pop();
    line.push(b'\n');
}

/// The text that an outer join takes for a row of so many fields that is not there.
pub fn blank_row(width: usize) -> Vec<u8> {
    vec![b'\t'; width.saturating_sub(1)]
}

/// The number of fields of a row as it stands in a result.
pub fn width_of(row: &[u8]) -> usize {
    1 + memchr::memchr_iter(b'\t', row).count()
}
