//! Checks JSON paths against the sampled rows, since JSON has no header to check them against.

use anyhow::{Result, bail};
use protocol::report::log;
use protocol::text::excerpt;

use super::guess;
use super::listing::Listed;
use crate::read::batch::Batch;
use crate::read::formats::{Paths, Wanted};
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::table::column::{Column, Kind};
use crate::table::names::Names;

/// A path that no sampled row has is most likely mistyped.
pub fn check_paths(
    samples: &[(&Listed, &[u8])],
    flags: &Reading,
    used: &[Column],
    is_all: bool,
) -> Result<()> {
    let conditions = flags.conditions.iter().map(|condition| &condition.column);
    for column in used.iter().chain(conditions) {
        let (mut layout, mut batch, mut keys) =
            (Layout::new(flags, used)?, Batch::default(), Vec::new());
        let field = layout.bind(column, Kind::Text)?;
        let mut is_found = false;
        for block in samples.iter().map(|(_, head)| guess::clean_lines(head)) {
            layout.parser.parse(&block, Wanted::All, &mut batch)?;
            is_found |= batch.rows(&block).any(|row| row.is_set(field.place));
            keys.extend(batch.rows(&block).take(100).flat_map(|row| Paths::top_keys(row.line())));
            if is_found {
                break;
            }
        }
        keys.sort();
        keys.dedup();
        let problem =
            format!("{}; the keys at the top are {}", excerpt(&field.label), Names(keys).listed());
        match is_found || batch.starts.len() < 2 {
            true => {}
            false if is_all => bail!("no row has the column {problem}"),
            false => log(&format!("warning: none of the first rows has the column {problem}")),
        }
    }
    Ok(())
}
