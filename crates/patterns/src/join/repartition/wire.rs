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

use std::io;

use protocol::{MAX_LINE_BYTES, Output};
use record::{parse_count, push_count};

use super::packets;
use crate::join::kind::JoinType;
use crate::shared::sample_sort::packets::{OpenPackets, PacketWriter};
use crate::shared::sample_sort::wire::PacketKind;
use crate::shared::sides::{PerSide, Side};

pub const RIGHT: u8 = b'1';
pub const LEFT: u8 = b'2';
pub const LONE_RIGHT: u8 = b'3';
pub const LONE_LEFT: u8 = b'4';

/// Writes the lines, by themselves or in [packets](super::packets).
pub struct Sender<'a> {
    packets: Option<OpenPackets<'a>>,
    output: &'a mut Output,
    /// The number of lone rows so far.
    lone_rows: u64,
    /// Room for that number as a key.
    lone_key: Vec<u8>,
}

impl<'a> Sender<'a> {
    pub fn new(writer: Option<&'a PacketWriter>, output: &'a mut Output) -> io::Result<Sender<'a>> {
        let packets =
            writer.map(|writer| OpenPackets::new(writer, PacketKind::Items)).transpose()?;
        Ok(Sender { packets, output, lone_rows: 0, lone_key: Vec::new() })
    }

    #[inline(always)]
    pub fn send_row(&mut self, side: Side, key: &[u8], row: &[u8]) -> io::Result<()> {
        self.send(key, PerSide { left: LEFT, right: RIGHT }[side], row)
    }

    pub fn send_lone_row(&mut self, side: Side, row: &[u8]) -> io::Result<()> {
        self.lone_rows += 1;
        let mut key = std::mem::take(&mut self.lone_key);
        key.clear();
        push_count(&mut key, self.lone_rows);
        self.send(&key, PerSide { left: LONE_LEFT, right: LONE_RIGHT }[side], row)?;
        self.lone_key = key;
        Ok(())
    }

    pub fn send_note(&mut self, side: Side, kind: JoinType, width: usize) -> io::Result<()> {
        let mut text = vec![type_mark(kind)];
        push_count(&mut text, width as u64);
        self.send_row(side, b"", &text)
    }

    #[inline(always)]
    fn send(&mut self, key: &[u8], tag: u8, text: &[u8]) -> io::Result<()> {
        let tag = &[b'\t', tag];
        let Some(open) = &mut self.packets else {
            return self.output.together([key, tag, text, b"\n"]);
        };
        open.add_pieces(packets::slice_of(key, open.slices()), [key, tag, text], self.output)
    }

    pub fn finish(self) -> io::Result<()> {
        self.packets.map_or(Ok(()), |packets| packets.finish(self.output))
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
