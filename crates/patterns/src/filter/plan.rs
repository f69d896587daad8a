//! The plan of a filter: it writes the selected columns, or whole rows.
//!
//! `NAME=COL` in `--select` names a column of the result. A mapper writes no names, so the plan
//! takes them off, and hands the mappers the columns alone.

use anyhow::{Context, Error, Result};
use record::probe::{Listed, has_column};
use record::{Column, Columns, Reading};

use super::flags::Flags;
use crate::shared::plan::{Plan, Source};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let files = source.listed()?;
    let mut items = Vec::new();
    for column in flags.selected() {
        items.push(Selected::new(column, &files, &flags.reading)?);
    }
    let selected: Vec<_> = items.iter().map(|item| item.column.clone()).collect();
    let input = source.probe_listed(&files, &flags.reading, &[flags.key(), &selected].concat())?;
    input.warn_of_matches(flags.key());

    let mut columns: Vec<_> = selected.iter().map(|column| input.passed_on(column)).collect();
    if items.iter().all(|item| item.name.is_none()) {
        return Ok(Plan::new(&input, &input.result(&columns)));
    }
    for (column, item) in columns.iter_mut().zip(items) {
        if let Some(name) = item.name {
            column.name = name.into();
        }
    }
    let without_names = format!("--select={}", Columns(selected));
    Ok(Plan::with_flags(&input, &[without_names], &input.named_result(&columns)))
}

/// One item of `--select`.
struct Selected {
    column: Column,
    /// What the user wants it called in the result.
    name: Option<String>,
}

impl Selected {
    /// Takes `NAME=COL` apart, unless it is in quotes or the input has a column of that very name.
    fn new(written: &Column, files: &[Listed], reading: &Reading) -> Result<Selected> {
        let text = written.to_string();
        if let Some((name, column)) = text.split_once('=')
            && !name.trim().is_empty()
            && !name.starts_with('"')
            && !has_column(files, reading, written)
        {
            let column = column.parse().map_err(Error::msg);
            let column = column.with_context(|| format!("--select {text}"))?;
            return Ok(Selected { column, name: Some(name.trim().to_owned()) });
        }
        Ok(Selected { column: written.clone(), name: None })
    }
}
