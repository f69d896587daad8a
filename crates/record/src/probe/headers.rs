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
use crate::read::reading::Reading;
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
    w3c::W3c::new(table).parse(text, &mut batch);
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

/// Has the tasks drop the header where it stands among the rows, if the sample leaves no doubt that
/// it does. Otherwise the user is warned.
pub fn find_repeats(heads: &[Head], flags: &mut Reading) {
    let table = &mut flags.table;
    let Some(names) = table.columns.clone() else { return };
    if table.format() == Format::W3c {
        let texts = heads.iter().filter_map(|head| head.text(table).ok());
        let all: Vec<Names> = texts.flat_map(|text| directives(&text, table)).collect();
        table.by_name |= all.iter().all(|header| header.is_reordering_of(&names))
            && !all.iter().all(|header| header.resembles(&names));
        return;
    }
    let mut repeats = Repeats::default();
    heads.iter().for_each(|head| repeats.add_head(head, table, &names));
    let Some(file) = repeats.first_file else { return };

    let has_number = names.0.iter().any(|name| Decimal::parse(name, b'.').is_ok());
    let may_be_data = has_number || names.filled() == 1 || repeats.has_names_as_values;
    if table.repeated_header {
        table.by_name |= repeats.has_other_order;
    } else if !may_be_data && !repeats.has_other_order {
        note(&format!("{file}: the header comes again among the rows, and is dropped there"));
        table.repeated_header = true;
    } else if !names.0.iter().all(|name| Decimal::parse(name, b'.').is_ok()) {
        flags.warn(&format!(
            "{file}: a row has the names of the header, {}; if it is the header again, add \
             --repeated-header",
            names.listed()
        ));
    }
}

/// What the sample shows of rows that have the names of their header.
#[derive(Default)]
struct Repeats {
    first_file: Option<String>,
    has_other_order: bool,
    /// Whether some other row starts with one of the names, so that all of them may be values too.
    has_names_as_values: bool,
}

impl Repeats {
    fn add_head(&mut self, head: &Head, table: &Description, names: &Names) {
        let table = Description { repeated_header: false, ..table.clone() };
        let mut look = |mut reader: Reader<&[u8]>| {
            reader.want_all_fields();
            reader.each_row(|layout, row| {
                if !layout.arranger.starts_with_a_name(row) {
                    return Ok(());
                }
                if layout.arranger.repeats_header(row) {
                    self.first_file.get_or_insert_with(|| head.file.clone());
                    self.has_other_order |= !layout.arranger.names_in(row).resembles(names);
                } else {
                    self.has_names_as_values = true;
                }
                Ok(())
            })
        };
        read_head(head, &table, &mut look);
        read_tail(head, &table, &mut look);
    }
}
