//! The columns of `partition-by` and `sort-by`, such as `1,3:num:desc`.

use anyhow::{Result, bail};
use protocol::text::excerpt;

/// A column of a mapper's lines, and how to compare it.
#[derive(Clone, Copy)]
pub struct SortColumn {
    /// From 1.
    pub number: u16,
    pub is_numeric: bool,
    pub is_descending: bool,
}

impl SortColumn {
    /// The column as text, in ascending order.
    pub fn plain(number: u16) -> SortColumn {
        SortColumn { number, is_numeric: false, is_descending: false }
    }

    pub fn parse_list(text: &str) -> Result<Vec<SortColumn>> {
        text.split(',').map(|column| SortColumn::parse(column.trim())).collect()
    }

    fn parse(text: &str) -> Result<SortColumn> {
        let mut words = text.split(':');
        let Some(Ok(number @ 1..)) = words.next().map(str::parse) else {
            bail!(
                "{} is no column; a mapper's lines have no header, so count from 1, as in `1,3:num:desc`",
                excerpt(text)
            );
        };
        let mut column = SortColumn::plain(number);
        for word in words {
            match word {
                "num" | "text" => column.is_numeric = word == "num",
                "desc" | "asc" => column.is_descending = word == "desc",
                _ => bail!("{} is none of `num`, `text`, `desc` and `asc`", excerpt(word)),
            }
        }
        Ok(column)
    }

    pub fn is_plain(&self) -> bool {
        !self.is_numeric && !self.is_descending
    }

    /// The option for Hadoop's `KeyFieldBased` classes, which `sort` takes too.
    pub fn option(&self) -> String {
        let numeric = if self.is_numeric { "n" } else { "" };
        let reverse = if self.is_descending { "r" } else { "" };
        format!("-k{0},{0}{numeric}{reverse}", self.number)
    }
}
