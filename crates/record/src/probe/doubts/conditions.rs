//! Doubts whether a condition on text finds the rows that it is meant to.

use bstr::ByteSlice;
use protocol::text::excerpt;
use regex::bytes::Regex;

use super::cells::{is_date_in_no_order, is_quantity, without_unit};
use crate::probe::head::Head;
use crate::probe::sample::SampledColumn;
use crate::read::arranger::unpadded;
use crate::read::formulas::{Test, TextTest};
use crate::read::reading::Reading;
use crate::table::column::Kind;
use crate::value::comparison::Comparison;

pub fn doubt(heads: &[Head], flags: &Reading, condition: &TextTest) -> Option<String> {
    let column = SampledColumn::take(heads, &flags.table, &condition.column);
    match &condition.test {
        Test::Matches(regex) => encoding(heads, flags, regex.as_str().as_bytes())
            .or_else(|| missed_by_regex(&column?, regex)),
        Test::Compare { comparison, value } => encoding(heads, flags, value).or_else(|| {
            let column = column?;
            let is_untyped = condition.column.kind.is_none() && !value.is_empty();
            let mut by_type = [times_as_text, numbers_as_text, amounts_as_text, word_for_number]
                .into_iter()
                .filter(|_| is_untyped);
            padding(&column, value).or_else(|| {
                by_type.find_map(|doubt| doubt(&column, *comparison, value, condition.colons))
            })
        }),
    }
}

/// Whether a value would match without its padding, or if its stray bytes were characters.
fn missed_by_regex(column: &SampledColumn, regex: &Regex) -> Option<String> {
    column.iter().filter(|value| !regex.is_match(value)).find_map(|value| {
        if regex.is_match(unpadded(value)) {
            return Some(padded(column, value));
        }
        regex.is_match(value.to_str_lossy().as_bytes()).then(|| {
            format!(
                "--where misses {}, which is not UTF-8; name its encoding with --encoding",
                excerpt(value)
            )
        })
    })
}

/// A condition is typed in UTF-8, so letters beyond ASCII match no others.
fn encoding(heads: &[Head], flags: &Reading, value: &[u8]) -> Option<String> {
    if value.is_ascii() || flags.table.gives_utf8() {
        return None;
    }
    let is_undecoded =
        |bytes: &[u8]| bytes.to_str().is_err_and(|error| error.error_len().is_some());
    let head = heads.iter().find(|head| is_undecoded(&head.bytes) || is_undecoded(&head.tail))?;
    Some(format!(
        "{} is not UTF-8, so --where may never find {} in it; name its encoding, as in --encoding \
         windows-1252",
        head.file,
        excerpt(value)
    ))
}

/// A padded value is missed. If the sample lacks the value, it is enough that most others are padded.
fn padding(column: &SampledColumn, value: &[u8]) -> Option<String> {
    let mut padded_values = column.iter().filter(|text| unpadded(text) != *text);
    let is_mostly_padded = 2 * padded_values.clone().count() > column.values.len();
    let is_meant = |text: &&[u8]| unpadded(text) == value;
    let missed = padded_values.clone().find(is_meant);
    let typical = padded_values.next().filter(|_| is_mostly_padded && !value.is_empty());
    let example = missed.or(typical).filter(|_| unpadded(value) == value)?;
    Some(padded(column, example))
}

fn padded(column: &SampledColumn, example: &[u8]) -> String {
    format!(
        "--where compares {} with its spaces, as in {}; add --trim to drop them",
        column.field.label,
        excerpt(example)
    )
}

fn times_as_text(
    column: &SampledColumn,
    comparison: Comparison,
    value: &[u8],
    colons: &str,
) -> Option<String> {
    let spelling = &column.field.spelling;
    // Any number would pass as seconds since 1970.
    let is_number = spelling.number(value).is_some();
    let time = spelling.time_in_condition(value).filter(|_| !is_number);
    let starts_with_year = |text: &[u8]| matches!(text, [b'0'..=b'9', _, _, b'0'..=b'9', b'-', ..]);
    let is_in_other_spelling = |text: &[u8]| {
        let is_count = is_quantity(text) && text.len() > "2024".len() && time.is_some();
        is_date_in_no_order(text)
            || (!starts_with_year(text) && (is_count || spelling.has_time_format()))
    };
    let is_misread = |text: &&[u8]| match (spelling.parse(text, Kind::Time(None)), &time) {
        (Some(own), Some(time)) if starts_with_year(text) && starts_with_year(value) => {
            comparison.holds(own.cmp(time)) != comparison.holds((*text).cmp(value))
        }
        // Times in two different spellings compare rightly only by chance.
        _ if starts_with_year(value) => is_in_other_spelling(text),
        _ => comparison.needs_order() && is_date_in_no_order(text),
    };
    let example = column.iter().find(is_misread)?;
    let is_readable = spelling.parse(example, Kind::Time(None)).is_some();
    let label = &column.field.label;
    Some(format!(
        "--where compares {label} as text, though it holds times such as {}; write {label}{colons}time{}",
        excerpt(example),
        if is_readable { "" } else { ", and add --time-format" }
    ))
}

/// `=` compares text, in which `5` and `5.00` differ. A leading zero is more likely part of a code.
fn numbers_as_text(
    column: &SampledColumn,
    comparison: Comparison,
    value: &[u8],
    colons: &str,
) -> Option<String> {
    let spelling = &column.field.spelling;
    let number = spelling.number(value).filter(|_| !comparison.needs_order())?;
    let is_code = |text: &[u8]| matches!(text, [b'0', b'0'..=b'9', ..]);
    let is_missed = |text: &&[u8]| {
        *text != value
            && !is_code(text)
            && !is_code(value)
            && spelling.number(text).as_ref() == Some(&number)
    };
    let label = &column.field.label;
    Some(format!(
        "--where compares {label} as text, so {} is not {}; write {label}{colons}num, or {label}{colons}text if \
         that is meant",
        excerpt(column.iter().find(is_missed)?),
        excerpt(value)
    ))
}

/// A sign such as `$` keeps a condition's value from being a number.
fn amounts_as_text(
    column: &SampledColumn,
    comparison: Comparison,
    value: &[u8],
    colons: &str,
) -> Option<String> {
    let amount = |text: &[u8]| column.field.spelling.number(without_unit(text));
    let limit = amount(value).filter(|_| comparison.needs_order())?;
    let is_misread = |text: &&[u8]| {
        amount(text).is_some_and(|own| {
            comparison.holds(own.cmp(&limit)) != comparison.holds((*text).cmp(value))
        })
    };
    let label = &column.field.label;
    Some(format!(
        "--where compares {label} as text, which misplaces {}; write {label}{colons}num once the signs are \
         cut off, as --pattern can do",
        excerpt(column.iter().find(is_misread)?)
    ))
}

/// A word that numbers are ordered against is more likely a column or an expression, mistyped.
fn word_for_number(
    column: &SampledColumn,
    comparison: Comparison,
    value: &[u8],
    colons: &str,
) -> Option<String> {
    let is_word = !value.iter().all(|byte| byte.is_ascii_digit() || b"-.: ".contains(byte));
    let has_numbers = column.iter().all(|text| column.field.spelling.number(text).is_some());
    let label = &column.field.label;
    (comparison.needs_order() && is_word && has_numbers).then(|| {
        format!(
            "--where compares the numbers in {label} with the text {}, which names no column; write \
             {label}{colons}text if that is meant",
            excerpt(value)
        )
    })
}
