//! The combiner and the one reducer, which merge the summaries of one column at a time.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use protocol::{Group, Groups, Input, Output, split_key};
use record::{Escape, key};

use super::flags::Flags;
use super::summary::Summary;
use crate::shared::counts::total;

/// The key of the lines that count the rows. It sorts before any column's position.
pub const ROWS: &[u8] = b"!rows";

const FOREIGN: &str = "the input is not from `mr-describe map`";

pub fn combine(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        if group.key() == ROWS {
            output.count(ROWS, total(&mut group)?)?;
        } else {
            let (mut value, summary) = merge(flags, &mut group)?;
            summary.write(&mut value);
            output.pair(group.key(), &value)?;
        }
    }
    Ok(())
}

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    let Some(mut first) = groups.next_group()? else { return Ok(()) };
    ensure!(
        first.key() == ROWS,
        "{FOREIGN} through `LC_ALL=C sort`, or the job has more than one reducer"
    );
    let rows = total(&mut first)?;

    let mut row = Vec::new();
    let mut scratch = Vec::new();
    while let Some(mut group) = groups.next_group()? {
        let (name, summary) = merge(flags, &mut group)?;
        row.clear();
        Escape::All.write(key::to_text(&name, &mut scratch), &mut row);
        summary.finish(rows, &mut row);
        output.line(&row)?;
    }
    Ok(())
}

/// The name of a column as the wire has it, and the summary of all its values.
fn merge(flags: &Flags, group: &mut Group<impl Read>) -> Result<(Vec<u8>, Summary)> {
    let mut name: Option<Vec<u8>> = None;
    let mut summary = Summary::new(flags.hashes);
    while let Some(value) = group.next_value()? {
        let (own_name, fields) = split_key(value);
        // Without a plan, only the first split of a file has seen its header. The others have the
        // column's number for its name.
        if name.is_none() || !own_name.iter().all(u8::is_ascii_digit) {
            name = Some(own_name.to_vec());
        }
        summary
            .merge(fields)
            .with_context(|| format!("line {}: {FOREIGN}", group.line_number()))?;
    }
    Ok((name.unwrap_or_default(), summary))
}
