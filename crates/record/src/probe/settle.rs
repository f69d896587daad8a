//! The steps of a probe, from a listing of files to a complete description.

use anyhow::{Result, bail, ensure};
use protocol::report::note;

use super::guess::{self, Preamble};
use super::head::first_rows;
use super::listing::{self, Listed};
use super::paths::{self, check_paths};
use super::probed::Probed;
use crate::read::filter::Filter;
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::table::column::{Column, Kind};
use crate::table::description::Description;
use crate::table::format::Format;

/// A split size that is larger than any file.
const WHOLE_FILES: u64 = 1 << 60;
/// The names travel on the mappers' command lines.
const MAX_NAME_BYTES: usize = 100 << 10;

/// A file whose start was looked at, and that start.
type Head<'a> = (&'a Listed, &'a [u8]);

/// Settles what `given` leaves open, and checks that the `used` columns exist.
pub fn probe(files: &[Listed], given: &Reading, used: &[Column]) -> Result<Probed> {
    let heads = heads(files);
    let first = first_filled(&heads);
    let Guess { mut flags, is_stored, preamble } = Guess::new(files, given, used)?;
    if let Some(Preamble { remark: Some(remark), .. }) = &preamble {
        note(remark);
    }
    let mut min_split = preamble.map(|preamble| preamble.min_split);
    flags.table.multiline |= has_quoted_line_breaks(&heads, &flags.table)?;
    if flags.table.multiline {
        min_split = Some(WHOLE_FILES);
    }
    check_length_of_names(&flags.table)?;

    let mut layout = checked_layout(&flags, used)?;
    let mut width = layout.names.as_ref().map(|names| names.0.len());
    if let Some((_, head)) = first {
        let rows = first_rows(head, &layout.flags.table)?;
        width = width.or(rows.first().map(|row| row.cells.count()));
        let is_format_assumed = given.table.format.is_none() && !is_stored;
        match layout.format {
            Format::Jsonl => check_paths(&heads, &flags, used, is_all_seen(files))?,
            Format::Tsv if is_format_assumed && !used.is_empty() => guess::warn_of_csv(&rows),
            _ => {}
        }
    }
    if !is_stored {
        layout.flags.table.prints_header = layout.has_header && first.is_some();
    }
    let bytes = files.iter().map(|file| file.bytes).sum();
    Ok(Probed { layout, min_split, width, bytes })
}

/// Whether the input is seen to have a column of this name: in its header, or in a sampled row of
/// JSON. Nothing is reported, since a [`probe`] follows and finds the same faults.
pub fn has_column(files: &[Listed], given: &Reading, column: &Column) -> bool {
    let Ok(Guess { flags, .. }) = Guess::new(files, given, std::slice::from_ref(column)) else {
        return false;
    };
    if flags.table.format() == Format::Jsonl {
        return paths::is_seen(column, &heads(files), &flags);
    }
    let names_and_name = flags.table.columns.as_ref().zip(column.name());
    names_and_name.is_some_and(|(names, name)| names.find(name).is_ok())
}

/// The format, delimiter and names of an input, before any column has been checked.
struct Guess {
    flags: Reading,
    /// Whether they come from a `_columns` file, and so are no guess after all.
    is_stored: bool,
    preamble: Option<Preamble>,
}

impl Guess {
    fn new(files: &[Listed], given: &Reading, used: &[Column]) -> Result<Guess> {
        let mut flags = given.clone();
        if let Some(stored) = stored_description(files, &given.table)? {
            flags.table = stored.with_spelling_of(&given.table);
            return Ok(Guess { flags, is_stored: true, preamble: None });
        }
        flags.table.format = Some(format(files, &given.table)?);
        let preamble = match first_filled(&heads(files)) {
            Some((file, head)) => guess::table(&file.name, head, &mut flags, used)?,
            None => None,
        };
        Ok(Guess { flags, is_stored: false, preamble })
    }
}

fn heads(files: &[Listed]) -> Vec<Head<'_>> {
    files.iter().filter_map(|file| Some((file, file.head.as_deref()?))).collect()
}

/// The first head that is not blank.
fn first_filled<'a>(heads: &[Head<'a>]) -> Option<Head<'a>> {
    heads.iter().copied().find(|(_, head)| !head.trim_ascii().is_empty())
}

/// What `_columns` says of the files, unless the user asks to read them in another format.
fn stored_description(files: &[Listed], given: &Description) -> Result<Option<Description>> {
    let stored = listing::description(files)?;
    Ok(stored.filter(|stored| given.format.is_none() || given.format == stored.format))
}

/// The format that the flags name, or else the one that the names of all files agree on.
fn format(files: &[Listed], given: &Description) -> Result<Format> {
    if given.format.is_some() || given.log_format.is_some() {
        return Ok(given.format());
    }
    let mut filled = files.iter().filter(|file| file.bytes > 0);
    let Some(first) = filled.next().or(files.first()) else { return Ok(Format::Tsv) };
    let format = Format::of_name(&first.name);
    if let Some(other) = filled.find(|file| Format::of_name(&file.name) != format) {
        bail!(
            "by their names, {} and {} differ in format; leave one out, or name the format with \
             --format",
            first.name,
            other.name
        );
    }
    Ok(format)
}

fn has_quoted_line_breaks(heads: &[Head], table: &Description) -> Result<bool> {
    if table.format != Some(Format::Csv) {
        return Ok(false);
    }
    for (_, head) in heads {
        if guess::has_quoted_line_break(head, table)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn check_length_of_names(table: &Description) -> Result<()> {
    let name_bytes = table.columns.as_ref().map_or(0, |names| names.to_string().len());
    ensure!(
        name_bytes <= MAX_NAME_BYTES,
        "the header is longer than the limit of {} KiB; add --no-header",
        MAX_NAME_BYTES >> 10
    );
    Ok(())
}

/// The layout of the table, in which each column in use has been found.
fn checked_layout(flags: &Reading, used: &[Column]) -> Result<Layout> {
    let mut layout = Layout::new(flags, used)?;
    // Whether there is a header depends on the columns in use, and a job may use fewer of them.
    let is_delimited = layout.format.is_delimited();
    layout.flags.table.header = layout.has_header;
    layout.flags.table.no_header = is_delimited && !layout.has_header;

    let is_empty = layout.has_header && layout.names.is_none();
    if is_empty {
        layout.assume_names(used);
        return Ok(layout);
    }
    for column in used {
        layout.bind(column, Kind::Text)?;
    }
    for condition in &flags.conditions {
        Filter::bind(condition, &mut layout)?;
    }
    Ok(layout)
}

/// Whether the heads hold every row of the input. A head lacks its file's byte order mark.
fn is_all_seen(files: &[Listed]) -> bool {
    files.iter().all(|file| {
        let seen = file.head.as_ref().map(|head| head.len() + protocol::BOM.len());
        seen.is_some_and(|seen| seen as u64 >= file.bytes)
    })
}
