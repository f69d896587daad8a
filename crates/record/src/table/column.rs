//! How a user names a column, as in `amount:num:desc`. This is the one parser of that notation.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::value::time::Bucket;

/// How a column's values are read and compared.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(into = "String", try_from = "String")]
pub enum Kind {
    Text,
    Number,
    /// With a bucket, a time counts as the start of the hour, the day or the like that holds it.
    Time(Option<Bucket>),
}

impl Kind {
    /// The kind that this suffix gives a column.
    fn from_name(name: &str) -> Option<Kind> {
        match name {
            "text" => Some(Kind::Text),
            "num" => Some(Kind::Number),
            "time" => Some(Kind::Time(None)),
            _ => Bucket::from_name(name).map(|bucket| Kind::Time(Some(bucket))),
        }
    }

    /// Whether its suffix may be the end of a column's name instead, as in `load:5m`. The first
    /// release had no such suffix, and took it so.
    fn may_end_a_name(self) -> bool {
        let Kind::Time(Some(bucket)) = self else { return false };
        !matches!(bucket, Bucket::Minute | Bucket::Hour | Bucket::Day | Bucket::Month)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Kind::Text => f.write_str("text"),
            Kind::Number => f.write_str("num"),
            Kind::Time(None) => f.write_str("time"),
            Kind::Time(Some(bucket)) => bucket.fmt(f),
        }
    }
}

impl From<Kind> for String {
    fn from(kind: Kind) -> String {
        kind.to_string()
    }
}

impl TryFrom<String> for Kind {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Kind, Self::Error> {
        Kind::from_name(&name).ok_or("the type is unknown")
    }
}

/// A column as the user wrote it. It is not yet known whether the input has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub reference: Reference,
    /// Without one, the table or the pattern decides.
    pub kind: Option<Kind>,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    /// This is counted from 0, though users count from 1.
    Index(usize),
    Last,
    /// In JSON, the dots of a name that is not in quotes lead into nested values.
    Name {
        name: String,
        is_quoted: bool,
    },
}

impl Column {
    /// The column at this index, counted from 0, with no suffix.
    pub fn at(index: usize) -> Column {
        Column { reference: Reference::Index(index), kind: None, descending: false }
    }

    /// The column of this name, with no suffix. In JSON, its dots lead into nested values.
    pub fn named(name: &str) -> Column {
        let reference = Reference::Name { name: name.to_owned(), is_quoted: false };
        Column { reference, kind: None, descending: false }
    }

    /// The column that is meant if the table has a name that ends in this one's suffix.
    pub(crate) fn with_suffix_in_name(&self) -> Option<Column> {
        let Reference::Name { name, is_quoted: false } = &self.reference else { return None };
        let kind = self.kind.filter(|kind| kind.may_end_a_name())?;
        Some(Column { descending: self.descending, ..Column::named(&format!("{name}:{kind}")) })
    }

    /// The keys that lead to its value in JSON. A column that has no name has none.
    pub(crate) fn path(&self) -> impl Iterator<Item = &str> + Clone {
        let is_quoted = matches!(self.reference, Reference::Name { is_quoted: true, .. });
        self.name().into_iter().flat_map(move |name| name.split(move |c| c == '.' && !is_quoted))
    }

    pub fn name(&self) -> Option<&str> {
        match &self.reference {
            Reference::Name { name, .. } => Some(name),
            Reference::Index(_) | Reference::Last => None,
        }
    }
}

impl FromStr for Column {
    type Err = String;

    /// Suffixes are taken from the right, so that a name may hold a colon.
    fn from_str(mut text: &str) -> Result<Column, String> {
        let mut kind = None;
        let mut descending = false;
        while let Some((rest, suffix)) = text.rsplit_once(':') {
            match suffix.trim() {
                "asc" => {}
                "desc" => descending = true,
                word => {
                    let Some(named) = Kind::from_name(word) else { break };
                    if kind.is_some() && named.may_end_a_name() {
                        break;
                    }
                    // The last kind holds, so `when:time:hour` is a bucket.
                    kind.get_or_insert(named);
                }
            }
            text = rest;
        }
        Ok(Column { reference: text.trim().parse()?, kind, descending })
    }
}

impl FromStr for Reference {
    type Err = String;

    fn from_str(text: &str) -> Result<Reference, String> {
        if let Some(name) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return Ok(Reference::Name { name: name.replace("\"\"", "\""), is_quoted: true });
        }
        if text == "last" {
            return Ok(Reference::Last);
        }
        if text.is_empty() || is_number(text) {
            return match text.parse::<u32>() {
                Ok(number @ 1..) => Ok(Reference::Index(number as usize - 1)),
                _ => Err("a column is a number from 1, `last`, or a name".to_owned()),
            };
        }
        // After a quoted name or a number, what is left over must be a mistyped suffix.
        let starts_with_number = text.split_once(':').is_some_and(|(start, _)| is_number(start));
        if text.starts_with('"') || starts_with_number {
            let buckets = Bucket::NAMED.map(|(name, _)| name).join(", ");
            return Err(format!(
                "after a column and a colon come desc, text, num, time, {buckets}, or a count such \
                 as 15s, 5m or 6h"
            ));
        }
        Ok(Reference::Name { name: text.to_owned(), is_quoted: false })
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reference::Index(index) => write!(f, "{}", index + 1),
            Reference::Last => f.write_str("last"),
            Reference::Name { name, is_quoted: true } => {
                write!(f, "\"{}\"", name.replace('"', "\"\""))
            }
            Reference::Name { name, is_quoted: false } => f.write_str(name),
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.reference)?;
        if let Some(kind) = self.kind {
            write!(f, ":{kind}")?;
        }
        if self.descending {
            f.write_str(":desc")?;
        }
        Ok(())
    }
}

/// A list of columns, which is written with commas between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns(pub Vec<Column>);

impl Columns {
    /// The columns of a flag, or none if the flag is absent.
    pub fn of(flag: &Option<Columns>) -> &[Column] {
        match flag {
            Some(Columns(columns)) => columns,
            None => &[],
        }
    }
}

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Columns, String> {
        let columns = split_list(text, ',').map(str::parse).collect::<Result<_, _>>()?;
        Ok(Columns(columns))
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let texts: Vec<_> = self.0.iter().map(Column::to_string).collect();
        f.write_str(&texts.join(","))
    }
}

/// Cuts `text` at each separator outside double quotes.
pub fn split_list(text: &str, separator: char) -> impl Iterator<Item = &str> {
    text.split(outside_quotes(move |c| c == separator))
}

/// The position of the first of `wanted` that stands outside double quotes.
pub fn find_outside_quotes(text: &str, wanted: &[char]) -> Option<usize> {
    text.find(outside_quotes(|c| wanted.contains(&c)))
}

/// Limits a test to what is outside quotes. The result must be shown each character, in order.
fn outside_quotes(is_wanted: impl Fn(char) -> bool) -> impl FnMut(char) -> bool {
    let mut is_quoted = false;
    move |c| {
        if c == '"' {
            is_quoted = !is_quoted;
        }
        !is_quoted && is_wanted(c)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_print_as_they_are_read() {
        let text = r#"2:num:desc,last,time:hour,time,a:b,"2020":num,"a,""b:num",x.y"#;
        let columns: Columns = text.parse().unwrap();
        assert_eq!(columns.to_string(), text);
        let names: Vec<_> = columns.0.iter().filter_map(Column::name).collect();
        assert_eq!(names, ["time", "time", "a:b", "2020", "a,\"b:num", "x.y"]);
    }

    #[test]
    fn what_names_no_column_is_refused() {
        for wrong in ["0", "1,", "2:nmu", "\"a", "99999999999"] {
            assert!(wrong.parse::<Columns>().is_err(), "{wrong}");
        }
    }
}
