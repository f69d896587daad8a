//! Top k: a heap per mapper, and one reducer that keeps the first k lines it is given.
//!
//! The wire carries one field, the key of the ranking column and then the row. So the best row
//! sorts first, and ties go to the row whose bytes sort first, under any of Hadoop's flags.

mod plan;

use std::cmp::Ordering;
use std::process::ExitCode;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::text::excerpt;
use protocol::{Input, Output};
use record::{Column, Decimal, Kind, Reader, Reading, key};

use crate::shared::best::{Best, first_lines};
use crate::shared::role::Role;

#[derive(clap::Args)]
pub struct Flags {
    /// The column to rank by, read as numbers unless it is typed
    #[arg(long, value_name = "COL", default_value = "1")]
    by: Column,
    /// How many rows to keep
    #[arg(short, long, value_parser = clap::value_parser!(u64).range(1..))]
    k: u64,
    /// Keep the smallest, not the largest
    #[arg(long)]
    smallest: bool,
    /// Break ties column by column, not by the row's bytes; they differ only at control characters
    #[arg(long)]
    ties_by_column: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(role: &Role<Flags>) -> ExitCode {
    match role {
        Role::Map(flags) => protocol::run(|input, output| map(flags, input, output)),
        Role::Combine(flags) => protocol::run(|input, output| {
            first_lines(flags.k, input, |line| Ok(output.line(line)?))
        }),
        Role::Reduce(flags) => protocol::run(|input, output| reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}

fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut scratch = Vec::new();
    first_lines(flags.k, input, |line| {
        let (_, row) = line
            .split_once_str(&[key::SEPARATOR])
            .with_context(|| format!("{} was not written by `mr-topk map`", excerpt(line)))?;
        Ok(output.line(key::to_row(row, &mut scratch))?)
    })
}

fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (mut best, mut line, mut scratch) = (Best::new(flags.k)?, Vec::new(), Vec::new());
    let by = Column { descending: flags.by.descending == flags.smallest, ..flags.by.clone() };
    let mut reader = Reader::new(input, &flags.reading, std::slice::from_ref(&by))?;
    let field = reader.bind(&by, Kind::Number)?;
    // The worst number that is kept, which turns most rows away before they have a key.
    let (mut limit, worse) =
        (None::<Decimal>, if by.descending { Ordering::Less } else { Ordering::Greater });
    reader.each_number(&field, |layout, number, rows, index| {
        if number
            .zip(limit.as_ref())
            .is_some_and(|(number, limit)| number.value().cmp(limit) == worse)
        {
            return Ok(());
        }
        let row = &rows.get(index);
        line.clear();
        let is_present = field.push_key(row, &mut line)?;
        line.push(key::SEPARATOR);
        if is_present && best.may_take(&line) {
            let push = if flags.ties_by_column { key::push_columns } else { key::push_text };
            push(&mut line, layout.whole(row, &mut scratch));
            best.offer(&line);
            let worst = best.worst().and_then(|worst| worst.split_once_str(&[key::SEPARATOR]));
            limit = worst.and_then(|(number, _)| key::read_number(number, by.descending));
            best.flush_if_full(output)?;
        }
        Ok(())
    })?;
    Ok(best.flush(output)?)
}
