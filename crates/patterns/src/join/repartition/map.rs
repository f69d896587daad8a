//! The mapper, which tags each row with its side.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use protocol::{Input, LineReader, Output, report, task};
use record::{Files, push_count};

use super::tags;
use crate::join::rows::{Rows, width};
use crate::join::{self, Side};
use crate::shared::bloom::Filter;
use crate::shared::membership::Membership;
use crate::shared::sides::{PerSide, SideMapper, WhichSide};

const BLOCK_BYTES: usize = 128 << 10;

#[derive(clap::Args)]
#[group(id = "map")]
pub struct Flags {
    #[command(flatten)]
    which_side: WhichSide,
    /// Drop the other side's rows unless their key is among those that `mr-join keys` wrote
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    /// The same with what `mr-join bloom` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "keys")]
    bloom: Option<PathBuf>,
    /// What the small side turned out to need, if it was meant to be held
    #[arg(long, default_value_t = 0, hide = true)]
    table_bytes: u64,
    #[command(flatten)]
    join: join::Flags,
}

pub fn run(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    if flags.table_bytes > 0 && task::partition() == Some(0) {
        report::log(
            "join: repartition after all, since the small side is larger than its start suggested",
        );
    }
    let mut taggers = PerSide::new(|side| Tagger { flags, side, wanted: OnceLock::new() });
    flags.which_side.map_files(&mut taggers, input, output)
}

impl Flags {
    /// The keys that this side's rows must have to be of any use.
    fn wanted_keys(&self, side: Side) -> Result<Option<Membership>> {
        match (&self.keys, &self.bloom) {
            _ if side == self.join.small || self.join.kind.keeps_unmatched(side) => Ok(None),
            (Some(path), _) => Ok(Membership::of_wire_keys(path)?.or_else(|| {
                report::log("the small side's keys do not fit in memory, so no row is dropped early; try join-bloom");
                None
            })),
            (_, Some(path)) => Ok(Some(Membership::Bloom(Filter::open(path)?))),
            _ => Ok(None),
        }
    }
}

struct Tagger<'a> {
    flags: &'a Flags,
    side: Side,
    /// Read at the first file of this side.
    wanted: OnceLock<Option<Membership>>,
}

impl Tagger<'_> {
    fn wanted(&self) -> Result<Option<&Membership>> {
        if self.wanted.get().is_none() {
            let _ = self.wanted.set(self.flags.wanted_keys(self.side)?);
        }
        Ok(self.wanted.get().and_then(Option::as_ref))
    }
}

impl SideMapper for Tagger<'_> {
    fn map_file(
        &mut self,
        input: &mut LineReader<impl Read>,
        mut emit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<()> {
        let Tagger { flags, side, .. } = *self;
        let (kind, wanted, (tag, lone_tag)) = (flags.join.kind, self.wanted()?, tags(side));
        let (reader, mut rows) = Rows::open(&flags.join, side, Files::One, input)?;
        let mut known_width = reader
            .layout
            .names
            .as_ref()
            .filter(|_| reader.layout.format.is_delimited())
            .map(|names| names.0.len());
        let (mut block, mut key, mut lone_rows) = (Vec::new(), Vec::new(), 0);
        reader.each_row(|layout, row| {
            key.clear();
            let is_whole = rows.push_key(row, &mut key)?;
            if known_width.is_none() {
                known_width = Some(width(rows.text(layout, row)));
            }
            if !is_whole && !kind.keeps_unmatched(side)
                || wanted.is_some_and(|wanted| !wanted.may_hold(&key))
            {
                return Ok(());
            }
            let text = if kind.shows(side) { rows.text(layout, row) } else { b"" };
            if is_whole {
                block.extend_from_slice(&key);
            } else {
                lone_rows += 1;
                push_count(&mut block, lone_rows);
            }
            block.extend([b'\t', if is_whole { tag } else { lone_tag }]);
            block.extend_from_slice(text);
            block.push(b'\n');
            if block.len() >= BLOCK_BYTES {
                emit(&block)?;
                block.clear();
            }
            Ok(())
        })?;
        if flags.join.width(side).is_none() {
            writeln!(block, "\t{}{}{}", char::from(tag), kind as u8, known_width.unwrap_or(1))?;
        }
        Ok(emit(&block)?)
    }
}
