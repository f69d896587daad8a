//! A column that is bound to an input: where its value stands in each row, and how to read it.

use anyhow::{Error, Result};
use protocol::text::excerpt;

use super::bad_row::BadRow;
use super::column_type::Type;
use super::edges::Place;
use super::rows::{BATCH, Row, Rows};
use super::spelling::{Spelling, is_word};
use crate::key;
use crate::table::column::Kind;
use crate::value::number::{Decimal, Plain};
use crate::value::span::{Span, bytes_of};

/// More bytes than any date and time of day take together.
const MAX_DATE_AND_TIME: usize = 64;

/// It may be used only on the rows of the reader that bound it, which has checked their width.
#[derive(Clone)]
pub struct Field {
    pub typed: Type,
    pub(crate) place: Place,
    /// Where the date stands, if the field has only the time of day.
    pub(crate) date: Option<Place>,
    /// Whether Tabmill wrote its values.
    pub(crate) is_computed: bool,
    /// The column as the user named it, for messages.
    pub(crate) label: String,
    pub(crate) spelling: Spelling,
}

impl Field {
    #[inline(always)]
    fn span(&self, row: &Row) -> Span {
        row.span(row.index_of(self.place))
    }

    /// The field's bytes, even if they stand for a missing value.
    #[inline(always)]
    pub fn raw<'a>(&self, row: &Row<'a>) -> &'a [u8] {
        bytes_of(row.text(), self.span(row))
    }

    /// The field's bytes, or `None` if the value is missing.
    #[inline(always)]
    pub fn text<'a>(&self, row: &Row<'a>) -> Option<&'a [u8]> {
        let text = self.raw(row);
        if self.spelling.is_missing(text) { None } else { Some(text) }
    }

    /// Whether its numbers are written with a comma for the point.
    pub fn has_decimal_comma(&self) -> bool {
        self.spelling.point == b','
    }

    /// Whether a text that [`Plain`] can read is sure to mean that number.
    #[inline(always)]
    fn may_be_plain(&self) -> bool {
        self.typed.kind == Kind::Number && !self.spelling.has_numeric_mark
    }

    /// Reads this field of all rows in one tight loop. A row gets `None` if its number is not
    /// plain, and then [`Self::value`] must read it.
    #[inline(never)]
    pub fn plain_numbers<'n>(
        &self,
        rows: &Rows,
        numbers: &'n mut [Option<Plain>; BATCH],
    ) -> &'n [Option<Plain>] {
        let numbers = &mut numbers[..rows.count()];
        if !self.may_be_plain() {
            numbers.fill(None);
            return numbers;
        }
        let text = rows.text;
        let point = self.spelling.point;
        for (number, span) in numbers.iter_mut().zip(rows.spans(self.place)) {
            *number = Plain::parse(text, span, point);
        }
        numbers
    }

    /// The field as a number, or as a time's seconds. It is `None` if the value is missing.
    #[inline(always)]
    pub fn value(&self, row: &Row) -> Result<Option<Decimal>> {
        if self.may_be_plain()
            && let Some(number) = Plain::parse(row.text(), self.span(row), self.spelling.point)
        {
            return Ok(Some(number.value()));
        }
        self.value_in_any_spelling(row)
    }

    #[inline(never)]
    fn value_in_any_spelling(&self, row: &Row) -> Result<Option<Decimal>> {
        let Some(text) = self.text(row) else { return Ok(None) };
        let value = if self.typed.kind == Kind::Number && self.is_json_number(row) {
            Decimal::parse(text, b'.').ok()
        } else {
            self.spelling.parse(text, self.typed.kind)
        };
        match value.or_else(|| self.time_with_date(row, text)) {
            Some(value) => Ok(Some(value)),
            None => self.missing_or_bad(text),
        }
    }

    /// A string has a quote before it, or else was decoded and lies outside the line.
    #[inline]
    fn is_json_number(&self, row: &Row) -> bool {
        let start = self.span(row)[0] as usize;
        self.spelling.has_json_numbers
            && row.line_range().contains(&start)
            && !row.text()[..start].trim_ascii_end().ends_with(b"\"")
    }

    fn time_with_date(&self, row: &Row, time: &[u8]) -> Option<Decimal> {
        let date = row.field(row.index_of(self.date?));
        let mut buffer = [b' '; MAX_DATE_AND_TIME];
        let both = buffer.get_mut(..date.len() + 1 + time.len())?;
        both[..date.len()].copy_from_slice(date);
        both[date.len() + 1..].copy_from_slice(time);
        self.spelling.parse(both, self.typed.kind)
    }

    /// Decides on a text that is no value. With spaces around it, it may yet be a missing one.
    #[cold]
    fn missing_or_bad(&self, text: &[u8]) -> Result<Option<Decimal>> {
        let is_dash =
            self.spelling.has_dash_for_no_number && self.typed.kind == Kind::Number && text == b"-";
        if is_dash || self.spelling.is_missing(text.trim_ascii()) {
            return Ok(None);
        }
        let problem = self.describe(text, &self.spelling.explain(text, self.typed.kind));
        Err(Error::new(BadRow { problem, is_word: is_word(text) }))
    }

    /// Whether the field's bytes are its column in a key, unless some of them need an escape.
    #[inline(always)]
    pub(crate) fn is_own_key(&self) -> bool {
        self.typed.kind == Kind::Text
            && !self.typed.descending
            && !self.spelling.has_missing_marks()
    }

    #[inline(always)]
    pub(crate) fn is_time(&self) -> bool {
        matches!(self.typed.kind, Kind::Time(_))
    }

    /// Appends the value as a column of a key. If it is missing, this appends nothing and returns
    /// false.
    #[inline(always)]
    pub fn push_key(&self, row: &Row, into: &mut Vec<u8>) -> Result<bool> {
        if !self.is_own_key() {
            return self.push_encoded_key(row, into);
        }
        let [start, end] = self.span(row);
        key::push_start(into, &row.text()[start as usize..], (end - start) as usize);
        Ok(end > start)
    }

    fn push_encoded_key(&self, row: &Row, into: &mut Vec<u8>) -> Result<bool> {
        let Type { kind, descending, .. } = self.typed;
        if kind == Kind::Text {
            let Some(text) = self.text(row) else { return Ok(false) };
            if descending {
                key::push_text_descending(into, text);
            } else {
                key::push_text(into, text);
            }
        } else {
            let Some(value) = self.value(row)? else { return Ok(false) };
            key::push_number(into, &value, descending);
        }
        Ok(true)
    }

    /// Appends the value as a field of a result. Text keeps its bytes, and a number or a time is
    /// written in the one way that Tabmill writes them.
    #[inline]
    pub fn write(&self, row: &Row, into: &mut Vec<u8>) -> Result<()> {
        if self.typed.kind == Kind::Text {
            self.typed.escape.write(self.raw(row), into);
        } else if let Some(value) = self.value(row)? {
            self.typed.write_value(&value, into);
        }
        Ok(())
    }

    /// The error for a value that a pattern cannot take, which makes its row a bad one. `problem`
    /// completes a sentence about the value, as "is negative" does.
    pub fn bad(&self, row: &Row, problem: &str) -> Error {
        BadRow::error(self.describe(self.raw(row), problem))
    }

    fn describe(&self, text: &[u8], problem: &str) -> String {
        format!("column {}: {} {problem}", self.label, excerpt(text))
    }
}
