//! `--select` as the tasks of a join get it: each column as `left.COL` or `right.COL`.

use std::fmt;

use anyhow::{Context, Error, Result};
use record::Column;

use crate::shared::sides::Side;

/// A column of one side.
#[derive(Clone)]
pub struct Pick {
    pub side: Side,
    pub column: Column,
}

impl Pick {
    /// It is `None` unless the column's name starts with that of a side, and a dot.
    pub fn parse(written: &Column) -> Result<Option<Pick>> {
        let text = written.to_string();
        for side in Side::BOTH {
            if let Some(rest) =
                text.strip_prefix(side.name()).and_then(|rest| rest.strip_prefix('.'))
            {
                let column = rest.parse().map_err(Error::msg);
                return Ok(Some(Pick {
                    side,
                    column: column.with_context(|| format!("--select {text}"))?,
                }));
            }
        }
        Ok(None)
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.side.name(), self.column)
    }
}

/// The columns that one side gives, in the order of the result.
pub fn columns_of(picks: &[Pick], side: Side) -> Vec<Column> {
    picks.iter().filter(|pick| pick.side == side).map(|pick| pick.column.clone()).collect()
}
