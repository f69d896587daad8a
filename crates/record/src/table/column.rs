//! How a user names a column, as in `amount:num:desc`. This is the one parser of that notation.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::value::time::Bucket;

/// How a column's values are read and compared.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(into = "&'static str", try_from = "String")]
pub enum Kind {
    Text,
    Number,
    /// With a bucket, a time counts as the start of the minute, hour, day or month that holds it.
    Time(Option<Bucket>),
}

impl Kind {
    const ALL: [Kind; 7] = [
        Kind::Text,
        Kind::Number,
        Kind::Time(None),
        Kind::Time(Some(Bucket::Minute)),
        Kind::Time(Some(Bucket::Hour)),
        Kind::Time(Some(Bucket::Day)),
        Kind::Time(Some(Bucket::Month)),
    ];

    /// The suffix that gives a column this kind.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Text => "text",
            Kind::Number => "num",
            Kind::Time(None) => "time",
            Kind::Time(Some(Bucket::Minute)) => "minute",
            Kind::Time(Some(Bucket::Hour)) => "hour",
            Kind::Time(Some(Bucket::Day)) => "day",
            Kind::Time(Some(Bucket::Month)) => "month",
        }
    }

    fn from_name(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl From<Kind> for &'static str {
    fn from(kind: Kind) -> &'static str {
        kind.name()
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

    pub(crate) fn name(&self) -> Option<&str> {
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
            let kinds = Kind::ALL.map(Kind::name).join(", ");
            return Err(format!("after a column and a colon come desc, {kinds}"));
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
            write!(f, ":{}", kind.name())?;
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
pub(crate) fn find_outside_quotes(text: &str, wanted: &[char]) -> Option<usize> {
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
