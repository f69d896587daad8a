//! What is known of each column of a table: its name, and whether its fields are escaped.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use percent_encoding::{percent_decode_str, percent_encode};
use protocol::text::excerpt;
use serde::{Serialize, Serializer};

/// As a flag they have commas between them, and `%2C` for a comma within one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names(pub Vec<Vec<u8>>);

impl Names {
    /// The column of this very name, or else of one that differs in case or in outer spaces.
    pub fn find(&self, name: &str) -> Result<usize> {
        let all = |is_it: &dyn Fn(&[u8]) -> bool| -> Vec<_> {
            (0..self.0.len()).filter(|&at| is_it(&self.0[at])).collect()
        };
        let exact = all(&|known| known == name.as_bytes());
        match if exact.is_empty() {
            all(&|known| loose(known) == loose(name.as_bytes()))
        } else {
            exact
        }[..]
        {
            [place] => Ok(place),
            [] => bail!("there is no column {}; the columns are {}", excerpt(name), self.listed()),
            [first, second, ..] => {
                bail!(
                    "columns {} and {} are both called {}; use a number",
                    first + 1,
                    second + 1,
                    excerpt(name)
                )
            }
        }
    }

    /// The same names in the same order, but for case, spaces and empty ones at the end.
    pub(crate) fn resembles(&self, other: &Names) -> bool {
        self.loosely() == other.loosely()
    }

    pub fn is_reordering_of(&self, other: &Names) -> bool {
        let [mut own, mut others] = [self, other].map(Names::loosely);
        own.sort();
        others.sort();
        own == others
    }

    /// How many are not blank.
    pub(crate) fn filled(&self) -> usize {
        self.0.iter().filter(|name| !name.trim_ascii().is_empty()).count()
    }

    pub fn listed(&self) -> String {
        let shown: Vec<_> = self.0.iter().take(100).map(excerpt).collect();
        shown.join(", ") + if self.0.len() > shown.len() { ", ..." } else { "" }
    }

    fn loosely(&self) -> Vec<String> {
        let mut names: Vec<_> = self.0.iter().map(|name| loose(name)).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        names
    }
}

fn loose(name: &[u8]) -> String {
    name.to_str_lossy().trim().to_lowercase()
}

impl FromStr for Names {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Names, Self::Err> {
        Ok(Names(text.split(',').map(|name| percent_decode_str(name).collect()).collect()))
    }
}

impl Serialize for Names {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SPECIAL: &percent_encoding::AsciiSet =
            &percent_encoding::CONTROLS.add(b',').add(b'%');
        let encode = |name: &Vec<u8>| match name.to_str() {
            Ok(text) if !text.contains(|c: char| c.is_control() || ",%".contains(c)) => {
                text.to_owned()
            }
            _ => percent_encode(name, SPECIAL).to_string(),
        };
        f.write_str(&self.0.iter().map(encode).collect::<Vec<_>>().join(","))
    }
}

/// For each column, whether `\t`, `\n`, `\r` and `\\` in it stand for other bytes. As a flag it is
/// a `y` or `n` per column, of which the last holds for all further ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Escaped(pub Vec<bool>);

impl Escaped {
    pub fn at(&self, place: usize) -> bool {
        self.0.get(place).or(self.0.last()) == Some(&true)
    }

    pub fn any(&self) -> bool {
        self.0.contains(&true)
    }
}

impl FromStr for Escaped {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Escaped, Self::Err> {
        let read = |letter| {
            "yn".contains(letter)
                .then_some(letter == 'y')
                .ok_or("write a y or an n for each column")
        };
        text.chars().map(read).collect::<Result<_, _>>().map(Escaped)
    }
}

impl Serialize for Escaped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Escaped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let varying =
            self.0.iter().rposition(|flag| Some(flag) != self.0.last()).map_or(0, |at| at + 1);
        (0..=varying).try_for_each(|place| f.write_str(if self.at(place) { "y" } else { "n" }))
    }
}
