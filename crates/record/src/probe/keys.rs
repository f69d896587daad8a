//! Checks the keys of JSON and logfmt against the sampled rows, since they have no header.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use protocol::report::note;
use protocol::text::excerpt;

use super::head::Head;
use super::listing::Listed;
use super::sample::{enough, read_head, read_tail};
use crate::read::formats::{has_value, paths_in};
use crate::read::formulas::{Mention, WrongExpression};
use crate::read::found_keys;
use crate::read::reader::Reader;
use crate::read::reading::Reading;
use crate::read::rows::Row;
use crate::table::column::{Column, Kind};
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Names;

/// A message lists the keys of this many rows.
const ROWS_WITH_LISTED_KEYS: usize = 400;

/// A search gives up after this many files that have rows.
const MAX_FILES: usize = 16;

/// A key that no sampled row has is most likely mistyped. That is an error if the heads hold the
/// whole input, and otherwise a warning.
pub fn check(
    files: &[Listed],
    flags: &Reading,
    used: &[Column],
    mentions: &[Mention],
) -> Result<()> {
    let in_formulas = mentions.iter().map(|mention| (&mention.column, Some(mention)));
    let mut checked = Vec::new();
    for (column, mention) in used.iter().map(|column| (column, None)).chain(in_formulas) {
        if checked.contains(&&column.reference) {
            continue;
        }
        checked.push(&column.reference);
        let search = Search::run(column, files, &flags.table)?;
        let is_empty = search.rows == 0 && search.has_seen_all;
        if search.is_found || is_empty {
            continue;
        }
        let label = excerpt(column.reference.to_string());
        if search.rows == 0 {
            note(&format!("warning: no row was seen that could show whether {label} is a column"));
            continue;
        }
        let shown = mention.map_or("", |mention| &mention.shown);
        let at_top = search.paths.iter().filter(|path| path.len() == 1);
        let keys = Names(at_top.map(|path| path.concat()).collect()).listed();
        let paths = Names(search.paths.iter().map(|path| path.join(&b'.')).collect());
        let problem = match paths.nearest(column.name().unwrap_or_default()) {
            Some(near) => {
                format!("{label}; did you mean {near}? The keys at the top are {keys}{shown}")
            }
            None => format!("{label}; the keys at the top are {keys}{shown}"),
        };
        if search.has_seen_all {
            let message = format!("no row has the column {problem}");
            if mention.is_some_and(|mention| mention.is_in_expression) {
                bail!(WrongExpression(message));
            }
            bail!(message);
        }
        flags.warn(&format!("none of the first rows has the column {problem}"));
    }
    Ok(())
}

/// The value of `--found-keys`, if any name is doubtful.
pub fn found(files: &[Listed], flags: &Reading, used: &[Column]) -> Option<Names> {
    let names = flags.doubtful_names(used);
    let seen = names.iter().filter(|column| is_seen(column, files, &flags.table));
    (!names.is_empty()).then(|| found_keys::listed(seen))
}

/// Whether some sampled row has this column.
pub fn is_seen(column: &Column, files: &[Listed], table: &Description) -> bool {
    Search::run(column, files, table).is_ok_and(|search| search.is_found)
}

/// The keys at the top of the sampled rows, in the order in which they first come.
pub fn at_top(heads: &[Head], table: &Description) -> Vec<Vec<u8>> {
    let mut keys = Vec::new();
    let mut known = BTreeSet::new();
    for head in heads {
        read_head(head, table, |reader: Reader<&[u8]>| {
            reader.each_row(|layout, row| {
                let paths = paths_in(layout.format, row.line()).into_iter();
                let own = paths.filter_map(|path| path.into_iter().next());
                keys.extend(own.filter(|key| known.insert(key.clone())));
                Ok(())
            })
        });
    }
    keys
}

/// The outcome of a search for one column among the sampled rows.
#[derive(Default)]
struct Search {
    is_found: bool,
    /// The number of rows that lack the column, and the keys that the first of them have instead.
    rows: usize,
    paths: BTreeSet<Vec<Vec<u8>>>,
    /// Whether those are all rows of the input.
    has_seen_all: bool,
}

impl Search {
    fn run(column: &Column, files: &[Listed], table: &Description) -> Result<Search> {
        let has_seen_all = !files.iter().any(Listed::is_unseen);
        let mut search = Search { has_seen_all, ..Search::default() };
        let mut files_with_rows = 0;
        for file in files {
            if search.is_found || files_with_rows == MAX_FILES {
                search.has_seen_all = false;
                break;
            }
            if let Some(head) = file.head()? {
                let earlier_rows = search.rows;
                search.add_head(column, &head, table);
                files_with_rows += usize::from(search.rows > earlier_rows);
            }
        }
        Ok(search)
    }

    fn add_head(&mut self, column: &Column, head: &Head, table: &Description) {
        self.has_seen_all &= head.is_whole;
        let mut look = |mut reader: Reader<&[u8]>| {
            let place = reader.bind(column, Kind::Text)?.place;
            reader.each_row(|layout, row| {
                if has_value(row, place) {
                    self.is_found = true;
                    return enough();
                }
                self.add_row(row, layout.format);
                Ok(())
            })
        };
        read_head(head, table, &mut look);
        read_tail(head, table, &mut look);
    }

    fn add_row(&mut self, row: &Row, format: Format) {
        self.rows += 1;
        if self.rows > ROWS_WITH_LISTED_KEYS {
            return;
        }
        self.paths.extend(paths_in(format, row.line()));
    }
}
