//! Exact counts across reducers: a word count with in-mapper combining, and then a top k.
//!
//! `count` is the mapper and `best` its reducer, which keeps the k most frequent keys of its part.
//! `finish` is the one reducer of a further job, which takes the first k of all those. With
//! `--only`, a single job counts a shortlist, and its one `best` prints the result itself.

use std::io;
use std::path::Path;

use anyhow::Result;
use protocol::{Input, Output, report};

use super::flags::Flags;
use super::keys;
use super::ranking::{Printer, Ranking};
use super::shortlist::{self, Shortlist};
use crate::shared::best::first_lines;
use crate::shared::bins::{self, Counter, Packets};
use crate::shared::memory;

pub fn count(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    match &flags.only {
        Some(path) => count_shortlist(flags, path, input, output),
        None => count_every_key(flags, input, output),
    }
}

fn count_every_key(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut counter = Counter::new(memory::for_data()?);
    keys::each_batch(flags, input, |keys| Ok(counter.add(keys, output)?))?;
    Ok(counter.finish(output)?)
}

fn count_shortlist(
    flags: &Flags,
    path: &Path,
    input: &mut Input,
    output: &mut Output,
) -> Result<()> {
    let mut counts = Shortlist::read(path)?.counts;
    keys::each_batch(flags, input, |keys| {
        counts.find_all(keys, |_, count| count.set(count.get() + 1));
        Ok(())
    })?;
    let mut packets = Packets::new();
    counts.drain(|key, count| -> io::Result<()> {
        if count.get() > 0 {
            packets.add(key, count.get(), output)?;
        }
        Ok(())
    })?;
    Ok(packets.finish(output)?)
}

pub fn best(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut ranking = Ranking::new(flags.k)?;
    bins::each_total(input, |key, count| {
        ranking.offer(key, count);
        // Only ranked lines may leave early, since `finish` picks the best of them.
        if flags.only.is_none() {
            ranking.best.flush_if_full(output)?;
        }
        Ok(())
    })?;

    let Some(path) = &flags.only else { return Ok(ranking.best.flush(output)?) };
    if Shortlist::read(path)?.is_complete_down_to(ranking.kth_count()) {
        report::counter(report::STEERING, "proved", 1);
    }
    Printer::new(flags)?.print_all(ranking, output)
}

pub fn finish(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut printer = Printer::new(flags)?;
    first_lines(flags.k, input, |line| match line {
        [shortlist::MARK, ..] => Ok(()),
        ranked => printer.print(ranked, output),
    })
}
