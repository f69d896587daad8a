//! The most frequent keys: by a sketch in one pass, exactly by several jobs, or in one process.

pub(crate) mod counting_filter;
mod exact;
mod plan;
mod scan;
mod sketch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use protocol::{Input, Output};
use record::{Columns, Decimal, Key, Keys, Layout, Reader, Reading, Spans, Type, key};

use crate::shared::best::Best;
use crate::shared::plan::Planning;
use crate::shared::range::Range;

#[derive(clap::Subcommand)]
pub enum Role {
    /// Sketch the input in fixed memory
    Map(Flags),
    /// Merge sorted sketches; may run any number of times
    Combine(Flags),
    /// Write the K keys with the highest estimates, from one reducer
    Reduce(Flags),
    /// Count exactly, in this one process
    Scan(Flags),
    /// A mapper for exact counts
    Count(Flags),
    /// Its reducer, which ranks the K most frequent keys of its part
    Best(Flags),
    /// The one reducer that takes the first K of those
    Finish(Flags),
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to count [default: the whole row]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    /// How many keys to keep
    #[arg(short, long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    k: u64,
    /// For `map`: how many keys it keeps, so that any with over 1/C of the rows is found [default: 4096, or 16 times K]
    #[arg(long, value_name = "C", value_parser = clap::value_parser!(u32).range(1..))]
    candidates: Option<u32>,
    /// For `scan`: the keys are whole numbers in this range, and so can index an array
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true)]
    range: Option<Range>,
    /// For `reduce`: write the keys that are worth an exact count, instead of estimates
    #[arg(long)]
    shortlist: bool,
    /// For `count` and `best`: count only such a shortlist, and say if that proves the answer
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

const COUNTERS: &str = "Frequent";

pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => protocol::run(|input, output| sketch::map(flags, input, output)),
        Role::Combine(_) => protocol::run(|input, output| sketch::combine(input, output)),
        Role::Reduce(flags) => protocol::run(|input, output| sketch::reduce(flags, input, output)),
        Role::Scan(flags) => protocol::run(|input, output| scan::run(flags, input, output)),
        Role::Count(flags) => protocol::run(|input, output| exact::count(flags, input, output)),
        Role::Best(flags) => protocol::run(|input, output| exact::best(flags, input, output)),
        Role::Finish(flags) => protocol::run(|input, output| exact::finish(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}

impl Flags {
    /// Gives `absorb` the rows' keys, a batch at a time.
    fn each_batch(
        &self,
        input: &mut Input,
        mut absorb: impl FnMut(Spans) -> Result<()>,
    ) -> Result<()> {
        let mut reader = Reader::new(input, &self.reading, Columns::of(&self.key))?;
        let key = Key::bind(&mut reader, Columns::of(&self.key))?;
        let (mut keys, mut scratch) = (Keys::default(), Vec::new());
        reader.each_batch(|layout, rows| {
            absorb(keys.of_columns_or_row(&key, layout, rows, &mut scratch)?)
        })
    }

    fn printer(&self) -> Result<Printer> {
        let types = Layout::new(&self.reading, &[])?.types_of(Columns::of(&self.key));
        Ok(Printer { types, line: Vec::new(), scratch: Vec::new() })
    }
}

/// Keeps the best keys as *ranked lines*: the count, descending, and then the key.
struct Ranking {
    best: Best,
    line: Vec<u8>,
    /// A lower count cannot make it.
    floor: u64,
}

impl Ranking {
    fn new(k: u64) -> Result<Ranking> {
        Ok(Ranking { best: Best::new(k)?, line: Vec::new(), floor: 0 })
    }

    #[inline]
    fn offer(&mut self, key: &[u8], count: u64) {
        if count >= self.floor {
            self.line.clear();
            key::push_number(&mut self.line, &count.into(), true);
            self.line.push(key::SEPARATOR);
            self.line.extend_from_slice(key);
            self.best.offer(&self.line);
            self.floor = self
                .best
                .worst()
                .and_then(|worst| unrank(worst).ok())
                .map_or(0, |(_, count)| count);
        }
    }
}

fn unrank(line: &[u8]) -> Result<(&[u8], u64)> {
    let read = |(count, key)| {
        Some((
            key,
            key::read_number(count, true).as_ref().and_then(|count: &Decimal| count.units_at(0))?
                as u64,
        ))
    };
    let parts = bstr::ByteSlice::split_once_str(line, &[key::SEPARATOR]);
    parts.and_then(read).context("the input is not from `mr-frequent best`")
}

struct Printer {
    types: Vec<Type>,
    line: Vec<u8>,
    scratch: Vec<u8>,
}

impl Printer {
    fn print(&mut self, ranked: &[u8], output: &mut Output) -> Result<()> {
        let (key, count) = unrank(ranked)?;
        self.line.clear();
        Key::write_or_row(&self.types, key, &mut self.scratch, &mut self.line)?;
        Ok(output.count(&self.line, count)?)
    }

    fn print_all(mut self, ranking: Ranking, output: &mut Output) -> Result<()> {
        ranking.best.into_sorted().iter().try_for_each(|line| self.print(line, output))
    }
}
