//! Distinct rows, keys or words. The wire carries the key alone.

mod plan;

use std::process::ExitCode;

use anyhow::Result;
use protocol::{Groups, Input, Output};
use record::{Columns, Key, Keys, Layout, Reader, Reading, key};

use crate::shared::combining::{KeySet, MAX_TABLE_BYTES};
use crate::shared::memory;
use crate::shared::role::Role;
use crate::shared::words::Tokens;

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to take [default: the whole row]
    #[arg(long, value_name = "COLS", conflicts_with = "tokens")]
    key: Option<Columns>,
    #[command(flatten)]
    words: Tokens,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(role: &Role<Flags>) -> ExitCode {
    match role {
        Role::Map(flags) if flags.words.tokens.is_some() => {
            protocol::run(|input, output| map_words(flags, input, output))
        }
        Role::Map(flags) => protocol::run(|input, output| map_rows(flags, input, output)),
        Role::Combine(_) => {
            protocol::run(|input, output| each_key(input, |key| Ok(output.line(key)?)))
        }
        Role::Reduce(flags) => protocol::run(|input, output| reduce(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}

fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let columns = Columns::of(&flags.key);
    let types = Layout::new(&flags.reading, columns)?.types_of(columns);
    let (mut scratch, mut line) = (Vec::new(), Vec::new());
    each_key(input, |key| {
        line.clear();
        Key::write_or_row(&types, key, &mut scratch, &mut line)?;
        Ok(output.line(&line)?)
    })
}

fn map_words(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    anyhow::ensure!(
        flags.reading.conditions.is_empty(),
        "--where needs rows, but --tokens reads plain text"
    );
    let mut scratch = Vec::new();
    let emit = |word: &[u8], _| output.line(key::from_text(word, &mut scratch));
    Ok(flags.words.counter(memory::for_data()?).count(input, emit)?)
}

fn map_rows(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    anyhow::ensure!(!flags.words.lowercase, "--lowercase needs --tokens");
    let columns = Columns::of(&flags.key);
    let mut reader = Reader::new(input, &flags.reading, columns)?;
    let (columns, mut scratch) = (Key::bind(&mut reader, columns)?, Vec::new());
    let mut set = KeySet::new(memory::for_data()?.min(MAX_TABLE_BYTES));
    let mut keys = Keys::default();
    reader.each_batch(|layout, rows| {
        Ok(set.add_all(keys.of_columns_or_row(&columns, layout, rows, &mut scratch)?, |key| {
            output.line(key)
        })?)
    })?;
    Ok(set.finish(|key| output.line(key))?)
}

fn each_key(input: &mut Input, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut groups = Groups::new(input);
    while let Some(group) = groups.next_group()? {
        visit(group.key())?;
    }
    Ok(())
}
