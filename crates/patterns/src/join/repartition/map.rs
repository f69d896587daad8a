//! The mapper, which tags each row with its side.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use protocol::{Input, LineReader, Output, report, task};
use record::{Files, names_of_input, push_count};

use super::tags;
use crate::bloom::Filter;
use crate::join::rows::{Rows, width};
use crate::join::{self, Side};
use crate::membership::Membership;

const BLOCK_BYTES: usize = 128 << 10;

#[derive(clap::Args)]
#[group(id = "map")]
pub struct Flags {
    /// The side that the input is
    #[arg(long, value_enum, required_unless_present_any = ["left_file", "left_names"])]
    side: Option<Side>,
    /// In a job: an input file is the left side if its URI holds this text, and else the right
    #[arg(long, value_name = "TEXT", conflicts_with = "side")]
    left_file: Option<String>,
    /// In a pipeline: its table of the left side's files
    #[arg(long, value_name = "FILE", requires = "right_names", conflicts_with_all = ["side", "left_file"])]
    left_names: Option<PathBuf>,
    /// And of the right side's
    #[arg(long, value_name = "FILE")]
    right_names: Option<PathBuf>,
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
    let taggers = Side::BOTH.map(|side| Tagger { flags, side, wanted: OnceLock::new() });
    let [left, right] = &taggers;
    input.part_files();
    loop {
        match flags.sides()? {
            [true, false] => left.tag(input, |block| output.write_all(block))?,
            [false, true] => right.tag(input, |block| output.write_all(block))?,
            [true, true] => tag_twice(&taggers, input, output)?,
            // The empty file that stands for an empty folder.
            _ if !input.advance()? => {}
            _ => bail!("{} is on neither side", task::input_file().unwrap_or_default()),
        }
        if !input.next_file() {
            return Ok(());
        }
    }
}

impl Flags {
    fn sides(&self) -> Result<[bool; 2]> {
        if let Some(side) = self.side {
            return Ok(Side::BOTH.map(|each| each == side));
        }
        let uri =
            task::input_file().context("in a pipe, say which side the input is with --side")?;
        let Some((left, right)) = self.left_names.as_ref().zip(self.right_names.as_ref()) else {
            let is_left = self.left_file.as_ref().is_some_and(|text| uri.contains(text));
            return Ok([is_left, !is_left]);
        };
        match [names_of_input(left, &uri)?.len(), names_of_input(right, &uri)?.len()] {
            [left, right] if left.min(right) > 0 && left != right => {
                bail!("{uri} is on both sides, but more often on one; name it once on each")
            }
            counts => Ok(counts.map(|count| count > 0)),
        }
    }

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

    /// Gives `emit` blocks of whole lines, for one file.
    fn tag(
        &self,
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

/// The two sides may read one file in different ways, so each gets a copy of the stream.
fn tag_twice(taggers: &[Tagger; 2], input: &mut Input, output: &mut Output) -> Result<()> {
    let output = &Mutex::new(output);
    std::thread::scope(|scope| {
        let (mut copies, mut threads) = (Vec::new(), Vec::new());
        for tagger in taggers {
            let (source, copy) = io::pipe()?;
            copies.push(copy);
            threads.push(scope.spawn(move || {
                tagger.tag(&mut LineReader::new(source), |block| {
                    output.lock().unwrap().write_all(block)
                })
            }));
        }
        // A side that stops reading has an error to tell.
        while let Some(chunk) = input.next_chunk(protocol::whole_lines)?
            && copies.iter_mut().all(|copy| copy.write_all(chunk).is_ok())
        {}
        drop(copies);
        threads.into_iter().try_for_each(|thread| thread.join().expect("a side does not panic"))
    })
}
