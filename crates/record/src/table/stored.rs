//! The `_columns` file, which stores the description of the parts beside it.
//!
//! docs/records.md has its format. Each line but the first may be absent, so the file of an earlier
//! release, which knew fewer of them, means what it always did.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};
use clap::ValueEnum;
use protocol::text::{excerpt, printable};
use serde_json::Value;

use super::column::Columns;
use super::description::Description;
use super::format::{Delimiter, Format};

pub const FILE_NAME: &str = "_columns";

const VERSION: &str = "tabmill-columns=1";
/// The value of `order` for parts that are sorted as whole lines.
const BY_LINE: &str = "line";
/// The only value of `encoding`. Without that line, the parts have the bytes that the input had.
const UTF8: &str = "utf-8";

/// The description that lies in `folder`, if there is one.
pub fn read(folder: &Path) -> Result<Option<Description>> {
    let description = match fs::read_to_string(folder.join(FILE_NAME)) {
        Ok(text) => parse(&text),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => Err(error.into()),
    };
    description.map(Some).with_context(|| format!("cannot read the {FILE_NAME} beside the parts"))
}

/// Reads the text of the file.
pub fn parse(text: &str) -> Result<Description> {
    let mut lines = text.lines();
    ensure!(
        lines.next() == Some(VERSION),
        "it does not start with {VERSION}; is it from a later Tabmill?"
    );
    let mut table = Description::of_parts();
    for line in lines.filter(|line| !line.is_empty()) {
        match line.split_once('=').unwrap_or_default() {
            ("format", name) => {
                table.format = Some(Format::from_str(name, false).map_err(Error::msg)?);
            }
            ("log-format", format) => table.log_format = Some(format.to_owned()),
            ("pattern", json) => table.pattern = Some(serde_json::from_str(json)?),
            ("encoding", UTF8) => table.decoded = true,
            ("trim", flag) => table.trim = flag.parse()?,
            ("values", run) => table.values.push(run.parse()?),
            ("names", names) => table.columns = Some(names.parse()?),
            ("header", flag) => table.prints_header = flag.parse()?,
            ("escaped", flags) => table.escaped = Some(flags.parse().map_err(Error::msg)?),
            ("doubtful", flag) => table.is_doubtful = flag.parse()?,
            ("order", BY_LINE) => table.order = Some(Columns::default()),
            ("order", columns) => table.order = Some(columns.parse().map_err(Error::msg)?),
            _ => bail!("the line {} is unknown", excerpt(line)),
        }
    }
    Ok(if table.format == Some(Format::Csv) { as_csv_files(table) } else { table })
}

/// Parts in CSV are read as any user's files are. Each has the header, if there is one.
fn as_csv_files(table: Description) -> Description {
    Description {
        delimiter: Some(Delimiter::COMMA),
        header: table.prints_header,
        no_header: !table.prints_header,
        multiline: true,
        escaped: None,
        ..table
    }
}

/// The lines of the file. Parts with no format, such as a Bloom filter's, get the version alone.
pub fn lines(table: &Description) -> Vec<String> {
    let mut lines = vec![VERSION.to_owned()];
    let Some(format) = table.format else { return lines };
    lines.push(format!("format={}", format.name()));
    if let Some(log_format) = &table.log_format {
        lines.push(format!("log-format={}", printable(log_format.as_bytes())));
    }
    if let Some(pattern) = &table.pattern {
        lines.push(format!("pattern={}", Value::from(pattern.as_str())));
    }
    if let Some(names) = &table.columns {
        lines.push(format!("names={names}"));
    }
    lines.push(format!("header={}", table.prints_header));
    if let Some(escaped) = &table.escaped {
        lines.push(format!("escaped={escaped}"));
    }
    match &table.order {
        Some(key) if key.0.is_empty() => lines.push(format!("order={BY_LINE}")),
        Some(key) => lines.push(format!("order={key}")),
        None => {}
    }
    if table.decoded {
        lines.push(format!("encoding={UTF8}"));
    }
    if table.is_doubtful {
        lines.push("doubtful=true".to_owned());
    }
    if table.trim {
        lines.push("trim=true".to_owned());
    }
    lines.extend(table.values.iter().map(|run| format!("values={run}")));
    lines
}
