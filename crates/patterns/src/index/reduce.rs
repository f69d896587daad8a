//! The combiner and the reducer, which merge the postings of one word in one file.
//!
//! A file gives several postings for a word if it has many splits, or if a mapper's table filled
//! up. The sort has put them side by side.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output, split_key};
use record::{key, parse_count};

use super::flags::Flags;
use super::posting::Posting;

/// Writes one line for each word and file, so that this may run any number of times.
pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut name_buffer = Vec::new();
    let mut value = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        each_file(&mut group, &mut name_buffer, |word, posting| {
            value.clear();
            posting.write_for_wire(&mut value);
            Ok(output.pair(word, &value)?)
        })?;
    }
    Ok(())
}

/// Writes one row for each word. The row leaves piece by piece, so its list may be of any length.
pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut name_buffer = Vec::new();
    let mut scratch = Vec::new();
    let mut item = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        output.write_all(key::to_text(group.key(), &mut scratch))?;
        let mut separator = b'\t';
        each_file(
            &mut group,
            &mut name_buffer,
            #[inline(always)]
            |_word, posting| {
                let lacks_count = flags.counts && posting.count.is_none();
                ensure!(!lacks_count, "--counts must be given to the mappers too");
                item.clear();
                item.push(separator);
                posting.write_for_result(&mut scratch, &mut item);
                separator = b',';
                Ok(output.write_all(&item)?)
            },
        )?;
        output.write_all(b"\n")?;
    }
    Ok(())
}

/// Gives `visit` the group's word with one posting for each of its files, in order.
///
/// `current_name` is a buffer for the name of the file whose postings are being merged.
#[inline(always)]
fn each_file(
    group: &mut Group<impl Read>,
    current_name: &mut Vec<u8>,
    mut visit: impl FnMut(&[u8], Posting) -> Result<()>,
) -> Result<()> {
    let mut is_first = true;
    let mut total = None;
    while group.next_value()?.is_some() {
        let (name, count) = split_key(group.value());
        if is_first {
            name.clone_into(current_name);
            is_first = false;
        } else if name != &current_name[..] {
            ensure!(
                &current_name[..] < name,
                "line {}: the files of {} are out of order; \
                 sort whole lines, as `LC_ALL=C sort` does and --help shows for Hadoop",
                group.line_number(),
                excerpt(group.key())
            );
            visit(group.key(), Posting { name: current_name, count: total })?;
            name.clone_into(current_name);
            total = None;
        }
        if !count.is_empty() {
            let sum = parse_count(count).and_then(|count| count.checked_add(total.unwrap_or(0)));
            let problem =
                || format!("line {}: {} is not a count", group.line_number(), excerpt(count));
            total = Some(sum.with_context(problem)?);
        }
    }
    visit(group.key(), Posting { name: current_name, count: total })
}
