//! The reducer, which holds the right rows of one key while its left rows stream past.

use std::io::Read;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output};

use super::wire::{LEFT, LONE_LEFT, LONE_RIGHT, Note, RIGHT};
use crate::join::flags::Flags;
use crate::join::kind::JoinType;
use crate::join::splice::{Splice, blank_row};
use crate::shared::memory;
use crate::shared::sides::{PerSide, Side};
use crate::shared::spool::Spool;

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut joiner = Joiner {
        kind: flags.kind,
        // The spool's buffer doubles as it grows, so it may take twice its limit.
        right_rows: Spool::new(memory::for_data()? / 2),
        blanks: Blanks::of_flags(flags)?,
        splice: Splice::new(flags)?,
    };
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        if group.key().is_empty() {
            joiner.read_notes(&mut group)?;
        } else {
            joiner.join_group(&mut group, output)?;
        }
    }
    Ok(())
}

struct Joiner {
    kind: JoinType,
    /// The right rows of the current key.
    right_rows: Spool,
    blanks: Blanks,
    splice: Splice,
}

impl Joiner {
    /// Takes the widths from the mappers' notes.
    fn read_notes(&mut self, group: &mut Group<impl Read>) -> Result<()> {
        while let Some(value) = group.next_value()? {
            let Some(note) = Note::parse(value) else { return Err(not_from_mapper(group)) };
            ensure!(
                note.is_for(self.kind),
                "the mappers had another --type; give all the same one"
            );
            if self.kind.shows(note.side) {
                self.blanks.widen(note.side, note.width);
            }
        }
        Ok(())
    }

    /// Writes all that one key gives to the result.
    #[inline(always)]
    fn join_group(&mut self, group: &mut Group<impl Read>, output: &mut Output) -> Result<()> {
        self.right_rows.clear();
        let mut has_left_row = false;
        while let Some(value) = group.next_value()? {
            match value.split_first() {
                Some((&RIGHT, _)) if has_left_row => bail!(
                    "line {}: a right row comes after a left one; \
                     sort whole lines, as `LC_ALL=C sort` does and --help shows for Hadoop",
                    group.line_number()
                ),
                Some((&RIGHT, row)) => self.hold_right_row(row)?,
                Some((&LEFT, row)) => {
                    has_left_row = true;
                    self.join_left_row(row, output)?;
                }
                Some((&LONE_LEFT, row)) => self.write_unmatched(Side::Left, row, output)?,
                Some((&LONE_RIGHT, row)) => self.write_unmatched(Side::Right, row, output)?,
                _ => return Err(not_from_mapper(group)),
            }
        }
        if !has_left_row && !self.right_rows.is_empty() && self.kind.keeps_unmatched(Side::Right) {
            let blank = self.blanks.of(Side::Left)?;
            self.right_rows.each(|row| self.splice.write(Side::Right, row, blank, output))?;
        }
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
fn not_from_mapper(group: &Group<impl Read>) -> Error {
    let value = excerpt(group.value());
    anyhow!("line {}: {value} was not written by `mr-join map`", group.line_number())
}
