//! Top k: a heap per mapper, and one reducer that keeps the first k lines it is given.
//!
//! The wire carries one field, the key of the ranking column and then the row. So the best row
//! sorts first, and ties go to the row whose bytes sort first, under any of Hadoop's flags.

use std::collections::BinaryHeap;
use std::io;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::text::excerpt;
use protocol::{Groups, Input, Output};
use record::{Column, Kind, Reader, Reading, key};

use crate::{Role, memory};

#[derive(clap::Args)]
pub struct Flags {
    /// The column to rank by, read as numbers unless it is typed
    #[arg(long, value_name = "COL", default_value = "1")]
    by: Column,
    /// How many rows to keep
    #[arg(short, value_parser = clap::value_parser!(u64).range(1..))]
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

pub fn run(role: &Role<Flags>, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut scratch = Vec::new();
    match role {
        Role::Map(flags) => map(flags, input, output),
        Role::Combine(flags) => first_lines(flags.k, input, |line| Ok(output.line(line)?)),
        Role::Reduce(flags) => first_lines(flags.k, input, |line| {
            let (_, row) = line
                .split_once_str(&[key::SEPARATOR])
                .with_context(|| format!("{} was not written by `mr-topk map`", excerpt(line)))?;
            Ok(output.line(key::to_row(row, &mut scratch))?)
        }),
    }
}

fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (mut best, mut line, mut scratch) = (Best::new(flags.k), Vec::new(), Vec::new());
    let by = Column { descending: flags.by.descending == flags.smallest, ..flags.by.clone() };
    let mut reader = Reader::new(input, &flags.reading, std::slice::from_ref(&by))?;
    let (field, memory) = (reader.bind(&by, Kind::Number)?, memory::for_data()?);
    reader.each_row(|layout, row| {
        line.clear();
        if !field.push_key(row, &mut line)? {
            return Ok(());
        }
        line.push(key::SEPARATOR);
        if best.may_take(&line) {
            let push = if flags.ties_by_column { key::push_columns } else { key::push_text };
            push(&mut line, layout.whole(row, &mut scratch));
            best.offer(&line);
            if best.memory > memory {
                best.flush(output)?;
            }
        }
        Ok(())
    })?;
    Ok(best.flush(output)?)
}

/// Passes on the first `k` lines, and checks the order of all.
fn first_lines(k: u64, input: &mut Input, mut emit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let (mut groups, mut left) = (Groups::new(input), k);
    while let Some(mut group) = groups.next_group()? {
        while left > 0 && group.next_value()?.is_some() {
            emit(group.key())?;
            left -= 1;
        }
    }
    Ok(())
}

/// The k smallest lines so far, with the worst of them on top.
struct Best {
    heap: BinaryHeap<Vec<u8>>,
    k: u64,
    memory: usize,
}

impl Best {
    /// A line's place in the heap, which may be half empty, and the allocator's header.
    const OVERHEAD: usize = 2 * size_of::<Vec<u8>>() + 16;

    fn new(k: u64) -> Best {
        Best { heap: BinaryHeap::new(), k, memory: 0 }
    }

    /// Whether some line that starts with `prefix` would be kept.
    #[inline]
    fn may_take(&self, prefix: &[u8]) -> bool {
        (self.heap.len() as u64) < self.k
            || self.heap.peek().is_some_and(|worst| prefix < &worst[..])
    }

    fn offer(&mut self, line: &[u8]) {
        if (self.heap.len() as u64) < self.k {
            self.memory += line.len() + Self::OVERHEAD;
            self.heap.push(line.to_vec());
        } else if let Some(mut worst) = self.heap.peek_mut().filter(|worst| line < &worst[..]) {
            self.memory -= worst.capacity();
            line.clone_into(&mut worst);
            self.memory += worst.capacity();
        }
    }

    fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        self.memory = 0;
        self.heap.drain().try_for_each(|line| output.line(&line))
    }
}
