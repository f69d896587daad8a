//! How a user names a column.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use bstr::ByteSlice;

/// A column of a tab-separated row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    /// Counted from 0, though users count from 1.
    Index(usize),
    Last,
}

impl Column {
    #[inline]
    pub fn field(self, row: &[u8]) -> Result<&[u8]> {
        let mut fields = row.split(|&byte| byte == b'\t');
        let field = match self {
            Column::Index(index) => fields.nth(index),
            Column::Last => fields.next_back(),
        };
        let Some(field) = field else {
            let width = row.split_str("\t").count();
            bail!("column {self} is wanted, but the row has {width}; is it tab-separated?")
        };
        Ok(field)
    }
}

impl FromStr for Column {
    type Err = String;

    fn from_str(text: &str) -> Result<Column, String> {
        match text.parse::<usize>() {
            Ok(number @ 1..) => Ok(Column::Index(number - 1)),
            _ if text == "last" => Ok(Column::Last),
            _ => Err("a column is a number from 1, or `last`".to_owned()),
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Column::Index(index) => write!(f, "{}", index + 1),
            Column::Last => f.write_str("last"),
        }
    }
}
