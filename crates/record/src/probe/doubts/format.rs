//! Doubts whether a file is in the format that it is read in.

use bstr::ByteSlice;
use serde::de::IgnoredAny;

use super::header::looks_like_header;
use super::sheet::Sheet;
use crate::probe::head::top_rows;
use crate::read::formats::{Parser, w3c};
use crate::read::header::MAX_TITLE_ROWS;
use crate::table::description::Description;
use crate::table::format::Format;

/// In UTF-16, each ASCII character has a zero byte before or after it.
pub fn wide_encoding(sheet: &Sheet) -> Option<String> {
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
    if sheet.head.has_bom {
        return Some("it seems to be in UTF-32; convert it to UTF-8 with iconv".to_owned());
    }
    Some(format!("every other byte is zero; if it is in UTF-16, add --encoding {label}"))
}

/// Banks and shops export a web page under the name of a workbook.
pub fn no_table(sheet: &Sheet) -> Option<String> {
    let start = sheet.text[..sheet.text.len().min(512)].trim_ascii().to_ascii_lowercase();
    let is_markup =
        ["<html", "<!doctype html", "<?xml", "<table"].iter().any(|tag| start.starts_with_str(tag));
    let name = sheet.head.file.to_lowercase();
    if sheet.given.format.is_some() || !sheet.format().is_delimited() {
        None
    } else if is_markup && (name.contains(".xls") || sheet.format() == Format::Csv) {
        Some(
            "it holds HTML or XML; if it is a workbook, open it in Excel and save it as CSV"
                .to_owned(),
        )
    } else if start.contains_str("\0\0") {
        Some("it seems to be a binary file, such as an archive or a database; if it is text after all, name its --format".to_owned())
    } else {
        None
    }
}

/// Hardly any text in another encoding happens to be valid UTF-8.
pub fn declared_encoding(sheet: &Sheet) -> Option<String> {
    let encoding = sheet.table().encoding().filter(|encoding| encoding.has_plain_lines())?.0;
    let bytes = &sheet.head.bytes;
    let is_other = encoding != encoding_rs::UTF_8 && !bytes.is_ascii() && bytes.is_utf8();
    is_other
        .then(|| format!("it is valid UTF-8, but is read as {}; check --encoding", encoding.name()))
}

pub fn json_document(sheet: &Sheet) -> Option<String> {
    let text = sheet.text.trim_ascii();
    let may_be_misread = sheet.is_tsv_by_default() || sheet.format() == Format::Jsonl;
    if !may_be_misread || !matches!(text.first(), Some(b'[' | b'{')) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    let first_len = match values.next()? {
        Ok(_) => values.byte_offset(),
        Err(error) if error.is_eof() && !sheet.head.is_whole => text.len(),
        // Python writes `NaN`, which this parser refuses.
        Err(_) if text.lines().next()?.trim_ascii().len() == 1 && text.contains_str("\":") => {
            text.len()
        }
        Err(_) => return None,
    };
    let spans_lines = text[..first_len].contains(&b'\n');
    let is_lone_array = text[0] == b'[' && first_len == text.len();
    (spans_lines || is_lone_array).then(|| {
        "it is a JSON document, but each of its lines is taken for a row; add --format json"
            .to_owned()
    })
}

pub fn w3c_log(sheet: &Sheet) -> Option<String> {
    let is_table = matches!(sheet.format(), Format::Tsv | Format::Csv);
    let has_own_names = sheet.given.columns.is_some() || !sheet.table().header;
    // A user who drops the directives and names the columns has found another way.
    let is_handled = has_own_names && (sheet.given.comment.is_some() || sheet.given.skip.is_some());
    let mut top = sheet.head.bytes.lines().take(MAX_TITLE_ROWS);
    (is_table && !is_handled && top.any(w3c::is_header))
        .then(|| "its #Fields line shows a W3C log; add --format w3c".to_owned())
}

/// Column 1 of such a file is its whole line, which no mapper could take for an error.
pub fn csv_or_json_lines(sheet: &Sheet) -> Option<String> {
    let rows = &sheet.top_rows;
    let has_only_commas =
        rows.iter().all(|row| matches!(&row.cells.0[..], [line] if line.contains(&b',')));
    if !sheet.is_tsv_by_default() || rows.len() < 2 || !has_only_commas {
        return None;
    }
    let uses_columns = !sheet.used.is_empty();
    if rows.iter().all(|row| sheet.line_of(row).starts_with(b"{")) {
        return uses_columns
            .then(|| "it is read as TSV; if it is JSON, add --format jsonl".to_owned());
    }
    // Whole lines are the same in both formats, unless the first is a header.
    let as_csv = Description { format: Some(Format::Csv), ..sheet.table().clone() };
    let csv_rows = top_rows(&sheet.text, &as_csv).ok()?;
    let has_header = csv_rows.split_first().is_some_and(|(first, below)| {
        below.iter().all(|row| row.cells.count() == first.cells.count())
            && looks_like_header(&first.cells, below)
    });
    (uses_columns || has_header).then(|| {
        "it is read as TSV but has commas and no tabs; if it is CSV, add --format csv".to_owned()
    })
}

pub fn other_log_format(sheet: &Sheet) -> Option<String> {
    let Parser::Log(log) = Parser::new(sheet.table()).ok()? else { return None };
    sheet
        .first_rows
        .iter()
        .chain(&sheet.last_rows)
        .find_map(|row| Some(log.misfit(&row.line)?.to_string()))
}
