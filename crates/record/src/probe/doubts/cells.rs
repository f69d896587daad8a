//! What a cell looks like, whatever the flags say about its spelling.

use bstr::ByteSlice;

use super::sheet::SheetRow;
use crate::table::names::Names;

/// The words that programs write for no value, in lower case.
const NO_VALUE: [&str; 8] = ["na", "n/a", "nan", "null", "none", "nil", "-", "\\n"];

/// Whether a cell is blank, or one of the usual marks for no value.
pub fn is_void(cell: &[u8]) -> bool {
    let cell = cell.trim_ascii();
    cell.is_empty() || NO_VALUE.iter().any(|mark| cell.eq_ignore_ascii_case(mark.as_bytes()))
}

/// Whether a cell is a number, an amount or a time: it has digits, and no letters but those of an
/// exponent or of RFC 3339.
pub fn is_quantity(cell: &[u8]) -> bool {
    let cell = cell.trim_ascii();
    let is_in_word = |c: char| c.is_alphabetic() && !"eETZ".contains(c);
    cell.iter().any(u8::is_ascii_digit)
        && !cell[0].is_ascii_alphabetic()
        && !cell.chars().any(is_in_word)
}

/// Whether a cell is a date that does not start with its year, such as `15.01.2024` or `4-Mar-24`,
/// or that may lack leading zeros, such as `2024/3/4`.
pub fn is_date_in_no_order(cell: &[u8]) -> bool {
    let date = cell.trim_ascii().split(|byte| b" T:".contains(byte)).next().unwrap_or_default();
    let is_number = |part: &[u8], lengths: &[usize]| {
        lengths.contains(&part.len()) && part.iter().all(u8::is_ascii_digit)
    };
    let is_month = |part: &[u8]| {
        is_number(part, &[1, 2]) || (part.len() == 3 && part.iter().all(u8::is_ascii_alphabetic))
    };
    b"/.-".iter().any(|&mark| match Vec::from_iter(date.split(|&byte| byte == mark))[..] {
        [day, month, year] if is_number(day, &[1, 2]) => {
            // With dots and a short year, it is as likely the number of a version.
            is_month(month) && is_number(year, if mark == b'.' { &[4] } else { &[2, 4] })
        }
        [year, month, day] if is_number(year, &[4]) => {
            is_number(month, &[1, 2]) && is_number(day, &[1, 2]) && month.len() + day.len() < 4
        }
        _ => false,
    })
}

/// Whether `cells` look like the names of the columns of `body`, and not like one of its rows.
pub fn look_like_header(Names(cells): &Names, body: &[SheetRow]) -> bool {
    let stands_out = |(index, cell): (usize, &Vec<u8>)| {
        let values = body.iter().map(|row| row.cell(index)).filter(|value| !is_void(value));
        let count = values.clone().count();
        let is_over_quantities = count >= 1 && values.clone().all(is_quantity);
        let is_over_proper_names =
            count >= 2 && is_identifier(cell) && values.clone().all(is_capitalised);
        !is_void(cell) && (is_over_quantities || is_over_proper_names)
    };
    !cells.iter().any(|cell| is_quantity(cell)) && cells.iter().enumerate().any(stands_out)
}

fn is_identifier(cell: &[u8]) -> bool {
    cell.iter().all(|&byte| byte.is_ascii_lowercase() || byte == b'_')
}

fn is_capitalised(cell: &[u8]) -> bool {
    cell.chars().next().is_some_and(char::is_uppercase)
}
