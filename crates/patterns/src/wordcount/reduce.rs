//! The combiner and the reducer, which add up the counts of each word.

use anyhow::Result;
use protocol::{Groups, Input, Output};
use record::key;

use crate::shared::counts;

/// Leaves each word in its form on the wire, so that this may run any number of times.
pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        let total = counts::total(&mut group)?;
        output.count(group.key(), total)?;
    }
    Ok(())
}

/// Writes each word as it stood in the text.
pub fn reduce(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut scratch = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        let total = counts::total(&mut group)?;
        output.count(key::to_text(group.key(), &mut scratch), total)?;
    }
    Ok(())
}
