//! The map-side join. The mapper holds what `mr-join small` wrote, and the other side streams past.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use protocol::prefetch::prefetch;
use protocol::text::human_size;
use protocol::{Input, Output, split_key};

use super::rows::{Rows, width};
use super::{JoinType, Side, carry_bad_rows, write_alone};
use crate::combining::{BATCH, Keys, Table};
use crate::{memory, side_file};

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
        let (mut keys, mut entries, mut start) = (Keys::new(), [Entry::default(); BATCH], 0);
        for end in memchr::memchr_iter(b'\n', &text) {
            let (key, row) = split_key(&text[start..end]);
            ensure!(start + key.len() < end, "it is not from `mr-join small`");
            entries[keys.len()] = Entry { start: end - row.len(), len: row.len() as u32, next: 0 };
            keys.begin().extend_from_slice(key);
            keys.keep();
            start = end + 1;
            if keys.is_full() || start == text.len() {
                keys.look_up(&mut first, |index, slot| {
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
    fn row(&self, entry: &Entry) -> &[u8] {
        &self.text[entry.start..][..entry.len as usize]
    }
}

/// The rows that stream past wait in batches, so that their lookups overlap.
struct Joiner {
    held: Held,
    kind: JoinType,
    side: Side,
    padding: Vec<u8>,
    keys: Keys,
    rows: Keys,
}

impl Joiner {
    fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        let (held, mut found) = (&self.held, [None; BATCH]);
        self.keys.find(&held.first, |index, entry| {
            found[index] = Some(entry);
            prefetch(&held.text, entry.start);
            prefetch(&held.text, entry.start + 64);
        });
        let keeps_unmatched = self.kind.keeps_unmatched(self.side);
        for (index, mut next) in found.into_iter().enumerate().take(self.rows.len()) {
            let row = self.rows.get(index);
            match (next, self.kind) {
                (None, _) if keeps_unmatched => write_alone(output, self.side, row, &self.padding)?,
                (None, _) | (_, JoinType::Anti) => {}
                (_, JoinType::Semi) => output.line(row)?,
                _ => {
                    while let Some(entry) = next {
                        let other = held.row(entry);
                        if self.side == Side::Left {
                            output.pair(row, other)
                        } else {
                            output.pair(other, row)
                        }?;
                        next = held.more.get((entry.next as usize).wrapping_sub(1));
                    }
                }
            }
        }
        self.rows.clear();
        Ok(())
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
    let mut joiner =
        Joiner { held, kind, side: small.other(), padding, keys: Keys::new(), rows: Keys::new() };
    let (reader, mut rows) = Rows::open(flags, joiner.side, input)?;
    reader.each_row(|layout, row| {
        // No held key has a missing value, so one that does finds nothing.
        rows.push_key(row, joiner.keys.begin())?;
        joiner.rows.begin().extend_from_slice(rows.text(layout, row));
        joiner.keys.keep();
        joiner.rows.keep();
        if joiner.rows.is_full() {
            joiner.flush(output)?;
        }
        Ok(())
    })?;
    Ok(joiner.flush(output)?)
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
