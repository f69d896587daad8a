//! Doubts whether the lines of a file are cut into the right fields.

use bstr::ByteSlice;
use protocol::text::excerpt;

use super::cells::is_quantity;
use super::sheet::{Sheet, SheetRow};
use crate::probe::sample::uses;
use crate::read::batch::Batch;
use crate::read::formats::{Parser, Wanted};
use crate::table::column::Reference;
use crate::table::description::Description;
use crate::table::format::{Delimiter, Format};

/// Spreadsheets and R quote the fields of TSV as they do those of CSV.
pub fn quoted_tsv(sheet: &Sheet) -> Option<String> {
    let is_tsv = sheet.format() == Format::Tsv && sheet.given.format.is_none();
    let may_be_quoted = is_tsv && sheet.text.contains_str("\"");
    if !may_be_quoted || !(has_quoted_cells(sheet) || has_break_in_quotes(sheet)?) {
        return None;
    }
    let header = if sheet.table().header { "" } else { " with --header or --no-header" };
    Some(format!(
        "its fields seem to be quoted, but TSV has no quotes, so a line break or a tab ends a field \
         even inside them; add --format csv{header}, or --format tsv if the quotes are data"
    ))
}

/// Whether a whole column is in quotes, or a cell has them doubled inside.
fn has_quoted_cells(sheet: &Sheet) -> bool {
    let rows = &sheet.top_rows;
    let is_quoted = |cell: &Vec<u8>| matches!(cell[..], [b'"', .., b'"']);
    let is_column_quoted =
        |index| rows.iter().all(|row| row.cells.0.get(index).is_some_and(is_quoted));
    let has_doubled_quote =
        |cell: &Vec<u8>| is_quoted(cell) && cell[1..cell.len() - 1].contains_str("\"\"");
    let has_quoted_column = rows.len() > 1 && (0..sheet.usual_width()).any(is_column_quoted);
    sheet.is_table()
        && (has_quoted_column || rows.iter().flat_map(|row| &row.cells.0).any(has_doubled_quote))
}

/// Whether the head is a table of one width as CSV, in which a field holds what would end it in TSV.
fn has_break_in_quotes(sheet: &Sheet) -> Option<bool> {
    let table = sheet.table();
    let Delimiter::Byte(delimiter) = table.delimiter() else { return None };
    let as_csv = Description {
        format: Some(Format::Csv),
        delimiter: Some(table.delimiter()),
        ..table.clone()
    };
    let mut batch = Batch::default();
    Parser::new(&as_csv).ok()?.parse(&sheet.text, Wanted::All, &mut batch).ok()?;
    let rows = batch.all(&sheet.text);
    let width = rows.widest();
    let is_table =
        batch.malformed.is_empty() && rows.narrowest() == width && (width > 1 || table.header);
    let has_break = |field: &[u8]| field.contains(&b'\n') || field.contains(&delimiter);
    Some(is_table && rows.iter().any(|row| row.fields().any(has_break)))
}

/// A dump's lone CR is data, so a file that has no other line endings is one row.
pub fn dump_without_lf(sheet: &Sheet) -> Option<String> {
    let text = sheet.text.trim_ascii_end();
    let is_dump = sheet.format() == Format::Tsv && sheet.table().has_backslash_escapes();
    (is_dump && text.contains(&b'\r') && !sheet.text.contains(&b'\n')).then(|| {
        "its lines end in CR alone, which under --escape backslash is data; convert them with \
         `tr '\\r' '\\n'`"
            .to_owned()
    })
}

/// With one space as the delimiter, each further space of the padding is an empty field.
pub fn aligned_columns(sheet: &Sheet) -> Option<String> {
    if !sheet.format().is_delimited() || sheet.table().delimiter() != Delimiter::Byte(b' ') {
        return None;
    }
    let rows = &sheet.top_rows;
    let first = rows.first()?;
    let is_padded =
        |line: &[u8]| line.starts_with(b" ") || line.trim_ascii_end().contains_str("  ");
    let padded = rows.iter().map(|row| sheet.line_of(row)).find(|line| is_padded(line))?;
    // Empty fields in a table of one width are missing values, unless the header has them too.
    let is_ragged = rows.iter().any(|row| row.cells.count() != first.cells.count());
    let has_padded_header = sheet.table().header && is_padded(sheet.line_of(first));
    let has_even_cells = rows.iter().all(|row| row.cells.filled() == first.cells.filled());
    (is_ragged || has_padded_header || has_even_cells).then(|| {
        format!(
            "each space in {} starts a field; for aligned columns, use --delimiter whitespace",
            excerpt(padded)
        )
    })
}

/// A value with a space in it becomes two fields, and a blank one none. That is harmless if it comes
/// after the columns in use, as the command does in the output of `ps`.
pub fn spaces_in_aligned_values(sheet: &Sheet) -> Option<String> {
    let names = sheet.header().filter(|_| sheet.table().delimiter() == Delimiter::Whitespace)?;
    let mentions = uses(sheet.flags).mentions;
    let in_formulas = mentions.iter().map(|mention| &mention.column);
    let indices =
        sheet.used.iter().chain(in_formulas).filter_map(|column| match &column.reference {
            Reference::Index(index) => Some(*index),
            Reference::Last => Some(names.count() - 1),
            Reference::Name { name, .. } => names.find(name).ok(),
        });
    let last_used = indices.max()?;
    let regular = sheet.first_rows.iter().find(|row| row.width() == names.count());
    let is_shifted = |row: &&SheetRow| {
        let is_cut = row.width() > names.count() && last_used + 1 == names.count();
        let differs = |other: &SheetRow| {
            (0..names.count())
                .any(|index| is_quantity(other.cell(index)) != is_quantity(row.cell(index)))
        };
        let lacks_used = row.width() <= last_used;
        is_cut || lacks_used || (row.width() != names.count() && regular.is_some_and(differs))
    };
    let row = sheet.first_rows.iter().find(is_shifted)?;
    Some(format!(
        "{} has {} fields, but the header has {}; if a value or a name holds spaces, or a value \
         is blank, cut the lines with --pattern in place of --delimiter whitespace",
        excerpt(&row.line),
        row.width(),
        names.count()
    ))
}

/// R writes no name above the names of the rows, so each name stands over the wrong column.
pub fn row_names(sheet: &Sheet) -> Option<String> {
    let names = sheet.header().filter(|_| sheet.table().delimiter() == Delimiter::TAB)?;
    let is_one_wider =
        |row: &SheetRow| row.width() == names.count() + 1 && row.cells.filled() > names.filled();
    (!sheet.first_rows.is_empty() && sheet.first_rows.iter().all(is_one_wider)).then(|| {
        format!(
            "each row has one field more than the header; if the first column has no name, add \
             --skip 1 --no-header --columns 'row,{names}'"
        )
    })
}
