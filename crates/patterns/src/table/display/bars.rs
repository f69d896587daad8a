//! A bar for the last column of each row.

use anyhow::{Result, bail};
use protocol::text::excerpt;
use record::Decimal;

use super::cells::{Content, Extent, Line, Numbers, Table};

/// The blocks that fill one to seven eighths of a column, from the left.
const EIGHTHS: [char; 7] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉'];
const FULL: char = '█';
const NEGATIVE: char = '░';

pub struct Bars {
    /// The greatest magnitude of any value. Its bar has the whole width.
    greatest: f64,
    pub width: usize,
    digits: Vec<u8>,
}

impl Bars {
    /// Reads the whole result for its scale.
    pub fn new(table: &mut Table, width: usize) -> Result<Bars> {
        let mut bars = Bars { greatest: 0.0, width, digits: Vec::new() };
        table.each_line(Extent::All, |line, numbers| {
            if let Line::Cells(cells) = line {
                bars.greatest = bars.greatest.max(bars.value_of(cells, numbers)?.abs());
            }
            Ok(())
        })?;
        Ok(bars)
    }

    /// A missing value counts as 0.
    fn value_of(&mut self, cells: &[&[u8]], numbers: &mut Numbers) -> Result<f64> {
        let place = cells.len() - 1;
        match numbers.read(place, cells[place]) {
            Content::Missing => Ok(0.0),
            Content::Number(number) => Ok(self.as_float(&number)),
            Content::Text => bail!(
                "--to bars needs numbers in the last column, but it has {}; \
                 end with `--then filter --select` to put another one last",
                excerpt(cells[place])
            ),
        }
    }

    fn as_float(&mut self, number: &Decimal) -> f64 {
        self.digits.clear();
        number.write(&mut self.digits);
        let value = str::from_utf8(&self.digits).ok().and_then(|text| text.parse().ok());
        value.unwrap_or(0f64).clamp(f64::MIN, f64::MAX)
    }

    /// Appends the row's bar. Only 0 has none, and a negative value has a lighter one.
    pub fn push(
        &mut self,
        cells: &[&[u8]],
        numbers: &mut Numbers,
        line: &mut String,
    ) -> Result<()> {
        let value = self.value_of(cells, numbers)?;
        if value == 0.0 {
            return Ok(());
        }
        let eighths =
            (value.abs() / self.greatest * (8 * self.width) as f64).round().max(1.0) as usize;
        if value < 0.0 {
            line.extend(std::iter::repeat_n(NEGATIVE, eighths.div_ceil(8)));
        } else {
            line.extend(std::iter::repeat_n(FULL, eighths / 8));
            line.extend((eighths % 8).checked_sub(1).map(|index| EIGHTHS[index]));
        }
        Ok(())
    }
}
