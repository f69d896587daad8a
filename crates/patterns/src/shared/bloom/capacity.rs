//! The job that finds out how many keys a filter must hold. The wire carries `keys<TAB>sketch`.

use anyhow::{Context, Result};
use protocol::{Input, Output, report, split_key, task};

use crate::shared::hyperloglog::Sketch;

/// Four times the sketch's standard error.
const MARGIN: f64 = 1.032;

pub fn write(sketch: &Sketch, output: &mut Output) -> Result<()> {
    let mut text = Vec::new();
    sketch.write_text(&mut text);
    Ok(output.pair(b"keys", &text)?)
}

pub fn total(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut sketch = Sketch::default();
    while let Some(line) = input.next_line()? {
        sketch.merge_text(split_key(line).1).context("the input is not from `mr-bloom count`")?;
    }
    let capacity = (MARGIN * sketch.estimate() as f64).ceil() as u64;
    if task::under_engine() {
        report::counter(report::STEERING, "capacity", capacity as i64);
    }
    Ok(output.line(capacity.to_string().as_bytes())?)
}
