//! `COL OP VALUE`.

use std::cmp::Ordering;
use std::str::FromStr;

use anyhow::{Context, Result};
use protocol::text::excerpt;
use regex::bytes::Regex;

use crate::read::field::Field;
use crate::read::layout::Layout;
use crate::read::rows::Row;
use crate::table::column::{Column, Kind};
use crate::value::number::Decimal;
use crate::value::time;

/// Each with whether it holds for a field that is less, equal and greater. Longer signs come first.
const OPERATORS: [(&str, [bool; 3]); 8] = [
    ("==", EQUAL),
    ("!=", UNEQUAL),
    ("<>", UNEQUAL),
    ("<=", [true, true, false]),
    (">=", [false, true, true]),
    ("=", EQUAL),
    ("<", [true, false, false]),
    (">", [false, false, true]),
];
const EQUAL: [bool; 3] = [false, true, false];
const UNEQUAL: [bool; 3] = [true, false, true];

#[derive(Clone)]
pub struct Condition {
    pub column: Column,
    test: Test,
}

#[derive(Clone)]
enum Test {
    Matches(Regex),
    Text([bool; 3], Vec<u8>),
    Value([bool; 3], Decimal),
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Condition, String> {
        const FORM: &str = "a condition is COL OP VALUE, with one of = != < <= > >= ~";
        let mut is_quoted = false;
        let at = text.find(|c| {
            is_quoted ^= c == '"';
            !is_quoted && "=!<>~".contains(c)
        });
        let (column, rest) = text.split_at(at.ok_or(FORM)?);
        let operator = OPERATORS
            .iter()
            .find_map(|&(sign, holds_if)| Some((holds_if, rest.strip_prefix(sign)?)));
        let test = match (rest.strip_prefix('~').or(rest.strip_prefix("=~")), operator) {
            (Some(pattern), _) => {
                Test::Matches(Regex::new(unquoted(pattern)).map_err(|error| error.to_string())?)
            }
            _ if rest.starts_with("=>") || rest.starts_with("=<") => return Err(FORM.to_owned()),
            (_, Some((_, value))) if is_several(value) => {
                return Err(
                    "give each condition its own --where; a VALUE in quotes may hold anything"
                        .to_owned(),
                );
            }
            (_, Some((holds_if, value)))
                if value.trim().is_empty() && ![EQUAL, UNEQUAL].contains(&holds_if) =>
            {
                return Err(FORM.to_owned());
            }
            (_, Some((holds_if, value))) => Test::Text(holds_if, unquoted(value).into()),
            _ => return Err(FORM.to_owned()),
        };
        Ok(Condition { column: column.parse()?, test })
    }
}

/// Whether an unquoted VALUE goes on as SQL would, with another comparison.
fn is_several(value: &str) -> bool {
    let is_joined =
        [" and ", " or ", "&&", "||"].iter().any(|word| value.to_lowercase().contains(word));
    is_joined && value.contains(['=', '<', '>', '~']) && unquoted(value) == value.trim()
}

fn unquoted(value: &str) -> &str {
    let inside = |quote| value.trim().strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or(value.trim())
}

/// A condition on the rows of one input.
pub struct Filter {
    field: Field,
    test: Test,
}

impl Condition {
    pub(crate) fn bind(&self, layout: &mut Layout) -> Result<Filter> {
        let mut field = layout.bind(&self.column, Kind::Text)?;
        let test = match &self.test {
            Test::Text(holds_if, text) if !text.is_empty() => {
                let number = Decimal::parse(text, field.point).ok();
                let is_like = |marks: &[u8]| {
                    text[0].is_ascii_digit()
                        && text.iter().all(|byte| byte.is_ascii_digit() || marks.contains(byte))
                };
                let is_own_time = field.time_format.is_some()
                    && time::parse(text, field.time_format.as_deref()).is_some();
                field.typed.kind = match (self.column.kind, field.typed.kind) {
                    (None, _) if [EQUAL, UNEQUAL].contains(holds_if) => Kind::Text,
                    (None, Kind::Text) if number.is_some() => Kind::Number,
                    // As bytes, these would be in no useful order.
                    (None, Kind::Text) if is_own_time || is_like(b"/") => Kind::Time(None),
                    (None, Kind::Text) if is_like(b",.") => Kind::Number,
                    (_, kind) => kind,
                };
                let (value, what) = match field.typed.kind {
                    Kind::Text => return Ok(Filter { field, test: self.test.clone() }),
                    Kind::Number => {
                        (number, "number as written; see --decimal-comma, or compare as :text")
                    }
                    Kind::Time(_) => {
                        let time = time::parse(text, field.time_format.as_deref())
                            .or_else(|| time::parse(text, None));
                        (
                            time.map(time::to_seconds),
                            "time such as 2024-03-04 10:00; see --time-format, or compare as :text",
                        )
                    }
                };
                let problem = || {
                    format!(
                        "--where compares {} with {}, which is not a {what}",
                        field.label,
                        excerpt(text)
                    )
                };
                Test::Value(*holds_if, value.with_context(problem)?)
            }
            other => other.clone(),
        };
        Ok(Filter { field, test })
    }
}

impl Filter {
    #[inline]
    pub fn holds(&self, row: &Row) -> Result<bool> {
        let decide = |holds_if: &[bool; 3], order: Option<Ordering>| {
            order.map_or(*holds_if == UNEQUAL, |order| holds_if[(order as i8 + 1) as usize])
        };
        Ok(match &self.test {
            Test::Matches(regex) => regex.is_match(self.field.raw(row)),
            Test::Value(holds_if, value) => {
                decide(holds_if, self.field.value(row)?.map(|own| own.cmp(value)))
            }
            // An empty value finds the missing ones, and so does their own mark.
            Test::Text(holds_if, text) if [EQUAL, UNEQUAL].contains(holds_if) => {
                holds_if[1]
                    == (self.field.raw(row) == text
                        || text.is_empty() && self.field.text(row).is_none())
            }
            Test::Text(holds_if, text) => {
                decide(holds_if, self.field.text(row).map(|own| own.cmp(text)))
            }
        })
    }
}
