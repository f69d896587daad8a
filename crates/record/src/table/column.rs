//! How a user names a column. The one column parser.

use std::fmt;
use std::str::FromStr;

use crate::value::time::Bucket;

/// How a column's values are read and compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Time(Option<Bucket>),
}

const KINDS: [(&str, Kind); 7] = [
    ("text", Kind::Text),
    ("num", Kind::Number),
    ("time", Kind::Time(None)),
    ("minute", Kind::Time(Some(Bucket::Minute))),
    ("hour", Kind::Time(Some(Bucket::Hour))),
    ("day", Kind::Time(Some(Bucket::Day))),
    ("month", Kind::Time(Some(Bucket::Month))),
];

impl Kind {
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|&&(_, kind)| kind == self).map_or("", |&(name, _)| name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub reference: Reference,
    pub kind: Option<Kind>,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    /// Counted from 0, though users count from 1.
    Index(usize),
    Last,
    /// In JSON, the dots of a name that is not in quotes lead into nested values.
    Name {
        name: String,
        is_quoted: bool,
    },
}

impl Column {
    pub fn at(index: usize) -> Column {
        Column { reference: Reference::Index(index), kind: None, descending: false }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        if let Reference::Name { name, .. } = &self.reference { Some(name) } else { None }
    }

    /// Takes one of the words that may follow a colon.
    fn qualify(&mut self, word: &str) -> bool {
        let kind = KINDS.iter().find(|(name, _)| *name == word.trim()).map(|&(_, kind)| kind);
        // They are taken from the right, so in `time:time:hour` the bucket wins.
        self.kind = self.kind.or(kind);
        self.descending |= word.trim() == "desc";
        kind.is_some() || ["asc", "desc"].contains(&word.trim())
    }
}

impl FromStr for Column {
    type Err = String;

    fn from_str(mut text: &str) -> Result<Column, String> {
        let mut column = Column::at(0);
        while let Some((rest, _)) = text.rsplit_once(':').filter(|(_, word)| column.qualify(word)) {
            text = rest;
        }
        let text = text.trim();
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        column.reference = match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(name) => Reference::Name { name: name.replace("\"\"", "\""), is_quoted: true },
            None if text == "last" => Reference::Last,
            None if is_number(text) || text.is_empty() => match text.parse::<u32>() {
                Ok(number @ 1..) => Reference::Index(number as usize - 1),
                _ => return Err("a column is a number from 1, `last`, or a name".to_owned()),
            },
            None if text.starts_with('"')
                || text.split_once(':').is_some_and(|(start, _)| is_number(start)) =>
            {
                let words = KINDS.map(|(name, _)| name).join(", ");
                return Err(format!("after a column and a colon come desc, {words}"));
            }
            None => Reference::Name { name: text.to_owned(), is_quoted: false },
        };
        Ok(column)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reference::Index(index) => write!(f, "{}", index + 1),
            Reference::Last => f.write_str("last"),
            Reference::Name { name, is_quoted: true } => {
                write!(f, "\"{}\"", name.replace('"', "\"\""))
            }
            Reference::Name { name, .. } => f.write_str(name),
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.reference)?;
        self.kind
            .map(Kind::name)
            .into_iter()
            .chain(self.descending.then_some("desc"))
            .try_for_each(|word| write!(f, ":{word}"))
    }
}

/// Columns with commas between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns(pub Vec<Column>);

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Columns, String> {
        split_list(text, ',').map(str::parse).collect::<Result<_, _>>().map(Columns)
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Column::to_string).collect::<Vec<_>>().join(","))
    }
}

impl Columns {
    /// Those of a flag that may be absent.
    pub fn of(flag: &Option<Columns>) -> &[Column] {
        flag.as_ref().map_or(&[], |columns| &columns.0)
    }
}

/// Cuts `text` at each separator outside double quotes.
pub fn split_list(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |c| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    })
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
        for wrong in ["0", "1,", "2:nmu", "\"a", "99999999999"] {
            assert!(wrong.parse::<Columns>().is_err(), "{wrong}");
        }
    }
}
