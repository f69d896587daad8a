//! Prints whole rows straight from their fields, so that they never become the lines of a part.

use anyhow::Result;
use protocol::Output;
use record::{Layout, Printer, Row};

use crate::shared::printing;

/// So much text is gathered for one write.
const WRITE_BYTES: usize = 128 << 10;

pub struct RowPrinter {
    printer: Printer,
    /// The text that is yet to be written, and the number of its rows.
    text: Vec<u8>,
    rows: u64,
}

impl RowPrinter {
    /// `None` unless the task is to print its rows, and that converts those of this input.
    pub fn new(input: &Layout) -> Result<Option<RowPrinter>> {
        let printer = printing::printer()?.filter(|printer| printer.takes_rows_of(input));
        Ok(printer.map(|printer| RowPrinter { printer, text: Vec::new(), rows: 0 }))
    }

    #[inline]
    pub fn print(&mut self, row: &Row, output: &mut Output) -> Result<()> {
        self.printer.push_row(row, &mut self.text);
        self.rows += 1;
        if self.text.len() >= WRITE_BYTES { self.flush(output) } else { Ok(()) }
    }

    pub fn flush(&mut self, output: &mut Output) -> Result<()> {
        self.printer.check(&self.text)?;
        output.write_converted(&self.text, self.rows)?;
        self.text.clear();
        self.rows = 0;
        Ok(())
    }
}
