//! Filtering and extraction: a mapper alone.

use anyhow::Result;
use protocol::{Input, Output};
use record::{Column, Columns, Key, Kind, Reader, Reading};

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to keep [default: the whole row]
    #[arg(long, value_name = "COLS")]
    select: Option<Columns>,
    #[command(flatten)]
    reading: Reading,
}

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let columns = Columns::of(&flags.select);
    let (mut reader, mut line) = (Reader::new(input, &flags.reading, columns)?, Vec::new());
    // A log's time keeps its spelling unless it is typed.
    let as_text =
        |column: &Column| Column { kind: column.kind.or(Some(Kind::Text)), ..column.clone() };
    let fields: Vec<_> = columns
        .iter()
        .map(|column| reader.bind(&as_text(column), Kind::Text))
        .collect::<Result<_>>()?;
    reader.each_row(|layout, row| {
        let kept = if fields.is_empty() {
            layout.whole(row, &mut line)
        } else {
            Key::select(&fields, row, &mut line)?
        };
        Ok(output.line(kept)?)
    })
}
