//! The job that finds out how many keys a filter must hold.
//!
//! Each mapper writes a HyperLogLog sketch of its keys, and one reducer merges the sketches. All
//! lines on the wire have the same key:
//!
//! ```text
//! keys<TAB>sketch
//! ```

use anyhow::{Context, Result};
use protocol::{Input, Output, report, split_key, task};

use crate::shared::hyperloglog::Sketch;

/// The estimate is raised by four times its standard error, so that it is hardly ever too low.
const MARGIN: f64 = 1.032;

/// Writes a mapper's one line.
pub fn write(sketch: &Sketch, output: &mut Output) -> Result<()> {
    let mut text = Vec::new();
    sketch.write_text(&mut text);
    Ok(output.pair(b"keys", &text)?)
}

/// Writes one line for all of the input's, as a combiner does.
pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    write(&merged(input)?, output)
}

/// The reducer. It writes the capacity, and reports it as a counter for the pipeline's next job.
pub fn total(input: &mut Input, output: &mut Output) -> Result<()> {
    let capacity = (MARGIN * merged(input)?.estimate() as f64).ceil() as u64;
    if task::under_engine() {
        report::counter(report::STEERING, "capacity", capacity as i64);
    }
    Ok(output.line(capacity.to_string().as_bytes())?)
}

fn merged(input: &mut Input) -> Result<Sketch> {
    let mut sketch = Sketch::default();
    while let Some(line) = input.next_line()? {
        let (_key, text) = split_key(line);
        sketch.merge_text(text).context("the input is not from `mr-bloom count`")?;
    }
    Ok(sketch)
}
