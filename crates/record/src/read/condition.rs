//! The syntax of `--where COL OP VALUE`. A condition knows no input; see [`super::filter`].

use std::cmp::Ordering;
use std::str::FromStr;

use regex::bytes::Regex;

use crate::table::column::{Column, find_outside_quotes};

const FORM: &str = "a condition is COL OP VALUE, with one of = != < <= > >= ~";

#[derive(Clone)]
pub struct Condition {
    pub column: Column,
    pub test: Test,
}

#[derive(Clone)]
pub enum Test {
    Matches(Regex),
    /// The value is still text, since its type may depend on the column's.
    Compare {
        comparison: Comparison,
        value: Vec<u8>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A sign stands before any shorter one that it starts with.
const SIGNS: [(&str, Comparison); 8] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<>", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

impl Comparison {
    /// Whether it holds for a field that stands in this order to the condition's value.
    #[inline(always)]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal => order.is_eq(),
            Comparison::Unequal => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }

    /// A missing value differs from any other, and is neither less nor greater.
    #[inline(always)]
    pub fn holds_for_missing(self) -> bool {
        self == Comparison::Unequal
    }

    /// Whether it needs the values to have an order, and not only to be equal or not.
    pub fn needs_order(self) -> bool {
        !matches!(self, Comparison::Equal | Comparison::Unequal)
    }
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Condition, String> {
        let sign = find_outside_quotes(text, &['=', '!', '<', '>', '~']).ok_or(FORM)?;
        let (column, test) = text.split_at(sign);
        let test = test.parse()?;
        Ok(Condition { column: column.parse()?, test })
    }
}

impl FromStr for Test {
    type Err = String;

    /// Reads `OP VALUE`.
    fn from_str(text: &str) -> Result<Test, String> {
        if let Some(pattern) = text.strip_prefix('~').or(text.strip_prefix("=~")) {
            let regex = Regex::new(unquoted(pattern)).map_err(|error| error.to_string())?;
            return Ok(Test::Matches(regex));
        }
        // These are slips for `>=` and `<=`, which would otherwise test for equality in silence.
        if text.starts_with("=>") || text.starts_with("=<") {
            return Err(FORM.to_owned());
        }
        let (sign, comparison) =
            SIGNS.into_iter().find(|(sign, _)| text.starts_with(sign)).ok_or(FORM)?;
        let value = &text[sign.len()..];
        if holds_another_condition(value) {
            let advice = "give each condition its own --where; a VALUE in quotes may hold anything";
            return Err(advice.to_owned());
        }
        if comparison.needs_order() && value.trim().is_empty() {
            return Err(FORM.to_owned());
        }
        Ok(Test::Compare { comparison, value: unquoted(value).into() })
    }
}

/// Whether a VALUE without quotes goes on as it might in SQL, as in `5 AND city = Oslo`.
fn holds_another_condition(value: &str) -> bool {
    let is_quoted = unquoted(value) != value.trim();
    let lower_case = value.to_lowercase();
    let has_conjunction =
        [" and ", " or ", "&&", "||"].iter().any(|word| lower_case.contains(word));
    !is_quoted && has_conjunction && value.contains(['=', '<', '>', '~'])
}

/// Drops the spaces around a value, and then one pair of quotes.
fn unquoted(value: &str) -> &str {
    let value = value.trim();
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or(value)
}
