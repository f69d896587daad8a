//! Lets the last task of a pipeline print its own rows, so that no later pass has to convert them.
//!
//! The pipeline hands such a task the target of `--to`, and then the lines of the result's
//! `_columns`. A pattern goes on writing the lines of a part, and its [`Output`] converts each
//! buffer of them while that is still in the cache.

use std::io;

use anyhow::{Context, Error, Result};
use clap::ValueEnum;
use protocol::{Output, task};
use record::{Printer, Target, stored};

/// The printer for this task's rows, if it is to print them.
pub fn printer() -> Result<Option<Printer>> {
    let Some(form) = task::printed_form() else { return Ok(None) };
    let (target, columns) = form.split_once('\n').context("task-print lacks the columns")?;
    let target = Target::from_str(target, false).map_err(Error::msg)?;
    Printer::new(stored::parse(columns)?, target).map(Some)
}

/// Makes `output` print the rows of this task, if that is asked for. The first task has the header.
pub fn begin_task(output: &mut Output) -> Result<()> {
    let Some(printer) = printer()? else { return Ok(()) };
    if task::partition() == Some(0) {
        output.write_converted(&printer.header(), 0)?;
    }
    convert_lines(printer, output);
    Ok(())
}

/// Has all lines that are written to `output` from now on go through the printer.
pub fn convert_lines(mut printer: Printer, output: &mut Output) {
    if printer.keeps_lines() && !printer.refuses_bytes() {
        return;
    }
    output.convert_with(Box::new(move |lines, into| {
        printer.push_lines(lines, into).map_err(io::Error::other)
    }));
}
