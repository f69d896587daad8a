//! Estimates, from the heads of an input, how long its rows are and how many meet the conditions.

use anyhow::Result;

use super::head::sample_block;
use super::listing::Listed;
use super::probed::Probed;
use crate::read::batch::Batch;
use crate::read::filter::Filter;
use crate::read::layout::Layout;
use crate::read::reading::Reading;

/// The most files that a sample is taken from.
const MAX_FILES: usize = 16;

pub struct Sample {
    /// The share of the rows that meet the conditions. It is above 0, and at most 1.
    pub share: f64,
    /// The mean length of a row. It is at least 1.
    pub row_bytes: f64,
}

#[derive(Default)]
struct Counts {
    rows: u32,
    kept_rows: u32,
    bytes: usize,
}

impl Sample {
    pub fn take(table: &Probed, files: &[Listed]) -> Result<Sample> {
        let mut counts = Counts::default();
        for head in files.iter().filter_map(|file| file.head.as_deref()).take(MAX_FILES) {
            counts.add_head(head, &table.layout.flags)?;
        }
        // This is add-one smoothing: a row that the sample lacks may well come later.
        let rows = f64::from(counts.rows + 1);
        let kept_rows = f64::from(counts.kept_rows + 1);
        Ok(Sample { share: kept_rows / rows, row_bytes: (counts.bytes as f64 / rows).max(1.0) })
    }
}

impl Counts {
    /// This is only an estimate, so a bad row or condition is left for a mapper to report.
    fn add_head(&mut self, head: &[u8], flags: &Reading) -> Result<()> {
        let mut layout = Layout::new(flags, &[])?;
        let mut filters = Vec::new();
        for condition in &flags.conditions {
            if let Ok(filter) = Filter::bind(condition, &mut layout) {
                filters.push(filter);
            }
        }

        let block = sample_block(head, layout.format);
        let wanted = layout.wanted();
        let mut batch = Batch::default();
        layout.parser.parse(&block, wanted, &mut batch)?;
        for row in batch.all(&block).iter() {
            if row.width() < layout.least_width.fields {
                continue;
            }
            self.rows += 1;
            if filters.iter().all(|filter| filter.holds(&row).unwrap_or(false)) {
                self.kept_rows += 1;
            }
        }
        self.bytes += block.len();
        Ok(())
    }
}
