//! `--limit` in a job: each mapper writes its first rows, and one reducer keeps the first of all.
//!
//! ```text
//! SPLIT ROW<TAB>=row        SPLIT and ROW are counts that sort as they do
//! SPLIT ROW<TAB>!message    what has kept the mapper from reading on
//! ```
//!
//! A mapper cannot know whether its split is needed. So it leaves its error to the reducer, which
//! fails only if it gets that far. A bad row after the limit then stops no run, whatever the splits.

use std::io::Write;

use anyhow::{Result, bail};
use protocol::text::{excerpt, push_escaped, push_unescaped};
use protocol::{Input, Output, split_key, task};
use record::key;

use super::flags::Flags;
use super::map;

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

pub fn reduce(limit: u64, input: &mut Input, output: &mut Output) -> Result<()> {
    for _ in 0..limit {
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
