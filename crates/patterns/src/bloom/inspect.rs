//! The commands that ask a finished filter something: which rows pass it, and how full it is.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use protocol::text::human_size;
use protocol::{Input, LineReader, Output};
use record::{Key, Reader};

use super::flags::TestFlags;
use crate::shared::bloom::{Filter, Shape, filter};

/// Writes the lines that pass, as they stand in the input.
pub fn test(flags: &TestFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let filter = Filter::open(&flags.filter)?;
    let columns = filter.shape.columns(flags.key())?;
    let mut reader = Reader::new(input, &flags.reading, &columns)?;
    let key = Key::bind_or_all(&mut reader, &columns)?;
    let mut buffer = Vec::new();
    reader.each_row(|layout, row| {
        let may_hold = filter.may_hold(key.or_fields(layout, row, &mut buffer)?);
        if may_hold != flags.invert {
            output.line(row.line())?;
        }
        Ok(())
    })
}

/// Prints a line of `name<TAB>value` for each fact. With no `path`, the filter is on stdin.
pub fn info(path: Option<&Path>, output: &mut Output) -> Result<()> {
    let filter = match path {
        Some(path) => Filter::open(path)?,
        None => Filter::read(&mut LineReader::new(io::stdin()))?,
    };
    let shape = &filter.shape;
    let fill = filter.fill();
    writeln!(output, "size\t{}", human_size(shape.bytes))?;
    writeln!(output, "bits\t{}", shape.bit_count())?;
    writeln!(output, "hashes\t{}", shape.hashes)?;
    writeln!(output, "seed\t{}", shape.seed)?;
    writeln!(output, "key\t{}", shape.key())?;
    writeln!(output, "fill\t{fill:.4}")?;
    writeln!(output, "estimated keys\t{:.0}", estimated_keys(shape, fill))?;
    writeln!(output, "estimated error rate\t{:.6}", filter::error_rate(fill, shape.hashes))?;
    Ok(())
}

/// The estimate of Swamidass and Baldi for m bits and k hashes: −(m / k) · ln(1 − fill).
fn estimated_keys(shape: &Shape, fill: f64) -> f64 {
    // A minus sign in place of `abs` would print an empty filter's 0 as -0.
    shape.bit_count() as f64 / f64::from(shape.hashes) * (1.0 - fill).ln().abs()
}
