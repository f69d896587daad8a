//! Compares the first file's header with the others: those of later files, those that `cat` has
//! left among the rows, and the later `#Fields` lines of a W3C log.

use anyhow::{Result, bail};
use protocol::report::note;

use super::guess::likeliest_header;
use super::head::{Head, top_rows};
use super::listing::Listed;
use super::sample::{read_head, read_tail};
use crate::read::arranger::Arranger;
use crate::read::batch::Batch;
use crate::read::formats::w3c;
use crate::read::header::MAX_TITLE_ROWS;
use crate::read::reader::Reader;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Names;
use crate::value::number::Decimal;

/// Completes the names of `table` with those of all `files`, if it is to be read by name.
///
/// If the headers differ only in their order, it is to be read by name too, which keeps its files
/// whole. Any other difference is left for a task to report, with its line.
pub fn compare_files(files: &[Listed], table: &mut Description, may_add_names: bool) -> Result<()> {
    let Some(mut names) = table.columns.clone() else { return Ok(()) };
    let mut has_other_order = false;
    let mut has_other_names = false;
    for file in files {
        for header in other_headers(file, table, &names)? {
            has_other_order |= header.is_reordering_of(&names);
            has_other_names |= !header.is_reordering_of(&names);
            if table.by_name && may_add_names {
                add_names(&mut names, &header, &file.name)?;
            }
        }
    }
    table.by_name |= has_other_order && !has_other_names;
    table.columns = Some(names);
    Ok(())
}

/// The headers of a file, as far as they do not resemble `names`.
fn other_headers(file: &Listed, table: &Description, names: &Names) -> Result<Vec<Names>> {
    let has_the_names = |head: &Head| {
        let rows = head.text(table).and_then(|text| top_rows(&text, table)).unwrap_or_default();
        rows.iter().take(MAX_TITLE_ROWS + 1).any(|row| row.cells.resembles(names))
    };
    let may_have_more = table.format() == Format::W3c && table.by_name;
    if !may_have_more && file.glance()?.is_none_or(|glance| has_the_names(&glance)) {
        return Ok(Vec::new());
    }
    let Some(head) = file.head()? else { return Ok(Vec::new()) };
    // A file that cannot be read is left for its task to report.
    let Ok(text) = head.text(table) else { return Ok(Vec::new()) };
    let mut headers = match table.format() {
        Format::W3c => directives(&text, table),
        _ => Vec::from_iter(header_of(&text, table, names)?),
    };
    headers.retain(|header| !header.resembles(names));
    Ok(headers)
}

/// The row that has the most of the known `names`, or else the one that has a header's shape.
fn header_of(text: &[u8], table: &Description, names: &Names) -> Result<Option<Names>> {
    let mut rows = top_rows(text, table)?;
    rows.truncate(MAX_TITLE_ROWS + 1);
    let known = |index: &usize| names.count() - names.beyond(&rows[*index].cells).count();
    let most_known = (0..rows.len()).rev().max_by_key(known).filter(|index| known(index) > 1);
    let index = most_known.unwrap_or_else(|| likeliest_header(text, &rows, &[]));
    Ok(rows.into_iter().nth(index).map(|row| row.cells))
}

fn directives(text: &[u8], table: &Description) -> Vec<Names> {
    let mut batch = Batch::default();
    w3c::parse(text, &mut batch);
    let arranger = Arranger::new(table);
    let headers = batch.filled_rows(text).filter(|row| w3c::is_header(row.line()));
    headers.map(|row| arranger.names_in(&row)).collect()
}

fn add_names(names: &mut Names, header: &Names, file: &str) -> Result<()> {
    let new = header.beyond(names);
    let has_number = header.0.iter().any(|cell| Decimal::parse(cell, b'.').is_ok());
    if new.count() >= header.filled() && (has_number || header.count() == 1) {
        bail!(
            "{file} starts with {}, none of which is a column of the files before it; each file \
             needs a header, and the same delimiter",
            header.listed()
        );
    }
    names.0.extend(new.0);
    Ok(())
}

/// Has the tasks drop the header where it stands among the rows, if it does so in the sample.
pub fn find_repeats(heads: &[Head], table: &mut Description) {
    let Some(names) = table.columns.clone() else { return };
    if table.format() == Format::W3c {
        let texts = heads.iter().filter_map(|head| head.text(table).ok());
        let all: Vec<Names> = texts.flat_map(|text| directives(&text, table)).collect();
        table.by_name |= differ_only_in_order(&all, &names);
        return;
    }
    let Some((head, repeats)) =
        heads.iter().find_map(|head| Some((head, repeats_in(head, table)?)))
    else {
        return;
    };
    let file = &head.file;
    if !table.repeated_header && names.filled() == 1 {
        // With one column, a value may well be the same word as the name.
        note(&format!(
            "warning: {file} has its header {} among its rows too; to drop it there, add \
             --repeated-header",
            names.listed()
        ));
    } else if !table.repeated_header {
        note(&format!("{file}: the header comes again among the rows, and is dropped there"));
        table.repeated_header = true;
    }
    table.by_name |= differ_only_in_order(&repeats, &names);
}

fn differ_only_in_order(headers: &[Names], names: &Names) -> bool {
    headers.iter().all(|header| header.is_reordering_of(names))
        && !headers.iter().all(|header| header.resembles(names))
}

/// The rows of a file's sample that repeat its header, if there are any.
fn repeats_in(head: &Head, table: &Description) -> Option<Vec<Names>> {
    let table = Description { repeated_header: false, ..table.clone() };
    let mut repeats = Vec::new();
    let mut look = |mut reader: Reader<&[u8]>| {
        reader.want_all_fields();
        reader.each_row(|layout, row| {
            if layout.arranger.repeats_header(row) {
                repeats.push(layout.arranger.names_in(row));
            }
            Ok(())
        })
    };
    read_head(head, &table, &mut look);
    read_tail(head, &table, &mut look);
    (!repeats.is_empty()).then_some(repeats)
}
