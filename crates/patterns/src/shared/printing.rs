//! Lets the last task of a pipeline print its own rows, so that no later pass has to convert them.
//!
//! The pipeline hands such a task a line with `--to`, `--typed` and `--print-header`, such as
//! `csv false true`, and then the lines of the result's `_columns`.
//! A pattern goes on writing the lines of a part, and its [`Output`] converts each
//! buffer of them while that is still in the cache.

use std::io;

use anyhow::{Context, Error, Result};
use clap::ValueEnum;
use protocol::{Convert, Output, task};
use record::{Form, Printer, Target, stored};

/// The printer for this task's rows, if it is to print them.
pub fn printer() -> Result<Option<Printer>> {
    let Some(form) = task::printed_form() else { return Ok(None) };
    let (flags, columns) = form.split_once('\n').context("task-print lacks the columns")?;
    let mut words = flags.split(' ');
    let to = Target::from_str(words.next().unwrap_or_default(), false).map_err(Error::msg)?;
    let mut is_on = || words.next() == Some("true");
    let form = Form { to, typed: is_on(), print_header: is_on() };
    Printer::new(stored::parse(columns)?, form).map(Some)
}

/// Makes `output` print the rows of this task, if that is asked for. The first task has the header.
pub fn begin_task(output: &mut Output) -> Result<()> {
    let Some(printer) = printer()? else { return Ok(()) };
    if task::partition() == Some(0) {
        output.write_converted(&printer.header(), 0)?;
    }
    if !printer.keeps_lines() || printer.refuses_bytes() {
        output.convert_with(Box::new(Printed(printer)));
    }
    Ok(())
}

struct Printed(Printer);

impl Convert for Printed {
    fn lines(&mut self, lines: &[u8], into: &mut Vec<u8>) -> io::Result<()> {
        self.0.push_lines(lines, into).map_err(io::Error::other)
    }
}
