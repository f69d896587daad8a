//! One value of each row: where it stands, and how it is read and written.

use anyhow::{Error, Result};
use protocol::text::{excerpt, push_escaped};

use crate::key;
use crate::read::progress::BadRow;
use crate::read::rows::{BATCH, Row, Rows};
use crate::table::column::Kind;
use crate::value::number::{BadNumber, Decimal, Plain};
use crate::value::time;

/// What must be done to a field's bytes before they can stand in a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    None,
    /// A backslash stays as it is, as in a user's TSV, but a tab must go.
    Tabs,
    All,
}

impl Escape {
    #[inline]
    pub fn write(self, text: &[u8], into: &mut Vec<u8>) {
        match self {
            Escape::All => push_escaped(into, text),
            Escape::Tabs if text.contains(&b'\t') => {
                into.extend(bstr::ByteSlice::replace(text, "\t", "\\t"))
            }
            _ => into.extend_from_slice(text),
        }
    }
}

/// All that a reducer needs to know of a column.
#[derive(Clone, Copy)]
pub struct Type {
    pub kind: Kind,
    pub descending: bool,
    pub escape: Escape,
}

impl Type {
    pub fn write_value(&self, value: &Decimal, into: &mut Vec<u8>) {
        if self.kind == Kind::Number { value.write(into) } else { time::write(value, into) }
    }

    /// Appends the field that a key's column stands for. `None` if it is no such column.
    #[inline]
    pub fn write_key(
        &self,
        column: &[u8],
        scratch: &mut Vec<u8>,
        into: &mut Vec<u8>,
    ) -> Option<()> {
        match self.kind {
            _ if column.is_empty() => {}
            Kind::Text if self.descending => {
                scratch.clear();
                key::read_text_descending(column, scratch);
                self.escape.write(scratch, into);
            }
            Kind::Text => self.escape.write(key::to_text(column, scratch), into),
            _ => self.write_value(&key::read_number(column, self.descending)?, into),
        }
        Some(())
    }
}

#[derive(Clone)]
pub struct Field {
    /// Any place beyond the row is its last field; the reader has checked the others.
    pub(crate) place: usize,
    pub typed: Type,
    pub(crate) label: String,
    pub(crate) nulls: Vec<Vec<u8>>,
    pub(crate) has_numeric_null: bool,
    pub(crate) point: u8,
    pub(crate) time_format: Option<String>,
}

impl Field {
    #[inline(always)]
    pub fn raw<'a>(&self, row: &Row<'a>) -> &'a [u8] {
        row.field(self.place.min(row.width() - 1))
    }

    /// `None` if the value is missing.
    #[inline(always)]
    pub fn text<'a>(&self, row: &Row<'a>) -> Option<&'a [u8]> {
        Some(self.raw(row))
            .filter(|text| !text.is_empty() && !self.nulls.iter().any(|null| null == text))
    }

    #[inline(always)]
    fn may_be_plain(&self) -> bool {
        self.typed.kind == Kind::Number && !self.has_numeric_null
    }

    /// The number of each row where it is plain. [`Self::value`] reads any.
    #[inline(never)]
    pub fn plain_numbers<'n>(
        &self,
        rows: &Rows,
        numbers: &'n mut [Option<Plain>; BATCH],
    ) -> &'n [Option<Plain>] {
        let (numbers, text, point) = (&mut numbers[..rows.count()], rows.text, self.point);
        if !self.may_be_plain() {
            numbers.fill(None);
            return numbers;
        }
        for (number, span) in numbers.iter_mut().zip(rows.spans(self.place)) {
            *number = Plain::parse(text, span, point);
        }
        numbers
    }

    /// A number, or a time as its seconds.
    #[inline(always)]
    pub fn value(&self, row: &Row) -> Result<Option<Decimal>> {
        let (text, span) = row.span(self.place.min(row.width() - 1));
        match self.may_be_plain().then(|| Plain::parse(text, span, self.point)) {
            Some(Some(number)) => Ok(Some(number.value())),
            _ => self.any_value(row),
        }
    }

    #[inline(never)]
    fn any_value(&self, row: &Row) -> Result<Option<Decimal>> {
        let Some(text) = self.text(row) else { return Ok(None) };
        self.parse(text).map_or_else(|| self.missing_or_bad(text), |value| Ok(Some(value)))
    }

    #[inline(always)]
    pub(crate) fn parse(&self, text: &[u8]) -> Option<Decimal> {
        match self.typed.kind {
            Kind::Time(bucket) => {
                let time = time::parse(text, self.time_format.as_deref())?;
                Some(bucket.map_or_else(|| time::to_seconds(time), |bucket| bucket.start(time)))
            }
            _ => Decimal::parse(text, self.point).ok(),
        }
    }

    /// Appends the value as a key's column. False, with nothing appended, if it is missing.
    #[inline(always)]
    pub fn push_key(&self, row: &Row, into: &mut Vec<u8>) -> Result<bool> {
        if !self.is_own_key() {
            return self.push_other_key(row, into);
        }
        let (text, [start, end]) = row.span(self.place.min(row.width() - 1));
        key::push_start(into, &text[start as usize..], (end - start) as usize);
        Ok(end > start)
    }

    /// Whether its bytes are its key, unless some need an escape.
    #[inline(always)]
    pub(crate) fn is_own_key(&self) -> bool {
        self.typed.kind == Kind::Text && !self.typed.descending && self.nulls.is_empty()
    }

    fn push_other_key(&self, row: &Row, into: &mut Vec<u8>) -> Result<bool> {
        let Type { kind, descending, .. } = self.typed;
        let pushed = match kind {
            Kind::Text if descending => {
                self.text(row).map(|text| key::push_text_descending(into, text))
            }
            Kind::Text => self.text(row).map(|text| key::push_text(into, text)),
            _ => self.value(row)?.map(|value| key::push_number(into, &value, descending)),
        };
        Ok(pushed.is_some())
    }

    /// Appends it as a field of a result. Text keeps its bytes.
    #[inline]
    pub fn write(&self, row: &Row, into: &mut Vec<u8>) -> Result<()> {
        match self.typed.kind {
            Kind::Text => self.typed.escape.write(self.raw(row), into),
            _ => self.value(row)?.iter().for_each(|value| self.typed.write_value(value, into)),
        }
        Ok(())
    }

    /// The error for a value that a pattern cannot take, which makes the row a bad one.
    pub fn bad(&self, row: &Row, problem: &str) -> Error {
        Error::new(BadRow {
            problem: format!("column {}: {} {problem}", self.label, excerpt(self.raw(row))),
            is_word: false,
        })
    }

    #[cold]
    fn missing_or_bad(&self, text: &[u8]) -> Result<Option<Decimal>> {
        let trimmed = text.trim_ascii();
        if trimmed.is_empty() || self.nulls.iter().any(|null| null == trimmed) {
            return Ok(None);
        }
        let is_word = !text.iter().any(u8::is_ascii_digit);
        let is_numeric = !is_word && trimmed.iter().all(|byte| b"0123456789+-., '".contains(byte));
        let problem = match (self.typed.kind, &self.time_format) {
            (Kind::Time(_), Some(format)) => format!("is not a time of the --time-format {format}"),
            (Kind::Time(_), None) if is_word => "is not a time".to_owned(),
            (Kind::Time(_), None) => format!(
                "is not a time with one sure meaning; say how to read it, as in --time-format '%d/%m/%Y %H:%M' or {}",
                time::EPOCH_MILLISECONDS
            ),
            _ if Decimal::parse(text, self.point) == Err(BadNumber::OutOfRange) => BadNumber::OutOfRange.to_string(),
            _ if is_numeric && self.point == b',' => "is not a number under --decimal-comma; remove any marks between thousands".to_owned(),
            _ if is_numeric && text.contains(&b',') => {
                "is ambiguous; add --decimal-comma if the comma is the decimal point, and remove any marks between thousands".to_owned()
            }
            _ => BadNumber::Malformed.to_string(),
        };
        let advice = if is_word && trimmed.len() <= 4 {
            "; if it means no value, say so with --null"
        } else {
            ""
        };
        Err(Error::new(BadRow {
            problem: format!("column {}: {} {problem}{advice}", self.label, excerpt(text)),
            is_word,
        }))
    }
}
