//! The columns of a `--select` as they stand in a result.

use anyhow::{Context, Error, Result};
use record::Column;
use record::probe::{Probed, ResultColumn};

use crate::shared::plan::Printing;

/// Takes `NAME=COL` apart, unless it is in quotes.
pub fn split_name(written: &Column) -> Result<(Option<String>, Column)> {
    let text = written.to_string();
    match text.split_once('=') {
        Some((name, column)) if !name.trim().is_empty() && !name.contains('"') => {
            let column = column.parse().map_err(Error::msg);
            let column = column.with_context(|| format!("--select {text}"))?;
            Ok((Some(name.trim().to_owned()), column))
        }
        _ => Ok((None, written.clone())),
    }
}

pub fn in_result(input: &Probed, column: &Column, printing: &Printing) -> ResultColumn {
    if printing.keeps_json() { input.passed_on_as_json(column) } else { input.passed_on(column) }
}
