//! What a plan tells the next step of a chain about rows that are not there yet.

use std::{env, fs};

use anyhow::{Context, Result};
use protocol::steps::{RESULT_BYTES, SAMPLE_VARIABLE};
use record::probe::{Estimate, Probed, Sample};
use record::{Column, Kind};

/// What is assumed of the groups of a table, as a share of its size. A join that is told too
/// little only loses a pass over them.
const SHARE_OF_GROUPS: f64 = 0.05;

#[derive(Default)]
pub struct Forecast {
    sample: Sample,
    bytes: f64,
}

impl Forecast {
    /// Whether any step is to see one.
    pub fn is_wanted() -> bool {
        env::var_os(SAMPLE_VARIABLE).is_some()
    }

    /// That of a result with these columns of the input's rows. With none, it has them whole.
    pub fn of_rows(input: &Probed, columns: &[Column]) -> Forecast {
        Forecast::of_sample(input, input.sample(columns))
    }

    /// That of a result with one row like these for each row of the input.
    pub fn of_sample(input: &Probed, sample: Sample) -> Forecast {
        let Estimate { share, row_bytes } = Estimate::of(input);
        let rows = share * input.bytes as f64 / row_bytes;
        Forecast { bytes: rows * sample.row_bytes().unwrap_or(row_bytes), sample }
    }

    /// That of a result with a row for each key.
    pub fn of_groups(input: &Probed) -> Forecast {
        Forecast { sample: Sample::default(), bytes: SHARE_OF_GROUPS * input.bytes as f64 }
    }

    /// The same, with a sample. Its rows have the input's keys, and no values in so many more columns.
    pub fn of_keys(input: &Probed, key: &[Column], further_columns: usize) -> Forecast {
        let as_in_result = |column: &Column| {
            let kind = Some(input.layout.type_of(column, Kind::Text).kind);
            Column { kind, ..input.layout.settled(column).into_owned() }
        };
        let keys = input.sample(&Vec::from_iter(key.iter().map(as_in_result)));
        let ending = "\t".repeat(further_columns) + "\n";
        let lines =
            keys.rows().flat_map(|row| [row, ending.as_bytes()]).flatten().copied().collect();
        Forecast { sample: Sample { lines, is_whole: false }, ..Forecast::of_groups(input) }
    }

    /// That of a result with about so many rows like these.
    pub fn of_lines(lines: Vec<u8>, rows: f64) -> Forecast {
        let sample = Sample { lines, is_whole: false };
        Forecast { bytes: rows * sample.row_bytes().unwrap_or(0.0), sample }
    }

    pub fn limit_rows(&mut self, rows: u64) {
        let row_bytes = self.sample.row_bytes().unwrap_or(Estimate::USUAL_ROW_BYTES as f64);
        self.bytes = self.bytes.min(rows as f64 * row_bytes);
    }

    /// Saves the sample, and returns the plan's line about the size.
    pub(super) fn publish(&self) -> Result<Option<String>> {
        let Some(path) = env::var_os(SAMPLE_VARIABLE) else { return Ok(None) };
        fs::write(&path, &self.sample.lines)
            .with_context(|| format!("cannot write {}", path.display()))?;
        // The next step takes a size within that of the sample to mean that it has seen all rows.
        let len = self.sample.lines.len() as u64;
        let bytes = if self.sample.is_whole { len } else { (self.bytes as u64).max(len + 1) };
        Ok(Some(format!("{RESULT_BYTES}={bytes}")))
    }
}
