//! Filtering and extraction: a mapper alone.

pub mod plan;

use std::path::PathBuf;

use anyhow::Result;
use protocol::{Input, Output};
use record::{Column, Columns, Key, Kind, Reader, Reading};

use crate::shared::bloom::Filter;
use crate::shared::membership::Membership;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("set").args(["keys", "bloom"])))]
pub struct Flags {
    /// The columns to keep [default: the whole row]
    #[arg(long, value_name = "COLS")]
    select: Option<Columns>,
    /// Keep only the rows whose key starts a line of this TSV file or output folder
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    /// Keep only the rows whose key may be in this Bloom filter
    #[arg(long, value_name = "FILE")]
    bloom: Option<PathBuf>,
    /// The columns of that key [default: the whole row]
    #[arg(long, value_name = "COLS", requires = "set")]
    key: Option<Columns>,
    /// Keep the rows whose key is not among them
    #[arg(long, requires = "set")]
    invert: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (columns, bloom) =
        (Columns::of(&flags.select), flags.bloom.as_deref().map(Filter::open).transpose()?);
    let key = bloom
        .as_ref()
        .map_or(Ok(Columns::of(&flags.key).to_vec()), |filter| filter.shape.columns(&flags.key))?;
    let mut reader = Reader::new(input, &flags.reading, &[columns, &key].concat())?;
    let set = match &flags.keys {
        Some(path) => {
            Some(Membership::of_table(path, &reader.layout.types_of(&key), &flags.reading)?)
        }
        None => bloom.map(Membership::Bloom),
    };
    let test =
        set.map(|set| Key::bind_or_all(&mut reader, &key).map(|key| (set, key))).transpose()?;
    // A log's time keeps its spelling unless it is typed.
    let as_text =
        |column: &Column| Column { kind: column.kind.or(Some(Kind::Text)), ..column.clone() };
    let (Key(fields), mut line) =
        (Key::bind(&mut reader, &columns.iter().map(as_text).collect::<Vec<_>>())?, Vec::new());
    reader.each_row(|layout, row| {
        if let Some((set, key)) = &test
            && set.may_hold(key.or_fields(layout, row, &mut line)?) == flags.invert
        {
            return Ok(());
        }
        let kept = if fields.is_empty() {
            layout.whole(row, &mut line)
        } else {
            Key::select(&fields, row, &mut line)?
        };
        Ok(output.line(kept)?)
    })
}
