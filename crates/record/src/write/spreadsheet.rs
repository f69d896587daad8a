//! Writes CSV that a spreadsheet opens as it is meant: in UTF-8, and with no text taken for a formula.
//!
//! This is the guard against CSV injection that OWASP describes.

use bstr::ByteSlice;

use super::csv;
use crate::value::number::Decimal;

/// A cell that starts with one of these may be run as a formula. East Asian versions of Excel take
/// the full-width forms too.
const FORMULA_STARTS: [char; 11] = ['=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠'];

/// Where the decimal mark is a comma, a spreadsheet may cut a line at these.
const OTHER_DELIMITERS: &[u8] = b";\t";

pub fn push_cells<'a>(cells: impl Iterator<Item = &'a [u8]>, into: &mut Vec<u8>) {
    let start = into.len();
    for cell in cells {
        if may_be_formula(cell) {
            // The apostrophe belongs to the cell, and so stands inside any quotes.
            let opening = into.len();
            push_cell(cell, into);
            into.insert(opening + usize::from(into[opening] == b'"'), b'\'');
        } else {
            push_cell(cell, into);
        }
        into.push(b',');
    }
    into.pop();
    if into.len() == start {
        // An empty line would be no row.
        into.extend_from_slice(b"\"\"");
    }
}

fn push_cell(cell: &[u8], into: &mut Vec<u8>) {
    if cell.find_byteset(OTHER_DELIMITERS).is_some() {
        csv::push_quoted(cell, into);
    } else {
        csv::push_field(cell, into);
    }
}

fn may_be_formula(cell: &[u8]) -> bool {
    let first = cell.chars().find(|&c| c != ' ');
    let is_number = || b".,".iter().any(|&point| Decimal::parse(cell, point).is_ok());
    match first {
        Some('+' | '-') => !is_number(),
        Some(first) => FORMULA_STARTS.contains(&first),
        None => false,
    }
}
