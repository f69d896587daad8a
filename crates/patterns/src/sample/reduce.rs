//! The two reducers that select the lowest tickets: those of one part, and then those of all.

use std::io::Write;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::{Input, Output};
use record::key;

use super::flags::Flags;
use super::tickets::Lot;
use crate::shared::best_of_each::{BestOfEach, Grade, first_of_each};
use crate::shared::{bins, memory};

/// A ticket is written as its bits, since those of positive floats sort as the numbers do.
const TICKET_DIGITS: usize = 16;

pub fn draw(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut best = BestOfEach::new(flags.n, memory::for_data()? / 2);
    let mut line = Vec::new();
    bins::each_total(input, |key, copies| {
        let (group, row) = key
            .rsplit_once_str(&[key::SEPARATOR])
            .context("the input is not from `mr-sample map`")?;
        line.clear();
        key::push_as_text(&mut line, row);

        Lot::of(&line, flags.seed).each_ticket(copies, |ticket, is_held| {
            let group = best.group_of(group, output)?;
            if best.rules_out(group, ticket.to_bits()) {
                return Ok(false);
            }
            if is_held {
                line.clear();
                write!(line, "{:0TICKET_DIGITS$x}", ticket.to_bits())?;
                key::push_as_text(&mut line, row);
                best.offer(group, &mut line, grade_of);
            }
            Ok(true)
        })
    })?;
    Ok(best.flush(output)?)
}

fn grade_of(line: &[u8]) -> Option<Grade> {
    let digit_of = |&byte: &u8| char::from(byte).to_digit(16).map(Grade::from);
    line[..TICKET_DIGITS].iter().try_fold(0, |bits, byte| Some(bits << 4 | digit_of(byte)?))
}

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    first_of_each(flags.n, input, |_, line| {
        let row = line.get(TICKET_DIGITS..).context("the input is not from `mr-sample draw`")?;
        Ok(output.line(row)?)
    })
}
