//! Doubts whether a file is in the format that it is read in.

use bstr::ByteSlice;
use protocol::text::excerpt;
use serde::de::IgnoredAny;

use super::cells::is_quantity;
use super::sheet::{Sheet, SheetRow};
use crate::probe::head::top_rows;
use crate::read::formats::{Parser, w3c};
use crate::read::header::MAX_TITLE_ROWS;
use crate::table::column::Reference;
use crate::table::description::Description;
use crate::table::format::{Delimiter, Format};

/// Only the first of these that is raised is shown.
pub const DOUBTS: [fn(&Sheet) -> Option<String>; 9] = [
    utf16,
    declared_encoding,
    json_document,
    w3c_log,
    csv,
    quoted_tsv,
    aligned_columns,
    spaces_in_aligned_values,
    other_log_format,
];

/// In UTF-16, each ASCII character has a zero byte before or after it.
fn utf16(sheet: &Sheet) -> Option<String> {
    let (units, _) = sheet.text.as_chunks::<2>();
    let units = &units[..units.len().min(512)];
    let is_mostly = |is_unit: fn(&[u8; 2]) -> bool| {
        units.len() > 1 && 2 * units.iter().filter(|unit| is_unit(unit)).count() > units.len()
    };
    let label = if is_mostly(|unit| matches!(unit, [b' '..=b'~', 0])) {
        "utf-16le"
    } else if is_mostly(|unit| matches!(unit, [0, b' '..=b'~'])) {
        "utf-16be"
    } else {
        return None;
    };
    Some(format!("every other byte is zero; if it is in UTF-16, add --encoding {label}"))
}

/// Hardly any text in another encoding happens to be valid UTF-8.
fn declared_encoding(sheet: &Sheet) -> Option<String> {
    let encoding = sheet.table().encoding().filter(|encoding| encoding.has_plain_lines())?.0;
    let bytes = &sheet.head.bytes;
    let is_other = encoding != encoding_rs::UTF_8 && !bytes.is_ascii() && bytes.is_utf8();
    is_other
        .then(|| format!("it is valid UTF-8, but is read as {}; check --encoding", encoding.name()))
}

fn json_document(sheet: &Sheet) -> Option<String> {
    let text = sheet.text.trim_ascii();
    let may_be_misread = sheet.is_tsv_by_default() || sheet.format() == Format::Jsonl;
    if !may_be_misread || !matches!(text.first(), Some(b'[' | b'{')) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    let first_len = match values.next()? {
        Ok(_) => values.byte_offset(),
        Err(error) if error.is_eof() && !sheet.head.is_whole => text.len(),
        Err(_) => return None,
    };
    let spans_lines = text[..first_len].contains(&b'\n');
    let is_lone_array = text[0] == b'[' && first_len == text.len();
    (spans_lines || is_lone_array).then(|| {
        "it is a JSON document, but each of its lines is taken for a row; add --format json"
            .to_owned()
    })
}

fn w3c_log(sheet: &Sheet) -> Option<String> {
    let is_table = matches!(sheet.format(), Format::Tsv | Format::Csv);
    let has_own_names = sheet.given.columns.is_some() || !sheet.table().header;
    // A user who drops the directives and names the columns has found another way.
    let is_handled = has_own_names && (sheet.given.comment.is_some() || sheet.given.skip.is_some());
    let mut top = sheet.head.bytes.lines().take(MAX_TITLE_ROWS);
    (is_table && !is_handled && top.any(w3c::is_header))
        .then(|| "its #Fields line shows a W3C log; add --format w3c".to_owned())
}

/// Column 1 of CSV that is read as TSV is its whole line, which no mapper could take for an error.
fn csv(sheet: &Sheet) -> Option<String> {
    let uses_columns = !sheet.used.is_empty();
    let rows = top_rows(&sheet.text, sheet.table()).ok()?;
    let has_only_commas =
        rows.iter().all(|row| matches!(&row.cells.0[..], [line] if line.contains(&b',')));
    (sheet.is_tsv_by_default() && uses_columns && rows.len() > 1 && has_only_commas).then(|| {
        "it is read as TSV but has commas and no tabs; if it is CSV, add --format csv".to_owned()
    })
}

/// Spreadsheets and R quote the fields of TSV as they do those of CSV.
fn quoted_tsv(sheet: &Sheet) -> Option<String> {
    if sheet.format() != Format::Tsv || sheet.given.format.is_some() || !sheet.text.contains(&b'"')
    {
        return None;
    }
    let table = sheet.table();
    let as_csv = Description {
        format: Some(Format::Csv),
        delimiter: Some(table.delimiter()),
        ..table.clone()
    };
    let plain_rows = top_rows(&sheet.text, table).ok()?;
    let csv_rows = top_rows(&sheet.text, &as_csv).ok()?;
    let width = csv_rows.first()?.cells.count();
    let is_table =
        (width > 1 || table.header) && csv_rows.iter().all(|row| row.cells.count() == width);

    // As TSV, a row with a line break or a tab in quotes starts where it should and ends elsewhere.
    let is_cut_otherwise = plain_rows.iter().zip(&csv_rows).any(|(plain, quoted)| {
        plain.range.start == quoted.range.start
            && (plain.range != quoted.range || plain.cells.count() != width)
    });
    let is_quoted = |cell: &Vec<u8>| matches!(cell[..], [b'"', .., b'"']);
    let is_column_quoted =
        |index| plain_rows.iter().all(|row| row.cells.0.get(index).is_some_and(is_quoted));
    let has_doubled_quote = plain_rows
        .iter()
        .flat_map(|row| &row.cells.0)
        .any(|cell| is_quoted(cell) && cell[1..cell.len() - 1].contains_str("\"\""));
    let has_quoted_column = plain_rows.len() > 1 && (0..width).any(is_column_quoted);
    (is_table && (is_cut_otherwise || has_quoted_column || has_doubled_quote)).then(|| {
        "its fields seem to be quoted, but TSV has no quotes, so a line break or a tab ends a field \
         even inside them; add --format csv, or --format tsv if the quotes are data"
            .to_owned()
    })
}

/// With one space as the delimiter, each further space of the padding is an empty field.
fn aligned_columns(sheet: &Sheet) -> Option<String> {
    if !sheet.format().is_delimited() || sheet.table().delimiter() != Delimiter::Byte(b' ') {
        return None;
    }
    let rows = top_rows(&sheet.text, sheet.table()).ok()?;
    let first = rows.first()?;
    let is_padded =
        |line: &[u8]| line.starts_with(b" ") || line.trim_ascii_end().contains_str("  ");
    let padded =
        rows.iter().map(|row| &sheet.text[row.range.clone()]).find(|line| is_padded(line))?;
    // Empty fields in a table of one width are missing values, unless the header has them too.
    let is_ragged = rows.iter().any(|row| row.cells.count() != first.cells.count());
    let has_padded_header = sheet.table().header && is_padded(&sheet.text[first.range.clone()]);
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
fn spaces_in_aligned_values(sheet: &Sheet) -> Option<String> {
    let names = sheet.header().filter(|_| sheet.table().delimiter() == Delimiter::Whitespace)?;
    let in_conditions = sheet.flags.conditions.iter().map(|condition| &condition.column);
    let indices =
        sheet.used.iter().chain(in_conditions).filter_map(|column| match &column.reference {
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
        is_cut || (row.width() != names.count() && regular.is_some_and(differs))
    };
    let row = sheet.first_rows.iter().find(is_shifted)?;
    Some(format!(
        "{} has {} fields, but the header has {}; if a value holds spaces or is blank, cut the \
         lines with --pattern in place of --delimiter whitespace",
        excerpt(&row.line),
        row.width(),
        names.count()
    ))
}

fn other_log_format(sheet: &Sheet) -> Option<String> {
    let Parser::Log(log) = Parser::new(sheet.table()).ok()? else { return None };
    sheet
        .first_rows
        .iter()
        .chain(&sheet.last_rows)
        .find_map(|row| Some(log.misfit(&row.line)?.to_string()))
}
