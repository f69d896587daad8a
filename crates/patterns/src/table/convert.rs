//! Writes the header of a result, and converts its rows to CSV or JSON Lines.

use std::io::Read;

use anyhow::{Result, ensure};
use protocol::text::{excerpt, push_escaped};
use protocol::{LineReader, Output};
use record::{Description, Format, Reader, Reading, Row};

use super::json_rows::Objects;

/// The format that the user asks for with `--to`.
#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Target {
    #[default]
    Tsv,
    Csv,
    Jsonl,
}

impl Target {
    /// Whether parts in this format are printed as they are.
    pub fn keeps(self, format: Format) -> bool {
        match self {
            Target::Tsv => true,
            Target::Csv => false,
            Target::Jsonl => format == Format::Jsonl,
        }
    }
}

/// Writes the names of the columns, if the result has a header and the target takes one.
pub fn write_header(description: &Description, target: Target, output: &mut Output) -> Result<()> {
    let Some(names) = &description.columns else { return Ok(()) };
    if !description.prints_header || target == Target::Jsonl {
        return Ok(());
    }
    let mut line = Vec::new();
    for (place, name) in names.0.iter().enumerate() {
        if target == Target::Csv {
            push_csv_field(&mut line, name);
            line.push(b',');
        } else {
            push_tsv_name(&mut line, name, description.is_escaped(place));
            line.push(b'\t');
        }
    }
    line.pop();
    Ok(output.line(&line)?)
}

/// Writes the header and all rows for a target that does not [keep](Target::keeps) their format.
pub fn write_table(
    rows: &mut dyn Read,
    description: &Description,
    target: Target,
    output: &mut Output,
) -> Result<()> {
    let format = description.format();
    ensure!(
        target != Target::Csv || !format.is_keyed(),
        "whole {} rows have no columns for CSV; pick some with --select",
        if format == Format::Logfmt { "logfmt" } else { "JSON" }
    );
    write_header(description, target, output)?;
    let mut input = LineReader::new(rows);
    let mut reader = Reader::new(&mut input, &Reading::of(description.clone()), &[])?;
    reader.want_all_fields();
    let mut line = Vec::new();
    let mut objects = Objects::default();
    reader.each_row(|layout, row| {
        // A job that uses no column passes on any line of a log, whatever its form.
        ensure!(
            row.width() > 0 || format.is_keyed(),
            "the line {} has none of the log's fields; print it as it is, without --to",
            excerpt(row.line())
        );
        line.clear();
        if target == Target::Csv {
            push_csv_row(&mut line, row);
        } else if format == Format::Logfmt {
            objects.push_pairs(&mut line, row.line());
        } else {
            objects.push_row(&mut line, row, layout.names.as_ref());
        }
        Ok(output.line(&line)?)
    })
}

/// A name is escaped if the values of its column are, or if it would break the line otherwise.
fn push_tsv_name(line: &mut Vec<u8>, name: &[u8], is_column_escaped: bool) {
    if is_column_escaped || name.iter().any(|byte| b"\t\r\n".contains(byte)) {
        push_escaped(line, name);
    } else {
        line.extend_from_slice(name);
    }
}

#[inline]
fn push_csv_row(line: &mut Vec<u8>, row: &Row) {
    // A reader of CSV skips a row of nothing but spaces and commas, unless its fields are quoted.
    let looks_blank = row.fields().all(|field| field.iter().all(|&byte| byte == b' '));
    for field in row.fields() {
        if looks_blank {
            push_quoted(line, field);
        } else {
            push_csv_field(line, field);
        }
        line.push(b',');
    }
    line.pop();
}

#[inline]
fn push_csv_field(line: &mut Vec<u8>, field: &[u8]) {
    if field.iter().any(|byte| b",\"\r\n".contains(byte)) {
        push_quoted(line, field);
    } else {
        line.extend_from_slice(field);
    }
}

fn push_quoted(line: &mut Vec<u8>, field: &[u8]) {
    line.push(b'"');
    for &byte in field {
        if byte == b'"' {
            line.push(b'"');
        }
        line.push(byte);
    }
    line.push(b'"');
}
