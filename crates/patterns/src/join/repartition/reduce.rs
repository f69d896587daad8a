//! The reducer, which holds the right rows of one key while its left rows stream past.

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;
use protocol::{Groups, Input, Output};
use record::parse_count;

use super::spool::Spool;
use super::{LEFT, LONE_LEFT, LONE_RIGHT, RIGHT};
use crate::join::{Flags, JoinType, Side, write_alone};
use crate::shared::memory;

pub fn run(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (kind, mut groups, mut right) =
        (flags.kind, Groups::new(input), Spool::new(memory::for_data()? / 2));
    let mut paddings = Side::BOTH.map(|side| {
        if kind.shows(side) { flags.width(side) } else { Some(0) }.map(|width| vec![b'\t'; width])
    });
    while let Some(mut group) = groups.next_group()? {
        let (is_widths, mut has_left) = (group.key().is_empty(), false);
        right.clear();
        while let Some(value) = group.next_value()? {
            match value.split_first() {
                Some((&tag, [of_mapper, width @ ..]))
                    if is_widths && let Some(width @ ..0x10000) = parse_count(width) =>
                {
                    ensure!(
                        *of_mapper == b'0' + kind as u8,
                        "the mappers had another --type; give all the same one"
                    );
                    if tag == RIGHT && !kind.shows(Side::Right) {
                        continue;
                    }
                    let padding = paddings[usize::from(tag == RIGHT)].get_or_insert_default();
                    padding.resize(padding.len().max(width as usize), b'\t');
                }
                Some((&RIGHT, _)) if has_left => bail!(
                    "line {}: a right row comes after a left one; sort whole lines, as `LC_ALL=C sort` does and --help shows for Hadoop",
                    group.line_number()
                ),
                Some((&RIGHT, _)) if !kind.shows(Side::Right) && !right.is_empty() => {}
                Some((&RIGHT, row)) => right.push(row)?,
                Some((&LEFT, row)) => {
                    has_left = true;
                    match kind {
                        _ if right.is_empty() => {
                            unmatched(kind, Side::Left, row, &paddings, output)?
                        }
                        JoinType::Anti => {}
                        JoinType::Semi => output.line(row)?,
                        _ => right.each(|other| output.pair(row, other))?,
                    }
                }
                Some((&LONE_LEFT, row)) => unmatched(kind, Side::Left, row, &paddings, output)?,
                Some((&LONE_RIGHT, row)) => unmatched(kind, Side::Right, row, &paddings, output)?,
                _ => bail!(
                    "line {}: {} was not written by `mr-join map`",
                    group.line_number(),
                    excerpt(group.value())
                ),
            }
        }
        if !has_left && !right.is_empty() && kind.keeps_unmatched(Side::Right) {
            let padding = padding_for(Side::Right, &paddings)?;
            right.each(|row| write_alone(output, Side::Right, row, padding))?;
        }
    }
    Ok(())
}

#[inline]
fn unmatched(
    kind: JoinType,
    side: Side,
    row: &[u8],
    paddings: &[Option<Vec<u8>>; 2],
    output: &mut Output,
) -> Result<()> {
    if kind.keeps_unmatched(side) {
        write_alone(output, side, row, padding_for(side, paddings)?)?;
    }
    Ok(())
}

fn padding_for(side: Side, paddings: &[Option<Vec<u8>>; 2]) -> Result<&[u8]> {
    let other = side.other();
    paddings[other as usize].as_deref().with_context(|| {
        format!(
            "the number of fields of a {0} row is unknown; give it with --{0}-width",
            other.name()
        )
    })
}
