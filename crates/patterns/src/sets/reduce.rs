//! The reducer, which writes a key or not by the sides that have it.

use anyhow::Result;
use protocol::{Groups, Input, Output};
use record::{Key, Layout};

use super::flags::{Operation, ReduceFlags};
use super::{row_key, wire};
use crate::shared::sides::{PerSide, Side};

pub fn reduce(flags: &ReduceFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    // Each key that is written is one of the left side, so it is written as that side's are.
    let columns = flags.sets.key(Side::Left)?;
    let layout = Layout::new(&flags.sets.readings[Side::Left], &columns)?;
    let types = layout.types_of(&columns);

    let mut scratch = Vec::new();
    let mut row = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        // Hadoop gives the values of a key in no order, so all of them are read.
        let mut is_on = PerSide { left: false, right: false };
        while let Some(value) = group.next_value()? {
            is_on[wire::side_of(value)?] = true;
        }
        if !keeps(flags.operation, is_on) {
            continue;
        }
        let key = if types.is_empty() { row_key::printed_column(group.key()) } else { group.key() };
        row.clear();
        Key::write_or_row(&types, key, &mut scratch, &mut row)?;
        output.line(&row)?;
    }
    Ok(())
}

#[inline]
fn keeps(operation: Operation, is_on: PerSide<bool>) -> bool {
    match operation {
        Operation::Intersect => is_on.left && is_on.right,
        Operation::Except => is_on.left && !is_on.right,
    }
}
