//! The inverted index. The wire carries `word<TAB>name`, and then `<TAB>count` if those are wanted.
//!
//! Line order brings a word's files in order, so the reducer only has to drop repeats.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output, split_key, task};
use record::{key, names_of_input, parse_count, push_count};

use crate::shared::memory;
use crate::shared::role::TextRole;
use crate::shared::words::Tokens;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    words: Tokens,
    /// Follow each file with a colon and the number of occurrences in it
    #[arg(long)]
    counts: bool,
    /// What to call the input [default: the job's input file]
    #[arg(long, allow_hyphen_values = true)]
    name: Option<OsString>,
    /// A pipeline's table of what to call each input file
    #[arg(long, value_name = "FILE", conflicts_with = "name")]
    names: Option<PathBuf>,
}

pub fn run(role: &TextRole<Flags>, input: &mut Input, output: &mut Output) -> Result<()> {
    let flags = match role {
        TextRole::Map(flags) => return map(flags, input, output),
        TextRole::Combine(flags) | TextRole::Reduce(flags) => flags,
    };
    let (mut groups, mut last, mut scratch, mut entry) =
        (Groups::new(input), Vec::new(), Vec::new(), Vec::new());
    while let Some(mut group) = groups.next_group()? {
        if matches!(role, TextRole::Combine(_)) {
            each_file(&mut group, &mut last, |word, name, count| {
                name.clone_into(&mut entry);
                push_any_count(&mut entry, b'\t', count);
                Ok(output.pair(word, &entry)?)
            })?;
            continue;
        }
        output.write_all(key::to_text(group.key(), &mut scratch))?;
        let mut separator = b'\t';
        each_file(&mut group, &mut last, |_, name, count| {
            ensure!(count.is_some() || !flags.counts, "--counts must be given to the mappers too");
            entry.clear();
            entry.push(std::mem::replace(&mut separator, b','));
            push_name(&mut entry, key::to_text(name, &mut scratch));
            push_any_count(&mut entry, b':', count);
            Ok(output.write_all(&entry)?)
        })?;
        output.write_all(b"\n")?;
    }
    Ok(())
}

fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (mut counter, mut value, mut scratch) =
        (flags.words.counter(memory::for_data()?), Vec::new(), Vec::new());
    input.part_files();
    loop {
        value.clear();
        key::push_text(&mut value, &name(flags)?);
        let name_len = value.len();
        counter.count(input, |word, count| {
            value.truncate(name_len);
            push_any_count(&mut value, b'\t', flags.counts.then_some(count));
            output.pair(key::from_text(word, &mut scratch), &value)
        })?;
        if !input.next_file() {
            return Ok(());
        }
    }
}

fn name(flags: &Flags) -> Result<Vec<u8>> {
    if let Some(name) = &flags.name {
        return Ok(name.as_encoded_bytes().to_vec());
    }
    let uri = &task::input_file().context("in a pipe, say what to call the input with --name")?;
    match &flags.names {
        None => Ok(uri.strip_prefix("file:").unwrap_or(uri).into()),
        // The file that stands for an empty folder has no name, and no words either.
        Some(table) if table.metadata().is_ok_and(|table| table.len() == 0) => Ok(Vec::new()),
        Some(table) => names_of_input(table, uri)?
            .pop()
            .with_context(|| format!("{uri} is not among the pipeline's files")),
    }
}

/// Gives `visit` the word with each of its files, once.
fn each_file(
    group: &mut Group<impl Read>,
    last: &mut Vec<u8>,
    mut visit: impl FnMut(&[u8], &[u8], Option<u64>) -> Result<()>,
) -> Result<()> {
    let (mut total, mut is_first) = (None, true);
    while group.next_value()?.is_some() {
        let (name, count) = split_key(group.value());
        if is_first || name != &last[..] {
            if !std::mem::take(&mut is_first) {
                ensure!(
                    &last[..] < name,
                    "line {}: the files of {} are out of order; sort whole lines, as `LC_ALL=C sort` does and --help shows for Hadoop",
                    group.line_number(),
                    excerpt(group.key())
                );
                visit(group.key(), last, total.take())?;
            }
            name.clone_into(last);
        }
        if !count.is_empty() {
            let sum = parse_count(count).and_then(|count| count.checked_add(total.unwrap_or(0)));
            total = Some(sum.with_context(|| {
                format!("line {}: {} is not a count", group.line_number(), excerpt(count))
            })?);
        }
    }
    visit(group.key(), last, total)
}

#[inline]
fn push_any_count(into: &mut Vec<u8>, separator: u8, count: Option<u64>) {
    if let Some(count) = count {
        into.push(separator);
        push_count(into, count);
    }
}

/// Writes `%`, commas and control characters as in a URL, so that a list can be cut at its commas.
#[inline]
fn push_name(into: &mut Vec<u8>, name: &[u8]) {
    for &byte in name {
        match byte {
            b'%' | b',' | ..b' ' => drop(write!(into, "%{byte:02X}")),
            _ => into.push(byte),
        }
    }
}
