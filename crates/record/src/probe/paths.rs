//! Checks JSON paths against the sampled rows, since JSON has no header to check them against.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use protocol::report::log;
use protocol::text::excerpt;

use super::head::with_plain_endings;
use super::listing::Listed;
use crate::read::batch::Batch;
use crate::read::formats::{Wanted, json};
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::table::column::{Column, Kind};
use crate::table::names::Names;

/// A message lists the keys of this many rows of each head.
const ROWS_WITH_LISTED_KEYS: usize = 100;

/// A path that no sampled row has is most likely mistyped. That is an error if the heads hold the
/// whole input, and otherwise a warning.
pub fn check_paths(
    heads: &[(&Listed, &[u8])],
    flags: &Reading,
    used: &[Column],
    is_all_seen: bool,
) -> Result<()> {
    let in_conditions = flags.conditions.iter().map(|condition| &condition.column);
    for column in used.iter().chain(in_conditions) {
        let Search::Absent { keys } = search(column, heads, flags)? else { continue };
        let label = excerpt(column.reference.to_string());
        let problem = format!("{label}; the keys at the top are {}", keys.listed());
        if is_all_seen {
            bail!("no row has the column {problem}");
        }
        log(&format!("warning: none of the first rows has the column {problem}"));
    }
    Ok(())
}

/// Whether some sampled row has this column.
pub fn is_seen(column: &Column, heads: &[(&Listed, &[u8])], flags: &Reading) -> bool {
    matches!(search(column, heads, flags), Ok(Search::Found))
}

/// The outcome of a search for one column among the sampled rows.
enum Search {
    Found,
    /// No row has it, and these are the keys that they have instead.
    Absent {
        keys: Names,
    },
    NoRows,
}

fn search(column: &Column, heads: &[(&Listed, &[u8])], flags: &Reading) -> Result<Search> {
    let mut layout = Layout::new(flags, &[])?;
    let field = layout.bind(column, Kind::Text)?;
    let mut batch = Batch::default();
    let mut keys = BTreeSet::new();
    let mut has_rows = false;
    for (_, head) in heads {
        let block = with_plain_endings(head);
        layout.parser.parse(&block, Wanted::All, &mut batch)?;
        let rows = batch.all(&block);
        if rows.iter().any(|row| json::has_value(&row, row.index_of(field.place))) {
            return Ok(Search::Found);
        }
        for row in rows.iter().take(ROWS_WITH_LISTED_KEYS) {
            keys.extend(json::top_keys(row.line()));
        }
        has_rows |= rows.count() > 0;
    }
    let keys = Names(keys.into_iter().collect());
    Ok(if has_rows { Search::Absent { keys } } else { Search::NoRows })
}
