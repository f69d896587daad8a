//! The reducer, which holds the right rows of one key while its left rows stream past.

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use protocol::text::excerpt;
use protocol::{Groups, Input, Output, split_key};

use super::packets;
use super::wire::{LEFT, LONE_LEFT, LONE_RIGHT, Note, RIGHT};
use crate::join::flags::Flags;
use crate::join::kind::JoinType;
use crate::join::splice::{Splice, blank_row};
use crate::shared::memory;
use crate::shared::sides::{PerSide, Side};
use crate::shared::spool::Spool;

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    // With packets, half of the memory is for sorting them.
    let memory = memory::for_data()? / if flags.packets { 2 } else { 1 };
    let mut joiner = Joiner {
        kind: flags.kind,
        key: Vec::new(),
        // The spool's buffer doubles as it grows, so it may take twice its limit.
        right_rows: Spool::new(memory / 2),
        has_left_row: false,
        blanks: Blanks::of_flags(flags)?,
        splice: Splice::new(flags)?,
    };
    if flags.packets {
        packets::each_line(input, output, memory, |line, output| {
            let (key, value) = split_key(line);
            joiner.add(key, value, output)
        })?;
    } else {
        let mut groups = Groups::new(input);
        while let Some(mut group) = groups.next_group()? {
            while group.next_value()?.is_some() {
                let added = joiner.add(group.key(), group.value(), output);
                added.with_context(|| format!("line {}", group.line_number()))?;
            }
        }
    }
    joiner.end_key(output)
}

struct Joiner {
    kind: JoinType,
    key: Vec<u8>,
    /// The right rows of that key.
    right_rows: Spool,
    has_left_row: bool,
    blanks: Blanks,
    splice: Splice,
}

impl Joiner {
    /// Takes the next of the mappers' lines, in their sorted order.
    #[inline(always)]
    fn add(&mut self, key: &[u8], value: &[u8], output: &mut Output) -> Result<()> {
        if key.is_empty() {
            return self.read_note(value);
        }
        if key != self.key {
            self.end_key(output)?;
            key.clone_into(&mut self.key);
        }
        match value.split_first() {
            Some((&RIGHT, _)) if self.has_left_row => bail!(
                "a right row comes after a left one; \
                 sort whole lines, as `LC_ALL=C sort` does and --help shows for Hadoop"
            ),
            Some((&RIGHT, row)) => self.hold_right_row(row),
            Some((&LEFT, row)) => {
                self.has_left_row = true;
                self.join_left_row(row, output)
            }
            Some((&LONE_LEFT, row)) => self.write_unmatched(Side::Left, row, output),
            Some((&LONE_RIGHT, row)) => self.write_unmatched(Side::Right, row, output),
            _ => Err(not_from_mapper(value)),
        }
    }

    /// Takes a width from a mapper's note.
    fn read_note(&mut self, value: &[u8]) -> Result<()> {
        let note = Note::parse(value).ok_or_else(|| not_from_mapper(value))?;
        ensure!(note.is_for(self.kind), "the mappers had another --type; give all the same one");
        if self.kind.shows(note.side) {
            self.blanks.widen(note.side, note.width);
        }
        Ok(())
    }

    /// Writes the right rows of the current key if they have found no partner, and forgets them.
    #[inline(always)]
    fn end_key(&mut self, output: &mut Output) -> Result<()> {
        let is_unmatched = !self.has_left_row && !self.right_rows.is_empty();
        if is_unmatched && self.kind.keeps_unmatched(Side::Right) {
            let blank = self.blanks.of(Side::Left)?;
            self.right_rows.each(|row| self.splice.write(Side::Right, row, blank, output))?;
        }
        self.right_rows.clear();
        self.has_left_row = false;
        Ok(())
    }

    #[inline(always)]
    fn hold_right_row(&mut self, row: &[u8]) -> Result<()> {
        // A semi-join or an anti-join only asks whether there is a right row, so one is enough.
        if self.kind.shows(Side::Right) || self.right_rows.is_empty() {
            self.right_rows.push(row)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn join_left_row(&mut self, row: &[u8], output: &mut Output) -> Result<()> {
        if self.right_rows.is_empty() {
            return self.write_unmatched(Side::Left, row, output);
        }
        match self.kind {
            JoinType::Anti => {}
            JoinType::Semi => output.line(row)?,
            _ => self
                .right_rows
                .each(|right_row| self.splice.write(Side::Left, row, right_row, output))?,
        }
        Ok(())
    }

    /// Writes a row that matched nothing, if the join's type keeps it.
    #[inline]
    fn write_unmatched(&mut self, side: Side, row: &[u8], output: &mut Output) -> Result<()> {
        if self.kind.keeps_unmatched(side) {
            self.splice.write(side, row, self.blanks.of(side.other())?, output)?;
        }
        Ok(())
    }
}

/// What stands for a missing row of each side. It is `None` while the side's width is unknown.
struct Blanks(PerSide<Option<Vec<u8>>>);

impl Blanks {
    fn of_flags(flags: &Flags) -> Result<Blanks> {
        PerSide::try_new(|side| Ok(flags.width_in_result(side)?.map(blank_row))).map(Blanks)
    }

    /// Each mapper notes the width of its own first row, and the greatest one counts.
    fn widen(&mut self, side: Side, width: usize) {
        self.0[side] = self.0[side].take().max(Some(blank_row(width)));
    }

    #[inline]
    fn of(&self, side: Side) -> Result<&[u8]> {
        self.0[side].as_deref().with_context(|| {
            let side = side.name();
            format!("the number of fields of a {side} row is unknown; give it with --{side}-width")
        })
    }
}

#[cold]
fn not_from_mapper(value: &[u8]) -> Error {
    anyhow!("{} was not written by `mr-join map`", excerpt(value))
}
