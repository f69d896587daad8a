//! `--limit` in a job: each mapper writes its first rows, and one reducer keeps the first of all.
//!
//! ```text
//! SPLIT ROW<TAB>=row        SPLIT and ROW are counts that sort as they do
//! SPLIT ROW<TAB>!message    what has kept the mapper from reading on
//! ```
//!
//! A mapper cannot know whether its split is needed. So it leaves its error to the reducer, which
//! fails only if it gets that far. A bad row after the limit then stops no run, whatever the splits.
//!
//! In a chain, the step before may have written parts that are each sorted. Each line then starts
//! with the key of that order, so that the shuffle merges them. A bad row has no place in that
//! order, so the mappers read all rows, and any bad one fails the run.

use std::io::Write;

use anyhow::{Result, bail};
use protocol::text::{excerpt, push_escaped, push_unescaped};
use protocol::{Input, Output, split_key, task};
use record::{Columns, Key, key};

use super::flags::{Flags, Limit, MergeFlags};
use super::map::{self, RowFilter};

const ROW: u8 = b'=';
const ERROR: u8 = b'!';

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut key = key_of_split()?;
    let split_len = key.len();
    let mut count = 0u64;
    let mut write = |tag: u8, text: &[u8]| {
        key.truncate(split_len);
        write!(key, "{count:016x}\t")?;
        count += 1;
        output.together([&key, &[tag], text, b"\n"])
    };
    if let Err(error) = map::first_rows(flags, input, |row| write(ROW, row)) {
        let mut message = Vec::new();
        push_escaped(&mut message, format!("{error:#}").as_bytes());
        write(ERROR, &message)?;
        input.abandon();
    }
    Ok(())
}

pub fn merge(flags: &MergeFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let columns = Columns::of(&flags.order);
    let (mut reader, mut filter) = RowFilter::open(&flags.filter, input)?;
    let order = Key::bind(&mut reader, columns)?;
    // Rows with one key lie in one part, and keep their order there.
    let split = task::input_start().unwrap_or(0);
    let limit = flags.filter.limit.unwrap_or(u64::MAX);
    let mut count = 0u64;
    let mut key = Vec::new();
    reader.each_row(|layout, row| {
        if !filter.passes(layout, row)? {
            return Ok(());
        }
        let text = filter.text(layout, row)?;
        if count == limit {
            return Ok(());
        }
        key.clear();
        if columns.is_empty() {
            key::push_text(&mut key, row.line());
        } else {
            order.push(row, &mut key)?;
        }
        key.push(key::SEPARATOR);
        write!(key, "{split:016x}{count:016x}\t")?;
        count += 1;
        Ok(output.together([&key, &[ROW], text, b"\n"])?)
    })
}

/// Where the engine does not say which place a split has, the files are taken in order of name.
fn key_of_split() -> Result<Vec<u8>> {
    let mut key = Vec::new();
    if let Some(place) = task::place_of_split() {
        write!(key, "{place:08x}")?;
        return Ok(key);
    }
    key::push_text(&mut key, task::input_file().unwrap_or_default().as_bytes());
    key.push(key::SEPARATOR);
    write!(key, "{:016x}", task::input_start().unwrap_or(0))?;
    Ok(key)
}

pub fn combine(limit: &Limit, input: &mut Input, output: &mut Output) -> Result<()> {
    for _ in 0..limit.rows() {
        let Some(line) = input.next_line()? else { break };
        output.line(line)?;
    }
    Ok(())
}

pub fn reduce(limit: &Limit, input: &mut Input, output: &mut Output) -> Result<()> {
    for _ in 0..limit.rows() {
        let Some(line) = input.next_line()? else { break };
        match split_key(line).1.split_first() {
            Some((&ROW, row)) => output.line(row)?,
            Some((&ERROR, escaped)) => {
                let mut message = Vec::new();
                push_unescaped(&mut message, escaped);
                bail!("{}", String::from_utf8_lossy(&message));
            }
            _ => bail!("{} was not written by `mr-filter first`", excerpt(line)),
        }
    }
    Ok(())
}
