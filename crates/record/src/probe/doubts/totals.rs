//! The doubt whether a row is the total of others.
//!
//! There are three signs of that: a label, numbers that are the sums of their columns, and a shape
//! unlike that of the other rows. Each can occur by chance, so it mostly takes two.

use bstr::ByteSlice;
use protocol::text::excerpt;

use super::cells::{is_quantity, is_void};
use super::sheet::{Sheet, SheetRow};
use crate::value::number::Decimal;

/// The labels of totals in the commoner languages, in lower case.
#[rustfmt::skip]
const LABELS: [&str; 24] = [
    "total", "totals", "sum", "summe", "gesamt", "gesamtsumme", "insgesamt", "totale",
    "totaal", "totalt", "totaux", "somme", "summa", "suma", "razem", "celkem", "toplam",
    "итого", "всего", "合计", "总计", "合計", "小计", "합계",
];
/// These are never anything else.
const SURE_LABELS: [&str; 5] =
    ["grand total", "subtotal", "zwischensumme", "gesamtergebnis", "total général"];
/// These are a label only of a row that has the sums.
const WEAK_LABELS: [&str; 2] = ["all", "overall"];

/// A row that is like any other is a total by its sums alone only if they have this many terms.
const LEAST_TERMS_OF_BARE_SUM: usize = 3;
const LEAST_BARE_SUM: Decimal = Decimal::new(100, 0);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    None,
    /// A cell starts or ends with a label, as `Total Income` and `Total Recall` both do.
    Partial,
    Whole,
    Sure,
}

pub fn total(sheet: &Sheet) -> Option<String> {
    if !sheet.may_have_footer() {
        return None;
    }
    let at_end = total_at_end(sheet);
    let start_of_footer = at_end.map_or(usize::MAX, |(index, _)| index);
    let among_rows =
        labelled_totals(sheet).into_iter().take_while(|&index| index < start_of_footer);
    if let Some(row) = among_rows.map(|index| &sheet.first_rows[index]).find(|row| row.is_kept) {
        return Some(format!(
            "{} looks like a total, but is read as a row; leave such rows out with --where or \
             --comment, since --skip-footer drops only the end of each file",
            excerpt(&row.line)
        ));
    }
    let (_, row) = at_end.filter(|(_, row)| row.is_kept)?;
    Some(format!(
        "{} looks like a total, but is read as a row; drop it with --skip-footer {}",
        excerpt(&row.line),
        sheet.footer_lines(row)
    ))
}

/// The indices of the first rows that have a label, and the sum of their group, of all rows above them, or
/// in the first row that of all others.
fn labelled_totals(sheet: &Sheet) -> Vec<usize> {
    let mut totals = Vec::new();
    let mut of_group = Sums::default();
    let mut of_all = Sums::default();
    for (index, row) in sheet.first_rows.iter().enumerate() {
        let own = Sums::of(sheet, row);
        let label = label(row);
        let is_first_total =
            index == 0 && sheet.sums.as_ref().is_some_and(|all| own.is_half_of(all));
        let has_sum = own.has_any_of(&of_group) || own.has_any_of(&of_all) || is_first_total;
        if (label > Label::None && has_sum) || (label == Label::Sure && own.has_numbers()) {
            totals.push(index);
            of_group = Sums::default();
        } else {
            of_group.add(&own);
            of_all.add(&own);
        }
    }
    totals
}

/// A total that no ordinary row follows, and its index among the rows of the head.
fn total_at_end<'a>(sheet: &'a Sheet) -> Option<(usize, &'a SheetRow)> {
    let mut later_rows = Sums::default();
    for (rows_after, row) in sheet.last_rows.iter().rev().enumerate() {
        let index = if sheet.head.is_whole { sheet.row_count - rows_after - 1 } else { usize::MAX };
        let above = &sheet.first_rows[..sheet.first_rows.len().min(index)];
        let has_amounts = row.cells.0.iter().any(|cell| is_quantity(cell));
        if has_amounts && !above.is_empty() && is_total(sheet, row, above, &later_rows) {
            return Some((index, row));
        }
        // The notes under a total are no ordinary rows, since they lack cells or numbers.
        if has_amounts && !has_other_shape(row, above) {
            return None;
        }
        later_rows.add(&Sums::of(sheet, row));
    }
    None
}

fn is_total(sheet: &Sheet, row: &SheetRow, above: &[SheetRow], later_rows: &Sums) -> bool {
    let label = label(row);
    let has_other_shape = has_other_shape(row, above);
    let own = Sums::of(sheet, row);
    let columns: Vec<usize> = (0..row.width())
        .filter(|&index| own.at(index).is_some() && !is_counter(above, index))
        .collect();
    let Some(sums) = sheet.sums.as_ref().filter(|_| !columns.is_empty()) else {
        let has_only_amounts = row.cells.0.iter().all(|cell| is_void(cell) || is_quantity(cell));
        let is_unlabelled = !sheet.head.is_whole && has_only_amounts && row.cell(0).is_empty();
        return label >= Label::Whole
            || (has_other_shape && (label == Label::Partial || is_unlabelled));
    };

    // A total and the rows above it come to twice the total.
    let mut expected = later_rows.clone();
    expected.add(&own);
    expected.add(&own);
    let is_sum = |&index: &usize| {
        expected.at(index).is_some_and(|twice| is_near(twice, &sums[index], label))
    };
    if label > Label::None {
        let is_sure = label == Label::Sure || (label == Label::Whole && has_other_shape);
        return is_sure || columns.iter().any(is_sum);
    }
    // Round numbers add up to each other by chance all too often.
    let is_telling = |&index: &usize| {
        own.at(index).is_some_and(|sum| *sum >= LEAST_BARE_SUM) && !row.cell(index).ends_with(b"0")
    };
    let is_bare_sum = above.len() >= LEAST_TERMS_OF_BARE_SUM && columns.iter().any(is_telling);
    above.len() > 1 && columns.iter().all(is_sum) && (has_other_shape || is_bare_sum)
}

/// A labelled total may be that of rounded values, and then is only near their sum.
fn is_near(one: &Decimal, other: &Decimal, label: Label) -> bool {
    let bounds = [Decimal::new(995, 3), Decimal::new(1005, 3)].map(|factor| other * &factor);
    let is_within = (*one >= bounds[0]) != (*one > bounds[1]);
    *other != Decimal::ZERO && (one == other || (label >= Label::Whole && is_within))
}

fn label(row: &SheetRow) -> Label {
    row.cells
        .0
        .iter()
        .filter(|cell| !is_quantity(cell))
        .map(|cell| label_in(cell))
        .max()
        .unwrap_or(Label::None)
}

fn label_in(cell: &[u8]) -> Label {
    const LONGEST_LABEL: usize = 40;
    if cell.len() > LONGEST_LABEL {
        return Label::None;
    }
    let text = cell.to_str_lossy().to_lowercase();
    let words = text.trim_matches(|c: char| !c.is_alphanumeric());
    let is_label = |word: &str| LABELS.contains(&word);
    let mut outer_words = words.split(' ').take(1).chain(words.rsplit(' ').take(1));
    if SURE_LABELS.contains(&words) || (is_label(words) && text.trim_end().ends_with(':')) {
        Label::Sure
    } else if is_label(words) {
        Label::Whole
    } else if WEAK_LABELS.contains(&words)
        || outer_words.any(|word| is_label(word) || word == "subtotal")
    {
        Label::Partial
    } else {
        Label::None
    }
}

/// Whether a row lacks a value, or has a word, in a column in which the rows above never do.
fn has_other_shape(row: &SheetRow, above: &[SheetRow]) -> bool {
    let width = above.first().map_or(0, SheetRow::width);
    (0..width).any(|index| {
        let is_in_all = |test: fn(&[u8]) -> bool| above.iter().all(|other| test(other.cell(index)));
        let cell = row.cell(index);
        (cell.is_empty() && is_in_all(|cell| !cell.is_empty()))
            || (!is_void(cell) && !is_quantity(cell) && is_in_all(is_quantity))
    })
}

/// Whether a column numbers its rows. Its third row is then the sum of the first two.
fn is_counter(rows: &[SheetRow], index: usize) -> bool {
    let counts_from = |start: usize| {
        (start..).zip(rows).all(|(number, row)| row.cell(index) == number.to_string().as_bytes())
    };
    rows.len() > 1 && (counts_from(0) || counts_from(1))
}

/// A number for each column that has had one.
#[derive(Clone, Default)]
struct Sums(Vec<Option<Decimal>>);

impl Sums {
    fn of(sheet: &Sheet, row: &SheetRow) -> Sums {
        Sums(row.cells.0.iter().map(|cell| sheet.spelling.number(cell)).collect())
    }

    fn at(&self, index: usize) -> Option<&Decimal> {
        self.0.get(index)?.as_ref()
    }

    fn add(&mut self, other: &Sums) {
        self.0.resize(self.0.len().max(other.0.len()), None);
        for (sum, term) in self.0.iter_mut().zip(&other.0) {
            if let Some(term) = term {
                *sum.get_or_insert(Decimal::ZERO) += term;
            }
        }
    }

    fn has_numbers(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }

    /// Whether any column has the same number in both, other than 0.
    fn has_any_of(&self, other: &Sums) -> bool {
        let is_same = |index| {
            self.at(index).is_some_and(|own| *own != Decimal::ZERO && Some(own) == other.at(index))
        };
        (0..self.0.len()).any(is_same)
    }

    fn is_half_of(&self, all: &[Decimal]) -> bool {
        let mut twice = self.clone();
        twice.add(self);
        twice.has_any_of(&Sums(all.iter().cloned().map(Some).collect()))
    }
}
