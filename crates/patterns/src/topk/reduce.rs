//! The combiner and the reducer of a top k. Their input is sorted, so its first k lines are best.

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::text::excerpt;
use protocol::{Input, Output};
use record::key;

use super::flags::Flags;
use crate::shared::best::first_lines;

pub fn combine(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    first_lines(flags.k, input, |line| Ok(output.line(line)?))
}

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut scratch = Vec::new();
    first_lines(flags.k, input, |line| {
        let (_value, row) = line
            .split_once_str(&[key::SEPARATOR])
            .with_context(|| format!("{} was not written by `mr-topk map`", excerpt(line)))?;
        Ok(output.line(key::to_row(row, &mut scratch))?)
    })
}
