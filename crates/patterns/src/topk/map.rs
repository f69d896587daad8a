//! The mapper of a top k, which keeps the best rows of its split in a heap, or in one for each group.
//!
//! Once a heap is full, nearly every row is worse than all that it holds. Such a row costs one
//! comparison of numbers, and never gets a key.

use std::cmp::Ordering;
use std::io::Read;

use anyhow::Result;
use protocol::{Input, Output};
use record::{BATCH, Compact, Decimal, Field, Key, Keys, Kind, Reader, Rows};

use super::flags::Flags;
use super::line::{LineBuilder, value_of};
use crate::shared::best::Best;
use crate::shared::best_of_each::{BestOfEach, Grade};
use crate::shared::memory;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut reader = Reader::new(input, &flags.reading, &flags.used_columns())?;
    let field = reader.bind(&flags.best_first(), Kind::Number)?;
    if flags.per().is_empty() {
        select_from_all(flags, reader, &field, output)
    } else {
        select_from_each(flags, reader, &field, output)
    }
}

fn select_from_all(
    flags: &Flags,
    reader: Reader<impl Read>,
    field: &Field,
    output: &mut Output,
) -> Result<()> {
    let mut best = Best::new(flags.k)?;
    let mut builder = LineBuilder::new(field, flags.ties_by_column);
    // This is the value of the worst of k rows that were kept, once there are k.
    let mut threshold: Option<Decimal> = None;
    let worse = if field.typed.descending { Ordering::Less } else { Ordering::Greater };

    reader.each_number(field, |layout, number, rows, index| {
        if let (Some(number), Some(threshold)) = (number, &threshold)
            && number.cmp(threshold) == worse
        {
            return Ok(());
        }
        if let Some(line) =
            builder.of_row(layout, &rows.get(index), |start| best.may_take(start))?
        {
            best.offer(line);
            threshold = best.worst().and_then(|worst| value_of(worst, field));
            best.flush_if_full(output)?;
        }
        Ok(())
    })?;
    Ok(best.flush(output)?)
}

fn select_from_each(
    flags: &Flags,
    mut reader: Reader<impl Read>,
    field: &Field,
    output: &mut Output,
) -> Result<()> {
    let per = Key::bind(&mut reader, flags.per())?;
    let mut best = BestOfEach::new(flags.k, memory::for_data()?);
    let mut builder = LineBuilder::new(field, flags.ties_by_column);
    let grade_of_line = |line: &[u8]| grade_of(&value_of(line, field)?, field);

    let mut key_buffer = Keys::default();
    reader.each_batch(|layout, rows| {
        // A bad row fails in these two steps, before any row of the batch has been kept.
        let keys = key_buffer.of(&per, rows)?;
        let grades = grades_of(rows, field)?;

        let groups = best.groups_of(keys, output)?;
        for index in 0..rows.count() {
            let group = groups[index] as usize;
            if best.rules_out(group, grades[index]) {
                continue;
            }
            let may_take = |start: &[u8]| best.may_take(group, start);
            if let Some(line) = builder.of_row(layout, &rows.get(index), may_take)? {
                best.offer(group, line, grade_of_line);
            }
        }
        Ok(())
    })?;
    Ok(best.flush(output)?)
}

/// A row whose value has no grade gets the lowest, which rules nothing out.
fn grades_of(rows: &Rows, field: &Field) -> Result<[Grade; BATCH]> {
    let mut grades = [0; BATCH];
    field
        .each_number(rows, |index, number| grades[index] = grade_of(&number, field).unwrap_or(0))?;
    Ok(grades)
}

/// Only a number that fits a word has one.
#[inline(always)]
fn grade_of(number: &Decimal, field: &Field) -> Option<Grade> {
    if field.typed.kind == Kind::Text {
        return None;
    }
    let Compact(word) = Compact::of_value(number)?;
    Some(if field.typed.descending { !word } else { word })
}
