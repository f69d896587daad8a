//! The mapper, which counts the values outside the windows and summarises those inside.

use std::io::{self, Write};
use std::ops::Range;

use anyhow::{Context, Result};
use protocol::{Input, Output, split_key};
use record::{Compact, Kind, Reader, key};

use super::{Flags, WINDOW, summary};
use crate::shared::memory;
use crate::shared::side_file;

/// Below this a buffer has little more values than pivots, and above it it sorts slowly.
const BUFFER_BYTES: Range<usize> = 256 << 10..32 << 20;

/// The values between two keys, both included. Short numbers are held apart, as words.
#[derive(Default)]
struct Window {
    bounds: Range<Vec<u8>>,
    /// The values between the window before and this one.
    below: u64,
    numbers: Vec<Compact>,
    keys: Vec<u8>,
    spans: Vec<Range<u32>>,
}

pub fn run(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let column = flags.column();
    let mut reader = Reader::new(input, &flags.reading, std::slice::from_ref(&column))?;
    let (field, mut windows) = (reader.bind(&column, Kind::Number)?, windows(flags)?);
    let compact = |bound: &[u8]| Compact::of_value(&key::read_number(bound, false)?);
    let compact_bounds: Option<Vec<_>> = match flags.previous {
        _ if field.typed.kind == Kind::Text => None,
        None => Some(vec![Compact(0)..Compact(u64::MAX)]),
        Some(_) => windows
            .iter()
            .map(|Window { bounds, .. }| Some(compact(&bounds.start)?..compact(&bounds.end)?))
            .collect(),
    };
    let limit =
        (memory::for_data()? / 2).clamp(BUFFER_BYTES.start, BUFFER_BYTES.end) / windows.len();
    let (mut count, mut key, is_first) = (0u64, Vec::new(), flags.previous.is_none());

    reader.each_number(&field, |_, plain, rows, row| {
        let number = match (&compact_bounds, plain) {
            (None, _) => None,
            (_, Some(plain)) => Compact::of_value(&plain.value()),
            _ => field.value(&rows.get(row))?.and_then(|value| Compact::of_value(&value)),
        };
        let (index, is_inside) = if let Some((number, bounds)) = number.zip(compact_bounds.as_ref())
        {
            let index = bounds.partition_point(|bounds| bounds.end < number);
            (index, bounds.get(index).is_some_and(|bounds| bounds.start <= number))
        } else {
            key.clear();
            if !field.push_key(&rows.get(row), &mut key)? {
                return Ok(());
            }
            let index = if is_first {
                0
            } else {
                windows.partition_point(|window| window.bounds.end < key)
            };
            (index, windows.get(index).is_some_and(|window| window.bounds.start <= key))
        };
        count += 1;
        let Some(window) = windows.get_mut(index) else { return Ok(()) };
        match number {
            _ if !is_inside => window.below += 1,
            Some(number) => window.numbers.push(number),
            None => {
                let start = window.keys.len() as u32;
                window.keys.extend_from_slice(&key);
                window.spans.push(start..window.keys.len() as u32);
            }
        }
        if 8 * window.numbers.len() + window.keys.len() + 24 * window.spans.len() > limit {
            window.flush(flags, output)?;
        }
        Ok(())
    })?;
    for window in &mut windows {
        window.flush(flags, output)?;
        if window.below > 0 {
            output.write_all(&window.bounds.start)?;
            writeln!(output, "\t{0}\t{0}", window.below)?;
        }
    }
    Ok(writeln!(output, "\t{count}\t{count}")?)
}

/// In order, and with any that overlap joined. The first round has one for all values.
fn windows(flags: &Flags) -> Result<Vec<Window>> {
    let Some(path) = &flags.previous else { return Ok(vec![Window::default()]) };
    let (mut all, mut joined) = (Vec::new(), Vec::<Window>::new());
    side_file::each_line(path, |line| {
        let (low, high) = split_key(
            line.strip_prefix(WINDOW).context("it holds no question that is still open")?,
        );
        all.push((low.to_vec(), high.to_vec()));
        Ok(())
    })?;
    all.sort();
    for (low, high) in all {
        match joined.last_mut().filter(|last| low <= last.bounds.end) {
            Some(last) => last.bounds.end = high.max(last.bounds.end.clone()),
            None => joined.push(Window { bounds: low..high, ..Window::default() }),
        }
    }
    Some(joined)
        .filter(|joined| !joined.is_empty())
        .with_context(|| format!("{} is empty", path.display()))
}

impl Window {
    #[cold]
    fn flush(&mut self, flags: &Flags, output: &mut Output) -> io::Result<()> {
        self.numbers.sort_unstable();
        let write_key = |number: &Compact, into: &mut Vec<u8>| {
            key::push_number(into, &number.value(false), false)
        };
        summary::write(
            &self.numbers,
            &likely_places(flags, self.numbers.len()),
            output,
            write_key,
        )?;
        let mut keys: Vec<_> = self
            .spans
            .drain(..)
            .map(|span| &self.keys[span.start as usize..span.end as usize])
            .collect();
        keys.sort_unstable();
        summary::write(&keys, &likely_places(flags, keys.len()), output, |key, into| {
            into.extend_from_slice(key)
        })?;
        self.numbers.clear();
        self.keys.clear();
        Ok(())
    }
}

/// Where in a buffer the answers lie if it resembles the others, as it does unless the input has
/// some order. Sending all values around there lets the first round be the last.
fn likely_places(flags: &Flags, len: usize) -> Vec<Range<usize>> {
    let margin = 4 * len.isqrt();
    let around =
        |rank: u64| (rank as usize).saturating_sub(margin)..(rank as usize).saturating_add(margin);
    let is_worth_it = flags.previous.is_none() && flags.tolerance.is_none() && flags.at.len() <= 16;
    flags.ranks(len as u64).into_iter().filter(|_| is_worth_it).map(around).collect()
}
