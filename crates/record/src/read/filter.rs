//! A condition that is bound to an input. Binding settles how the field and the value compare.

use anyhow::{Context, Result};
use protocol::text::excerpt;
use regex::bytes::Regex;

use super::condition::{Comparison, Condition, Test};
use super::field::Field;
use super::layout::Layout;
use super::rows::Row;
use crate::table::column::Kind;
use crate::value::number::Decimal;

pub struct Filter {
    field: Field,
    check: Check,
}

enum Check {
    Matches(Regex),
    /// `=` or `!=` with an empty value, which stands for any missing one.
    IsMissing {
        expected: bool,
    },
    /// `=` or `!=` on bytes. A missing mark is compared like any other text.
    IsText {
        text: Vec<u8>,
        expected: bool,
    },
    /// Any other comparison of bytes.
    TextOrder {
        comparison: Comparison,
        text: Vec<u8>,
    },
    /// A comparison of numbers, or of times.
    ValueOrder {
        comparison: Comparison,
        value: Decimal,
    },
}

impl Filter {
    pub fn bind(condition: &Condition, layout: &mut Layout) -> Result<Filter> {
        let mut field = layout.bind(&condition.column, Kind::Text)?;
        let check = match &condition.test {
            Test::Matches(regex) => Check::Matches(regex.clone()),
            Test::Compare { comparison, value } if value.is_empty() => text_check(*comparison, b""),
            Test::Compare { comparison, value } => {
                if condition.column.kind.is_none() {
                    field.typed.kind = implied_kind(&field, *comparison, value);
                }
                typed_check(&field, *comparison, value)?
            }
        };
        Ok(Filter { field, check })
    }

    /// The column, with the type that it is compared as.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// Fails with a bad row if the field is not of the type that it is compared as.
    #[inline]
    pub fn holds(&self, row: &Row) -> Result<bool> {
        let field = &self.field;
        Ok(match &self.check {
            Check::Matches(regex) => regex.is_match(field.raw(row)),
            Check::IsMissing { expected } => field.text(row).is_none() == *expected,
            Check::IsText { text, expected } => (field.raw(row) == text) == *expected,
            Check::TextOrder { comparison, text } => match field.text(row) {
                Some(own) => comparison.holds(own.cmp(text)),
                None => comparison.holds_for_missing(),
            },
            Check::ValueOrder { comparison, value } => match field.value(row)? {
                Some(own) => comparison.holds(own.cmp(value)),
                None => comparison.holds_for_missing(),
            },
        })
    }
}

/// How to compare a column that the user gave no type. `value` is not empty.
fn implied_kind(field: &Field, comparison: Comparison, value: &[u8]) -> Kind {
    if !comparison.needs_order() {
        return Kind::Text;
    }
    let spelling = &field.spelling;
    let fits_own_kind = match field.typed.kind {
        Kind::Text => false,
        Kind::Number => !field.is_computed || spelling.number(value).is_some(),
        // A time that Tabmill wrote can be compared with the mere start of one, such as `2024-02`.
        Kind::Time(_) => !field.is_computed || spelling.time_in_condition(value).is_some(),
    };
    if fits_own_kind {
        return field.typed.kind;
    }
    let is_time = spelling.has_time_format() && spelling.times.parse(value).is_some();
    // As bytes, `03/04/2024` and `1,000` are in no useful order. Typing them leads to an error that
    // says how to have them read, where a comparison of text would give wrong rows.
    if spelling.number(value).is_some() {
        Kind::Number
    } else if is_time || is_digits_with(b"/", value) {
        Kind::Time(None)
    } else if is_digits_with(b",.", value) {
        Kind::Number
    } else {
        Kind::Text
    }
}

/// Whether `value` starts with a digit, and holds nothing but digits and these `marks`.
fn is_digits_with(marks: &[u8], value: &[u8]) -> bool {
    value.first().is_some_and(u8::is_ascii_digit)
        && value.iter().all(|byte| byte.is_ascii_digit() || marks.contains(byte))
}

fn text_check(comparison: Comparison, text: &[u8]) -> Check {
    let expected = comparison == Comparison::Equal;
    if comparison.needs_order() {
        Check::TextOrder { comparison, text: text.to_vec() }
    } else if text.is_empty() {
        Check::IsMissing { expected }
    } else {
        Check::IsText { text: text.to_vec(), expected }
    }
}

/// Reads the condition's value as one of the field's type.
fn typed_check(field: &Field, comparison: Comparison, text: &[u8]) -> Result<Check> {
    let is_not_a = |what: &str| {
        format!("--where compares {} with {}, which is not a {what}", field.label, excerpt(text))
    };
    let value = match field.typed.kind {
        Kind::Text => return Ok(text_check(comparison, text)),
        Kind::Number => field.spelling.number(text).with_context(|| {
            is_not_a("number as written; see --decimal-comma and --thousands, or compare as :text")
        })?,
        Kind::Time(_) => field.spelling.time_in_condition(text).with_context(|| {
            is_not_a("time such as 2024-03-04 10:00; see --time-format, or compare as :text")
        })?,
    };
    Ok(Check::ValueOrder { comparison, value })
}
