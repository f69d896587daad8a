//! Doubts whether the last rows of a file are a footer.

use bstr::ByteSlice;
use protocol::text::excerpt;

use super::cells::{is_quantity, is_void};
use super::sheet::{Sheet, SheetRow};
use crate::read::hints::looks_like_comment;
use crate::read::spelling::Spelling;
use crate::value::number::Decimal;

/// What the label of a total starts with, in lower case and in the commoner languages.
const LABELS: [&str; 19] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "totale",
    "totaal",
    "totalt",
    "totaux",
    "summa",
    "suma",
    "итого",
    "всего",
    "合计",
    "总计",
    "合計",
];

/// A row that is like any other is a total by its sum alone only if chance is unlikely to have
/// made it one.
const LEAST_ROWS_OF_BARE_SUM: usize = 3;
const LEAST_BARE_SUM: Decimal = Decimal::new(100, 0);

/// Two of three signs make a total: its label, its sum, and a shape unlike that of the rows above.
pub fn total(sheet: &Sheet) -> Option<String> {
    if !may_have_footer(sheet) {
        return None;
    }
    let is_total = |&(rows_after, row): &(usize, &SheetRow)| {
        let rows = &sheet.first_rows;
        let above = if sheet.is_complete { &rows[..rows.len() - rows_after - 1] } else { rows };
        if above.is_empty() || !row.cells.0.iter().any(|cell| is_quantity(cell)) {
            return false;
        }
        let has_label = has_label(row) && !above.iter().any(has_label);
        let has_other_shape = has_other_shape(row, above);
        match largest_matching_sum(sheet, row, above) {
            Sums::Unknown => has_label,
            Sums::Differ => has_label && has_other_shape,
            Sums::Match(sum) => {
                let is_bare_sum = above.len() >= LEAST_ROWS_OF_BARE_SUM && sum >= LEAST_BARE_SUM;
                has_label
                    || (above.len() > 1 && has_other_shape)
                    || (is_bare_sum && rows_after == 0)
            }
        }
    };
    let (_, row) = sheet.last_rows.iter().rev().enumerate().find(is_total)?;
    Some(format!(
        "{} looks like a total, but is read as a row; drop it with --skip-footer {}",
        excerpt(&row.line),
        footer_lines(sheet, row)
    ))
}

/// A line such as `(3 rows)` is too short for most columns, but a count would include it.
pub fn remark(sheet: &Sheet) -> Option<String> {
    let is_lone = |row: &&SheetRow| row.width() == 1 && !looks_like_comment(&row.line);
    let row = sheet.last_rows.iter().rev().take_while(is_lone).last()?;
    let lone_rows =
        sheet.first_rows.iter().take_while(|other| other.line != row.line).filter(is_lone);
    let is_odd = sheet.usual_width() > 1 && lone_rows.count() == 0 && !is_quantity(&row.line);
    let is_sentence = sheet.table().header || row.line.contains(&b' ');
    (may_have_footer(sheet) && is_odd && is_sentence).then(|| {
        format!(
            "{} is read as a row; if it is a footer, drop it with --skip-footer {}",
            excerpt(&row.line),
            footer_lines(sheet, row)
        )
    })
}

/// `--skip-footer 0` says that there is none. After a larger number, some of it may be left.
fn may_have_footer(sheet: &Sheet) -> bool {
    sheet.format().is_delimited() && sheet.given.skip_footer != Some(0)
}

fn has_label(row: &SheetRow) -> bool {
    let Some(cell) = row.cells.0.iter().find(|cell| !is_void(cell)) else { return false };
    let text = cell.to_str_lossy().to_lowercase();
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let starts_it = |label: &&str| {
        text.strip_prefix(label).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    LABELS.iter().any(starts_it)
}

/// Whether a row lacks a value, or has a word, in a column in which the rows above never do.
fn has_other_shape(row: &SheetRow, above: &[SheetRow]) -> bool {
    (0..row.width()).any(|index| {
        let is_in_all = |test: fn(&[u8]) -> bool| above.iter().all(|other| test(other.cell(index)));
        let cell = row.cell(index);
        (cell.is_empty() && is_in_all(|cell| !cell.is_empty()))
            || (!is_void(cell) && !is_quantity(cell) && is_in_all(is_quantity))
    })
}

/// How the numbers of a row compare with the sums of their columns.
enum Sums {
    /// Not all rows were seen, or no column could be read as numbers.
    Unknown,
    Differ,
    Match(Decimal),
}

fn largest_matching_sum(sheet: &Sheet, row: &SheetRow, above: &[SheetRow]) -> Sums {
    if !sheet.is_complete {
        return Sums::Unknown;
    }
    let spelling = Spelling::new(&sheet.table().notation);
    let with_sum = |index| {
        let own = spelling.number(row.cell(index))?;
        let mut sum = Decimal::ZERO;
        for cell in above.iter().map(|other| other.cell(index)).filter(|cell| !is_void(cell)) {
            sum += &spelling.number(cell)?;
        }
        Some((own, sum))
    };
    let pairs: Vec<_> = (0..row.width()).filter_map(with_sum).collect();
    let matching = pairs.iter().filter(|(own, sum)| own == sum && *sum != Decimal::ZERO);
    match matching.map(|(own, _)| own).max() {
        Some(largest) => Sums::Match(largest.clone()),
        // A total of rounded values is only near their sum.
        None if pairs.iter().all(|(own, sum)| is_far_from(own, sum)) && !pairs.is_empty() => {
            Sums::Differ
        }
        None => Sums::Unknown,
    }
}

fn is_far_from(own: &Decimal, sum: &Decimal) -> bool {
    *own < sum * &Decimal::new(99, 2) || *own > sum * &Decimal::new(101, 2)
}

/// The value of `--skip-footer` that drops this row and all after it.
fn footer_lines(sheet: &Sheet, row: &SheetRow) -> usize {
    let end = if sheet.head.is_whole { &sheet.head.bytes } else { &sheet.head.tail };
    let from_row = end.rfind(&row.line).map_or(&b""[..], |start| end[start..].trim_ascii_end());
    from_row.lines().count().max(1)
}
