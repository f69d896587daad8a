//! The mapper, which tags each row with its side.
//!
//! Given `--keys` or `--bloom`, it also does the semi-join reduction: it drops each row of the
//! large side whose key the small side cannot have.

use std::io::{self, Read, Write};

use anyhow::Result;
use protocol::{Input, LineReader, Output, report, task};
use record::{Files, Layout};

use super::packets;
use super::wire::Lines;
use crate::join::flags::MapFlags;
use crate::join::rows::SideRows;
use crate::join::splice::width_of;
use crate::shared::bloom::Filter;
use crate::shared::membership::Membership;
use crate::shared::sample_sort::packets::OpenPackets;
use crate::shared::sample_sort::wire::PacketKind;
use crate::shared::sides::{PerSide, Side, SideMapper};

/// Lines are emitted in blocks of about this size. If a file is on both sides, two threads share
/// the output, and each block costs a lock.
const BLOCK_BYTES: usize = 128 << 10;

pub fn map(flags: &MapFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let was_to_be_replicated = flags.table_bytes > 0;
    if was_to_be_replicated && task::partition() == Some(0) {
        report::log(
            "join: repartition after all, since the small side is larger than its start suggested",
        );
    }
    let mut taggers =
        PerSide::new(|side| Tagger { flags, side, is_prepared: false, wanted_keys: None });
    if !flags.join.packets {
        return flags.which_side.map_files(&mut taggers, input, |lines| output.write_all(lines));
    }
    let writer = packets::writer(flags.join.sizing);
    let mut open = OpenPackets::new(&writer, PacketKind::Items)?;
    let add = |lines: &[u8]| packets::add_lines(lines, writer.slices(), &mut open, output);
    flags.which_side.map_files(&mut taggers, input, add)?;
    Ok(open.finish(output)?)
}

/// The mapper of one side.
struct Tagger<'a> {
    flags: &'a MapFlags,
    side: Side,
    /// Whether `wanted_keys` has been set. That waits for the first file of this side, since many
    /// tasks have none.
    is_prepared: bool,
    /// If there is such a set, a row whose key is not in it is dropped.
    wanted_keys: Option<Membership>,
}

impl SideMapper for Tagger<'_> {
    fn map_file(
        &mut self,
        file: &mut LineReader<impl Read>,
        mut emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()> {
        self.prepare()?;
        let wanted_keys = self.wanted_keys.as_ref();
        let join = &self.flags.join;
        let keeps_unmatched = join.kind.keeps_unmatched(self.side);
        let is_shown = join.kind.shows(self.side);

        let (reader, mut side_rows) = SideRows::open(join, self.side, Files::One, file)?;
        let mut width = width_of_header(&reader.layout);
        let mut lines = Lines::new(self.side);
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
                lines.push_row(&key, text);
            } else {
                lines.push_lone_row(text);
            }
            if lines.bytes.len() >= BLOCK_BYTES {
                emit(&lines.bytes)?;
                lines.bytes.clear();
            }
            Ok(())
        })?;

        if join.width(self.side).is_none() && join.selected().is_empty() {
            lines.push_note(join.kind, width.unwrap_or(1));
        }
        Ok(emit(&lines.bytes)?)
    }
}

impl Tagger<'_> {
    fn prepare(&mut self) -> Result<()> {
        if self.is_prepared {
            return Ok(());
        }
        self.is_prepared = true;
        let join = &self.flags.join;
        if self.side != join.small && !join.kind.keeps_unmatched(self.side) {
            self.wanted_keys = keys_of_small_side(self.flags)?;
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
