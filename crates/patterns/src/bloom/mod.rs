//! Bloom filters. Each mapper writes a whole filter, and merging is a bitwise or, chunk by chunk.

pub mod plan;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::text::human_size;
use protocol::{Input, Output, report, task};
use record::{Column, Columns, Key, Layout, Reader, Reading};

pub use crate::shared::bloom::capacity::total;
use crate::shared::bloom::stored::{self, Chunk};
use crate::shared::bloom::{Builder, Filter, Shape, Size, capacity, filter};
use crate::shared::hyperloglog::Sketch;
use crate::shared::membership::Membership;

/// A filter at its capacity is half full.
const OVERFULL: f64 = 0.6;

#[derive(clap::Args)]
pub struct Flags {
    /// The columns of the key [default: the whole row]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    #[command(flatten)]
    size: Size,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct TestFlags {
    /// A file, or an output folder
    filter: PathBuf,
    /// The columns of the key [default: the whole line]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    /// Pass the lines whose key is certainly not in the filter
    #[arg(long)]
    invert: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Flags {
    fn columns(&self) -> Vec<Column> {
        Columns::of(&self.key)
            .iter()
            .map(|column| Column { descending: false, ..column.clone() })
            .collect()
    }

    fn each_key(&self, input: &mut Input, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let (columns, mut buffer) = (self.columns(), Vec::new());
        let mut reader = Reader::new(input, &self.reading, &columns)?;
        let key = Key::bind_or_all(&mut reader, &columns)?;
        reader.each_row(|layout, row| key.or_fields(layout, row, &mut buffer).map(&mut visit))
    }
}

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let types = Layout::new(&flags.reading, &[])?.types_of(&flags.columns());
    let mut filter = Builder::new(Shape::new(flags.size.capacity, flags.size.error_rate, types))?;
    flags.each_key(input, |key| filter.insert(key))?;
    Ok(filter.finish().write(output)?)
}

pub fn count(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut sketch = Sketch::default();
    flags.each_key(input, |key| sketch.insert(key))?;
    capacity::write(&sketch, output)
}

/// Under an engine the chunks come sorted and may be any part of a filter, so they stream.
pub fn unite_input(input: &mut Input, output: &mut Output) -> Result<()> {
    if !task::under_engine() {
        return finish(&Filter::read(input).context("cannot read a filter from stdin")?, output);
    }
    let (mut open, mut set, mut all, mut hashes) = (None::<Chunk>, 0, 0, 0);
    let mut write = |Chunk { shape, index, bits }| {
        (set, all, hashes) = (set + filter::set_bits(&bits), all + 8 * bits.len(), shape.hashes);
        stored::write_chunk(&shape, index, &bits, output)
    };
    stored::each_chunk(input, |chunk| {
        open.iter().try_for_each(|open| open.shape.must_match(&chunk.shape))?;
        match open.as_mut().filter(|open| open.index == chunk.index) {
            Some(open) => stored::unite(&mut open.bits, &chunk.bits),
            None => open.replace(chunk).into_iter().try_for_each(&mut write)?,
        }
        Ok(())
    })?;
    open.into_iter().try_for_each(write)?;
    if task::property("mapreduce.task.ismap").as_deref() == Some("false") {
        warn_if_overfull(set as f64 / all as f64, hashes);
    }
    Ok(())
}

pub fn merge(paths: &[PathBuf], with: fn(u8, u8) -> u8, output: &mut Output) -> Result<()> {
    let (first, others) = paths.split_first().context("name a filter")?;
    let mut filter = Filter::open(first)?;
    for path in others {
        let other = Filter::open(path)?;
        let names = || format!("{} and {}", first.display(), path.display());
        filter.shape.must_match(&other.shape).with_context(names)?;
        filter.bits.iter_mut().zip(other.bits).for_each(|(own, other)| *own = with(*own, other));
    }
    finish(&filter, output)
}

fn finish(filter: &Filter, output: &mut Output) -> Result<()> {
    warn_if_overfull(filter.fill(), filter.shape.hashes);
    Ok(filter.write(output)?)
}

fn warn_if_overfull(fill: f64, hashes: u32) {
    if fill > OVERFULL && hashes > 1 || fill > 0.99 {
        let rate = 100.0 * fill.powf(hashes.into());
        report::log(&format!(
            "warning: the filter is so full that {rate:.1}% of other keys pass; raise --capacity"
        ));
    }
}

pub fn test(flags: &TestFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let filter = Filter::open(&flags.filter)?;
    let (columns, set) = (filter.shape.columns(&flags.key)?, Membership::Bloom(filter));
    let (mut reader, mut buffer) = (Reader::new(input, &flags.reading, &columns)?, Vec::new());
    let key = Key::bind_or_all(&mut reader, &columns)?;
    reader.each_row(|layout, row| {
        if set.may_hold(key.or_fields(layout, row, &mut buffer)?) != flags.invert {
            output.line(row.line())?;
        }
        Ok(())
    })
}

pub fn info(filter: Option<&PathBuf>, output: &mut Output) -> Result<()> {
    let from_stdin = || Filter::read(&mut protocol::LineReader::new(std::io::stdin()));
    let filter = filter.map_or_else(from_stdin, |path| Filter::open(path))?;
    let (Shape { seed, bytes, hashes, .. }, fill) = (&filter.shape, filter.fill());
    let keys = (8 * bytes) as f64 / f64::from(*hashes) * (1.0 - fill).ln().abs();
    writeln!(
        output,
        "size\t{}\nbits\t{}\nhashes\t{hashes}\nseed\t{seed}",
        human_size(*bytes),
        8 * bytes
    )?;
    writeln!(output, "key\t{}\nfill\t{fill:.4}\nestimated keys\t{keys:.0}", filter.shape.key())?;
    Ok(writeln!(output, "estimated error rate\t{:.6}", fill.powf((*hashes).into()))?)
}
