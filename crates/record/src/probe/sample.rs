//! What the start of an input says about the rest.

use anyhow::Result;

use super::guess;
use super::listing::Listed;
use super::probed::Probed;
use crate::read::batch::Batch;
use crate::read::layout::Layout;
use crate::table::format::Format;

/// Of each file that was looked at.
const SAMPLE_BYTES: usize = 256 << 10;

pub struct Sample {
    /// Of the rows that meet the conditions.
    pub share: f64,
    pub row_bytes: f64,
}

impl Sample {
    pub fn take(table: &Probed, files: &[Listed]) -> Result<Sample> {
        let (mut rows, mut kept, mut bytes) = (0u32, 0u32, 0);
        for head in files.iter().filter_map(|file| file.head.as_deref()).take(16) {
            let (mut layout, mut batch) =
                (Layout::new(&table.layout.flags, &[])?, Batch::default());
            let conditions = table.layout.flags.conditions.iter();
            let filters: Vec<_> =
                conditions.filter_map(|condition| condition.bind(&mut layout).ok()).collect();
            let head = &head[..head.len().min(SAMPLE_BYTES)];
            let block =
                if layout.format == Format::Csv { head.to_vec() } else { guess::clean_lines(head) };
            let wanted = layout.wanted();
            layout.parser.parse(&block, wanted, &mut batch)?;
            for row in batch.rows(&block).filter(|row| row.width() >= layout.needed.0) {
                rows += 1;
                kept += u32::from(filters.iter().all(|filter| filter.holds(&row).unwrap_or(false)));
            }
            bytes += block.len();
        }
        // One more of each, since a row that the sample lacks may well come later.
        let (rows, kept) = (f64::from(rows + 1), f64::from(kept + 1));
        Ok(Sample { share: kept / rows, row_bytes: (bytes as f64 / rows).max(1.0) })
    }
}
