//! Reads the numbers, the times and the missing values of a column, in its [`Notation`].

use std::ops::Range;

use super::formats::NULL;
use crate::table::column::Kind;
use crate::table::notation::Notation;
use crate::value::number::{BadNumber, Decimal, Thousands};
use crate::value::time::{self, TimeFormat, TimeParser};

/// The longest word that is likely to be a mark for a missing value, such as `NULL` or `n/a`.
const MAX_LIKELY_MARK: usize = 4;

/// Under a `--time-format` that counts from some day, any number is a time. It is evidently one only
/// within these seconds, which are the years from 1973 to 2099.
const LIKELY_SECONDS: Range<Decimal> = Decimal::new(100_000_000, 0)..Decimal::new(4_100_000_000, 0);

#[derive(Clone)]
pub struct Spelling {
    /// The texts that stand for a missing value, besides the empty one.
    missing_marks: Vec<Vec<u8>>,
    /// Whether any of them could be mistaken for a number, as `-999` could.
    pub has_numeric_mark: bool,
    /// Whether `-` is missing where a number is expected. As text, it is still a value.
    pub has_dash_for_no_number: bool,
    /// Whether a value that is no string is a number of JSON, which has one spelling only.
    pub has_json_numbers: bool,
    /// The decimal point.
    pub point: u8,
    thousands: Option<Thousands>,
    pub times: TimeParser,
    /// The value of `--time-format`, for messages.
    time_format: Option<String>,
}

impl Spelling {
    pub fn new(notation: &Notation) -> Spelling {
        let missing_marks: Vec<Vec<u8>> = notation.null.iter().cloned().map(Vec::from).collect();
        let point = notation.point();
        let format = TimeFormat::new(notation.time_format.as_deref(), point);
        Spelling {
            has_numeric_mark: missing_marks.iter().flatten().any(u8::is_ascii_digit),
            missing_marks,
            has_dash_for_no_number: false,
            has_json_numbers: false,
            point,
            thousands: notation.thousands.map(Thousands::new),
            times: TimeParser { format, zone: notation.zone, year: notation.year },
            time_format: notation.time_format.clone(),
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

    pub fn has_time_format(&self) -> bool {
        self.time_format.is_some()
    }

    /// Reads a number, or a time as its seconds since 1970.
    #[inline(always)]
    pub fn parse(&self, text: &[u8], kind: Kind) -> Option<Decimal> {
        let Kind::Time(bucket) = kind else { return self.number(text) };
        let time = self.times.parse(text)?;
        Some(match bucket {
            Some(bucket) => {
                Decimal::new(bucket.start(time::whole_second(time), self.times.zone), 0)
            }
            None => time::to_seconds(time),
        })
    }

    #[inline(always)]
    pub fn number(&self, text: &[u8]) -> Option<Decimal> {
        let ungrouped = Decimal::parse(text, self.point).ok();
        ungrouped.or_else(|| self.thousands.as_ref()?.parse(text, self.point))
    }

    /// Reads a time in a column that has no type. A bare number could be read as seconds since 1970,
    /// but that alone does not make it a time.
    #[inline(never)]
    pub fn evident_time(&self, text: &[u8]) -> Option<Decimal> {
        let time = self.parse(text, Kind::Time(None))?;
        let is_evident = match self.times.format {
            TimeFormat::Standard => Decimal::parse(text, b'.').is_err(),
            TimeFormat::Epoch { .. } | TimeFormat::Spreadsheet { .. } => {
                LIKELY_SECONDS.contains(&time)
            }
            TimeFormat::Strptime(_) => true,
        };
        is_evident.then_some(time)
    }

    /// Reads the time that a condition names, which may be spelt as the column's times are, or in
    /// a standard way.
    pub fn time_in_condition(&self, text: &[u8]) -> Option<Decimal> {
        let time = self.times.parse(text).or_else(|| self.times.parse_standard(text));
        time.map(time::to_seconds)
    }

    /// Why [`Self::parse`] refuses this text, and the way out. It completes a sentence about the
    /// text.
    pub fn explain(&self, text: &[u8], kind: Kind) -> String {
        let text = text.trim_ascii();
        let mut problem = self.explain_without_marks(text, kind);
        if text == NULL.as_bytes() {
            problem += "; if this is a database's dump, add --escape backslash, or name the mark with --null";
        } else if is_word(text) && text.len() <= MAX_LIKELY_MARK {
            problem += "; if it means no value, say so with --null";
        }
        problem
    }

    /// The same for a text that is no field, and so cannot be a mark for a missing value.
    pub fn explain_without_marks(&self, text: &[u8], kind: Kind) -> String {
        match kind {
            Kind::Time(_) => self.explain_time(text.trim_ascii()),
            Kind::Number | Kind::Text => self.explain_number(text.trim_ascii()),
        }
    }

    fn explain_time(&self, text: &[u8]) -> String {
        if time::lacks_only_year(&self.times, text) {
            return "has no year; name it with --year".to_owned();
        }
        if self.times.year.is_some()
            && time::lacks_only_year(&TimeParser { year: None, ..self.times.clone() }, text)
        {
            return "is no day of the --year".to_owned();
        }
        if let Some(format) = &self.time_format {
            return format!("is not a time of the --time-format {format}");
        }
        if is_word(text) {
            return "is not a time".to_owned();
        }
        // A time of our age has 10 digits in seconds, and three more in each finer unit.
        let example = match text.iter().take_while(|byte| byte.is_ascii_digit()).count() {
            12..=13 => "epoch-ms",
            15..=16 => "epoch-us",
            18..=19 => "epoch-ns",
            _ => "'%d/%m/%Y %H:%M' or epoch-ms",
        };
        format!(
            "is not a time with one sure meaning; say how to read it, as in --time-format {example}"
        )
    }

    fn explain_number(&self, text: &[u8]) -> String {
        let is_numeric = |c: char| c.is_ascii_digit() || c.is_whitespace() || "+-.,'’".contains(c);
        let has_marks = !is_word(text) && String::from_utf8_lossy(text).chars().all(is_numeric);
        if Decimal::parse(text, self.point) == Err(BadNumber::OutOfRange) {
            return BadNumber::OutOfRange.to_string();
        }
        let is_date = text.get(1..).is_some_and(|rest| rest.contains(&b'-'));
        if is_date && self.times.parse(text).is_some() {
            return format!(
                "{}; to take it as a time, put :time after the column, and to compute with a time, see \
                 date_diff() and + interval 1 day",
                BadNumber::Malformed
            );
        }
        if !has_marks || is_date {
            return BadNumber::Malformed.to_string();
        }
        let problem = if self.thousands.is_some() {
            "is not a number with the mark of --thousands between groups of three digits; see also \
             --decimal-comma"
        } else if self.point == b',' {
            "is not a number under --decimal-comma; name any mark between thousands with --thousands"
        } else if text.contains(&b',') {
            "is ambiguous; add --decimal-comma if the comma is the decimal point, and name any mark \
             between thousands with --thousands"
        } else {
            "is not a number; name any mark between thousands with --thousands"
        };
        problem.to_owned()
    }
}

/// Whether a text has no digit at all.
pub fn is_word(text: &[u8]) -> bool {
    !text.iter().any(u8::is_ascii_digit)
}
