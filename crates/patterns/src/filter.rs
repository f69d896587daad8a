//! Filtering and extraction: a mapper alone.

use anyhow::Result;
use protocol::{Input, Output};
use record::{Column, Columns, Kind, Reader, Reading};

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
        if fields.is_empty() {
            return Ok(output.line(layout.whole(row, &mut line))?);
        }
        line.clear();
        for field in &fields {
            field.write(row, &mut line)?;
            line.push(b'\t');
        }
        Ok(output.line(&line[..line.len() - 1])?)
    })
}
