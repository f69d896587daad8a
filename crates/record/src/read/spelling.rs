//! How a column spells its numbers, its times and its missing values.

use crate::table::column::Kind;
use crate::table::description::Description;
use crate::value::number::{BadNumber, Decimal};
use crate::value::time;

/// The longest word that is likely to be a mark for a missing value, such as `NULL` or `n/a`.
const MAX_LIKELY_MARK: usize = 4;

#[derive(Clone)]
pub struct Spelling {
    /// The texts that stand for a missing value, besides the empty one.
    missing_marks: Vec<Vec<u8>>,
    /// Whether any of them could be mistaken for a number, as `-999` could.
    pub has_numeric_mark: bool,
    /// The decimal point.
    pub point: u8,
    pub time_format: Option<String>,
}

impl Spelling {
    /// `own_mark` is a missing mark that this column has besides those of its table.
    pub fn new(table: &Description, own_mark: Option<&str>) -> Spelling {
        let mut missing_marks: Vec<Vec<u8>> = table.null.iter().cloned().map(Vec::from).collect();
        if let Some(mark) = own_mark {
            missing_marks.push(mark.into());
        }
        Spelling {
            has_numeric_mark: missing_marks.iter().flatten().any(u8::is_ascii_digit),
            missing_marks,
            point: if table.decimal_comma { b',' } else { b'.' },
            time_format: table.time_format.clone(),
        }
    }

    #[inline(always)]
    pub fn has_missing_marks(&self) -> bool {
        !self.missing_marks.is_empty()
    }

    #[inline(always)]
    pub fn is_missing(&self, text: &[u8]) -> bool {
        text.is_empty() || self.missing_marks.iter().any(|mark| mark == text)
    }

    /// Reads a number, or a time as its seconds since 1970.
    #[inline(always)]
    pub fn parse(&self, text: &[u8], kind: Kind) -> Option<Decimal> {
        let Kind::Time(bucket) = kind else { return Decimal::parse(text, self.point).ok() };
        let time = time::parse(text, self.time_format.as_deref())?;
        Some(match bucket {
            Some(bucket) => bucket.start(time),
            None => time::to_seconds(time),
        })
    }

    /// Why [`Self::parse`] refuses this text, and the way out. It completes a sentence about the
    /// text.
    pub fn explain(&self, text: &[u8], kind: Kind) -> String {
        let mut problem = match kind {
            Kind::Time(_) => self.explain_time(text),
            Kind::Number | Kind::Text => self.explain_number(text),
        };
        if is_word(text) && text.trim_ascii().len() <= MAX_LIKELY_MARK {
            problem += "; if it means no value, say so with --null";
        }
        problem
    }

    fn explain_time(&self, text: &[u8]) -> String {
        match &self.time_format {
            Some(format) => format!("is not a time of the --time-format {format}"),
            None if is_word(text) => "is not a time".to_owned(),
            None => format!(
                "is not a time with one sure meaning; say how to read it, as in --time-format \
                 '%d/%m/%Y %H:%M' or {}",
                time::EPOCH_MILLISECONDS
            ),
        }
    }

    fn explain_number(&self, text: &[u8]) -> String {
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || b"+-., '".contains(byte);
        let is_like_number = !is_word(text) && text.trim_ascii().iter().all(is_numeric);
        if Decimal::parse(text, self.point) == Err(BadNumber::OutOfRange) {
            BadNumber::OutOfRange.to_string()
        } else if is_like_number && self.point == b',' {
            "is not a number under --decimal-comma; remove any marks between thousands".to_owned()
        } else if is_like_number && text.contains(&b',') {
            "is ambiguous; add --decimal-comma if the comma is the decimal point, and remove any \
             marks between thousands"
                .to_owned()
        } else {
            BadNumber::Malformed.to_string()
        }
    }
}

/// Whether a text has no digit at all.
pub fn is_word(text: &[u8]) -> bool {
    !text.iter().any(u8::is_ascii_digit)
}
