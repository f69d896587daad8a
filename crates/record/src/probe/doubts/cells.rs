//! What a cell looks like, whatever the flags say about its spelling.

use bstr::ByteSlice;

/// The words that programs write for no value, in lower case.
const NO_VALUE: [&str; 9] = ["na", "n/a", "#n/a", "nan", "null", "none", "nil", "-", "\\n"];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The other words that may stand in a date, by their first three letters.
const WORDS_IN_DATES: &str = "mon tue wed thu fri sat sun am pm utc gmt at st nd rd th t z";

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

pub fn is_year(cell: &[u8]) -> bool {
    matches!(cell.trim_ascii(), [b'1', b'9', rest @ ..] | [b'2', b'0', rest @ ..] if is_number(rest, &[2]))
}

/// An amount such as `$9.50` or `9%` without its sign. Any other cell is left as it is.
pub fn without_unit(cell: &[u8]) -> &[u8] {
    let is_unit = |c: char| c.is_whitespace() || "$€£¥%".contains(c);
    cell.to_str().map_or(cell, |text| text.trim_matches(is_unit).as_bytes())
}

/// Whether a cell is a date whose bytes are in no useful order, because it does not start with its
/// year, has the name of its month, or lacks leading zeros.
pub fn is_date_in_no_order(cell: &[u8]) -> bool {
    let cell = cell.trim_ascii();
    is_numeric_date(cell)
        || has_month_name(cell)
        || (cell.contains_str("年") && cell.contains_str("月"))
}

fn is_numeric_date(cell: &[u8]) -> bool {
    let date = cell.split(|byte| b" T".contains(byte)).next().unwrap_or_default();
    let is_day = |part: &[u8]| is_number(part, &[1, 2]) && (part.len() == 1 || part <= &b"31"[..]);
    b"/.-".iter().any(|&mark| match Vec::from_iter(date.split(|&byte| byte == mark))[..] {
        [year, month, day] if is_year(year) => {
            is_day(month) && is_day(day) && month.len() + day.len() < 4
        }
        [first, second, year] => {
            // With dots, no leading zeros and a short year, it is more likely the number of a version.
            let is_version = mark == b'.' && year.len() == 2 && first.len() + second.len() < 4;
            is_day(first)
                && is_day(second)
                && (is_year(year) || is_number(year, &[2]))
                && !is_version
        }
        [month, year] => mark != b'.' && is_number(month, &[1, 2]) && is_year(year),
        _ => false,
    })
}

/// Whether a cell has digits and the name of a month, and no word that a date would not have.
fn has_month_name(cell: &[u8]) -> bool {
    let text = cell.to_str_lossy().to_lowercase();
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_month =
        |word: &&str| word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(word));
    let is_in_dates =
        |word: &&str| WORDS_IN_DATES.split(' ').any(|known| word.get(..3).unwrap_or(word) == known);
    cell.iter().any(u8::is_ascii_digit)
        && words.iter().any(is_month)
        && words.iter().all(|word| is_month(word) || is_in_dates(word))
}

fn is_number(part: &[u8], lengths: &[usize]) -> bool {
    lengths.contains(&part.len()) && part.iter().all(u8::is_ascii_digit)
}
