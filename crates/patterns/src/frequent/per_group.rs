//! The most frequent keys of each group, which `--per` asks for.
//!
//! `count` takes a row's group and its key together as one key. Each reducer then holds a heap for
//! each group that it meets, and a second job takes the first k of each group from all of those.

use anyhow::{Context, Result};
use protocol::{Input, Output};
use record::{Key, Layout, key};

use super::flags::Flags;
use super::ranking::{Printer, Ranked};
use crate::shared::best_of_each::{BestOfEach, Grade, first_of_each};
use crate::shared::{bins, memory};

pub fn best(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut best = BestOfEach::new(flags.k, memory::for_data()? / 2);
    let grade_of_line = |line: &[u8]| Ranked::parse(line).ok().map(|ranked| grade_of(ranked.count));

    let mut line = Vec::new();
    bins::each_total(input, |group_and_key, count| {
        let (group, key) = key::split_columns(group_and_key, flags.per().len())
            .context("the input is not from `mr-frequent count` with the same --per")?;
        let group = best.group_of(group, output)?;
        if !best.rules_out(group, grade_of(count)) {
            line.clear();
            Ranked { key, count }.push_line(&mut line);
            best.offer(group, &mut line, grade_of_line);
        }
        Ok(())
    })?;
    Ok(best.flush(output)?)
}

fn grade_of(count: u64) -> Grade {
    !count
}

pub fn finish(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let group_types = Layout::new(&flags.reading, &[])?.types_of(flags.per());
    let mut printer = Printer::new(flags)?;
    let mut start = Vec::new();
    let mut scratch = Vec::new();
    first_of_each(flags.k, input, |group, line| {
        start.clear();
        Key::write(&group_types, group, &mut scratch, &mut start)?;
        start.push(b'\t');
        printer.print_after(&start, line, output)
    })
}
