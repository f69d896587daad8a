//! The combiner and the reducer of a top k. Their input is sorted, so its first lines are the best.

use anyhow::Result;
use protocol::{Input, Output};

use super::flags::Flags;
use super::line::row_of;
use crate::shared::best::first_lines;
use crate::shared::best_of_each::{self, first_of_each};

pub fn combine(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    if flags.per().is_empty() {
        first_lines(flags.k, input, |line| Ok(output.line(line)?))
    } else {
        best_of_each::combine(flags.k, input, output)
    }
}

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut scratch = Vec::new();
    let mut write_row = |line: &[u8]| Ok(output.line(row_of(line, &mut scratch)?)?);
    if flags.per().is_empty() {
        first_lines(flags.k, input, write_row)
    } else {
        first_of_each(flags.k, input, |_, line| write_row(line))
    }
}
