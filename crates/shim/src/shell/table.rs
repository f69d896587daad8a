//! Rows in aligned columns, as `du` and `df` print them.

use anyhow::Result;

use super::context::Shell;

/// The side to which the columns after the first are aligned.
#[derive(PartialEq)]
pub enum Alignment {
    Left,
    Right,
}

/// A table with no rows has no header either.
pub fn print<const N: usize>(
    shell: &Shell,
    header: Option<[&str; N]>,
    mut rows: Vec<[String; N]>,
    alignment: Alignment,
) -> Result<()> {
    if let Some(header) = header
        && !rows.is_empty()
    {
        rows.insert(0, header.map(String::from));
    }
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    for row in rows {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if column > 0 && alignment == Alignment::Right {
                format!("{cell:>width$}")
            } else if column + 1 < N {
                format!("{cell:width$}")
            } else {
                cell.clone()
            }
        });
        shell.say(&cells.collect::<Vec<_>>().join("  "))?;
    }
    Ok(())
}
