//! The mapper, which tags each row with its side.
//!
//! Given `--keys` or `--bloom`, it also does the semi-join reduction: it drops each row of the
//! large side whose key the small side cannot have.

use std::io::Read;

use anyhow::Result;
use protocol::{Input, LineReader, Output, report, task};
use record::{Files, Layout};

use super::packets;
use super::wire::Sender;
use crate::join::flags::MapFlags;
use crate::join::rows::SideRows;
use crate::join::splice::width_of;
use crate::shared::bloom::Filter;
use crate::shared::membership::Membership;
use crate::shared::sides::{Side, SideMapper};

pub fn map(flags: &MapFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let was_to_be_replicated = flags.table_bytes > 0;
    if was_to_be_replicated && task::partition() == Some(0) {
        report::log(
            "join: repartition after all, since the small side is larger than its start suggested",
        );
    }
    let writer = flags.join.packets.then(|| packets::writer(flags.join.sizing));
    let sender = Sender::new(writer.as_ref(), output)?;
    let mut tagger = Tagger { flags, sender, wanted_keys: None };
    flags.which_side.map_files(&mut tagger, input)?;
    Ok(tagger.sender.finish()?)
}

struct Tagger<'a> {
    flags: &'a MapFlags,
    sender: Sender<'a>,
    /// What an earlier job has found of the small side's keys. It is read at the first file of the
    /// large side, since many tasks have none.
    wanted_keys: Option<Option<Membership>>,
}

impl SideMapper for Tagger<'_> {
    fn map_file(&mut self, side: Side, file: &mut LineReader<impl Read>) -> Result<()> {
        let Tagger { flags, sender, wanted_keys } = self;
        let join = &flags.join;
        let keeps_unmatched = join.kind.keeps_unmatched(side);
        let is_shown = join.kind.shows(side);
        let may_drop_rows = side != join.small && !keeps_unmatched;
        if may_drop_rows && wanted_keys.is_none() {
            *wanted_keys = Some(keys_of_small_side(flags)?);
        }
        let wanted_keys = if may_drop_rows { wanted_keys.iter().flatten().next() } else { None };

        let (reader, mut side_rows) = SideRows::open(join, side, Files::One, file)?;
        let mut width = width_of_header(&reader.layout);
        let mut key = Vec::new();
        reader.each_row(|layout, row| {
            key.clear();
            let can_match = side_rows.push_key(row, &mut key)?;
            if width.is_none() {
                width = Some(width_of(side_rows.text(layout, row)));
            }
            let is_needed = if can_match {
                wanted_keys.is_none_or(|keys| keys.may_hold(&key))
            } else {
                keeps_unmatched
            };
            if !is_needed {
                return Ok(());
            }
            let text = if is_shown { side_rows.text(layout, row) } else { b"" };
            if can_match {
                sender.send_row(side, &key, text)?;
            } else {
                sender.send_lone_row(side, text)?;
            }
            Ok(())
        })?;

        if join.width(side).is_none() && join.selected().is_empty() {
            sender.send_note(side, join.kind, width.unwrap_or(1))?;
        }
        Ok(())
    }
}

/// Reads what an earlier job wrote, if there was one. The join is right without it, only slower.
fn keys_of_small_side(flags: &MapFlags) -> Result<Option<Membership>> {
    if let Some(path) = &flags.bloom {
        return Ok(Some(Membership::Bloom(Filter::open(path)?)));
    }
    let Some(path) = &flags.keys else { return Ok(None) };
    let keys = Membership::of_wire_keys(path)?;
    if keys.is_none() {
        report::log(
            "the small side's keys do not fit in memory, so no row is dropped early; \
             try join-bloom",
        );
    }
    Ok(keys)
}

/// The number of fields of each row, if the table's names say so. A log has names too, but its row
/// is one field of the result.
fn width_of_header(layout: &Layout) -> Option<usize> {
    match layout.all_names() {
        Some(names) if layout.has_fields() => Some(names.0.len()),
        _ => None,
    }
}
