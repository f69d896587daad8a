//! The map-side join. The mapper holds what `mr-join small` wrote, and the other side streams past.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use protocol::prefetch::prefetch;
use protocol::text::human_size;
use protocol::{Input, Output, split_key};
use record::{BATCH, Files, Keys};

use super::rows::{Rows, width};
use super::{JoinType, Side, carry_bad_rows, write_alone};
use crate::shared::combining::Table;
use crate::shared::memory;
use crate::shared::side_file;

pub(super) const OTHER_STRATEGIES: &str = "join-repartition, join-semi or join-bloom";

#[derive(clap::Args)]
#[group(id = "replicated")]
pub struct Flags {
    /// What `mr-join small` wrote: a file, or a job's folder
    table: PathBuf,
    /// The bad rows that it skipped
    #[arg(long, default_value_t = 0, hide = true)]
    earlier_bad_rows: u32,
    #[command(flatten)]
    join: super::Flags,
}

/// A held row.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// In the table's text. Never 0, since the key comes first.
    start: usize,
    len: u32,
    /// The place of another row with this key among `more`, from 1.
    next: u32,
}

struct Held {
    text: Vec<u8>,
    first: Table<Entry>,
    more: Vec<Entry>,
}

/// The most memory that a held row takes.
pub(super) fn footprint(key_len: usize, row_len: usize) -> usize {
    key_len + row_len + 2 + Table::<Entry>::bytes_for_key(key_len)
}

impl Held {
    fn read(path: &Path) -> Result<Held> {
        let (memory, bytes) = (memory::for_data()?, side_file::len(path)? as usize);
        let too_large = || {
            format!(
                "the small side does not fit in the task's {}; raise --memory, or use {OTHER_STRATEGIES}",
                human_size(memory as u64)
            )
        };
        ensure!(bytes <= memory, too_large());
        let mut text = Vec::with_capacity(bytes + 1);
        side_file::read_all(path, &mut text)?;
        let count = protocol::count_lines(&text) as usize;
        ensure!(
            bytes + count * Table::<Entry>::bytes_for_key(0) <= memory && count < u32::MAX as usize,
            too_large()
        );
        ensure!(text.last().is_none_or(|&last| last == b'\n'), "it is cut off");
        let (mut first, mut more) = (Table::<Entry>::with_capacity(count), Vec::new());
        let (mut keys, mut entries, mut start) = (Keys::default(), [Entry::default(); BATCH], 0);
        for end in memchr::memchr_iter(b'\n', &text) {
            let (key, row) = split_key(&text[start..end]);
            ensure!(start + key.len() < end, "it is not from `mr-join small`");
            entries[keys.count()] =
                Entry { start: end - row.len(), len: row.len() as u32, next: 0 };
            keys.begin().extend_from_slice(key);
            keys.keep();
            start = end + 1;
            if keys.is_full() || start == text.len() {
                first.look_up(keys.take(), |index, slot| {
                    let earlier = std::mem::replace(slot, entries[index]);
                    if earlier.start > 0 {
                        more.push(earlier);
                        slot.next = more.len() as u32;
                    }
                });
            }
        }
        Ok(Held { text, first, more })
    }

    #[inline(always)]
    fn rows<'a>(&'a self, first: &'a Entry) -> impl Iterator<Item = &'a [u8]> {
        std::iter::successors(Some(first), |entry| {
            self.more.get((entry.next as usize).wrapping_sub(1))
        })
        .map(|entry| &self.text[entry.start..][..entry.len as usize])
    }
}

pub fn run(
    Flags { table, earlier_bad_rows, join: flags }: &Flags,
    input: &mut Input,
    output: &mut Output,
) -> Result<()> {
    let (kind, small) = (flags.kind, flags.small);
    ensure!(kind.can_hold(small), "{}; use {OTHER_STRATEGIES}", cannot_hold(kind, small));
    carry_bad_rows(*earlier_bad_rows);
    let held = Held::read(table).with_context(|| table.display().to_string())?;
    let first_width =
        || held.text.split(|&byte| byte == b'\n').next().map_or(1, |line| width(split_key(line).1));
    let padding =
        vec![
            b'\t';
            if kind.shows(small) { flags.width(small).unwrap_or_else(first_width) } else { 0 }
        ];
    let (side, mut keys) = (small.other(), Keys::default());
    let ((reader, mut own), keeps_unmatched) =
        (Rows::open(flags, side, Files::All, input)?, kind.keeps_unmatched(side));
    reader.each_batch(|layout, rows| {
        let mut found = [None; BATCH];
        // No held key has a missing value, so one that does finds nothing.
        held.first.find_all(own.keys(rows, &mut keys)?, |index, entry| {
            found[index] = Some(entry);
            prefetch(&held.text, entry.start);
            prefetch(&held.text, entry.start + 64);
        });
        for (index, &first) in found[..rows.count()].iter().enumerate() {
            let is_shown = if first.is_some() { kind != JoinType::Anti } else { keeps_unmatched };
            if !is_shown {
                continue;
            }
            let row = own.text(layout, &rows.get(index));
            match first {
                None => write_alone(output, side, row, &padding)?,
                Some(_) if kind == JoinType::Semi => output.line(row)?,
                Some(first) => held.rows(first).try_for_each(|other| match side {
                    Side::Left => output.pair(row, other),
                    Side::Right => output.pair(other, row),
                })?,
            }
        }
        Ok(())
    })
}

pub(super) fn cannot_hold(kind: JoinType, side: Side) -> String {
    let name = clap::ValueEnum::to_possible_value(&kind).map(|value| value.get_name().to_owned());
    let how = if kind == JoinType::Full {
        String::new()
    } else {
        format!(" by holding the {} side", side.name())
    };
    format!(
        "a map-side join cannot give --type {}{how}, since no mapper knows which held rows the others have matched",
        name.unwrap_or_default()
    )
}
