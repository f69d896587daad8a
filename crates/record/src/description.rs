//! The `_columns` file, which says how to read the parts beside it.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use protocol::text::{excerpt, printable};

use crate::column::Columns;
use crate::names::{Escaped, Names};
use crate::reading::{Format, Reading};

const VERSION: &str = "tabmill-columns=1";

#[derive(Clone, Default, PartialEq)]
pub struct Description {
    /// TSV, unless the rows are whole lines of JSON or of a log.
    pub format: Format,
    pub log_format: Option<String>,
    pub names: Option<Names>,
    /// Whether the names are printed above the rows.
    pub has_header: bool,
    pub escaped: Escaped,
    /// The key by which each part is sorted; with no columns, the whole line.
    pub order: Option<Columns>,
}

impl Description {
    pub const FILE_NAME: &str = "_columns";

    pub fn read(folder: &Path) -> Result<Option<Description>> {
        let path = folder.join(Self::FILE_NAME);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => text.map_err(Into::into).and_then(|text| Self::parse(&text)).map(Some),
        }
        .with_context(|| format!("cannot read the {} beside the parts", Self::FILE_NAME))
    }

    fn parse(text: &str) -> Result<Description> {
        let (mut description, mut lines) = (Description::default(), text.lines());
        if lines.next() != Some(VERSION) {
            bail!("it does not start with {VERSION}; is it from a later Tabmill?");
        }
        for line in lines.filter(|line| !line.is_empty()) {
            match line.split_once('=').unwrap_or_default() {
                ("format", name) => {
                    description.format =
                        Format::from_str(name, false).map_err(|error| anyhow!(error))?
                }
                ("log-format", format) => description.log_format = Some(format.to_owned()),
                ("names", names) => description.names = Some(names.parse()?),
                ("header", flag) => description.has_header = flag.parse()?,
                ("escaped", flags) => {
                    description.escaped = flags.parse().map_err(|error| anyhow!("{error}"))?
                }
                ("order", "line") => description.order = Some(Columns::default()),
                ("order", columns) => {
                    description.order = Some(columns.parse().map_err(|error| anyhow!("{error}"))?)
                }
                _ => bail!("the line {} is unknown", excerpt(line)),
            }
        }
        Ok(description)
    }

    pub fn lines(&self) -> Vec<String> {
        let order = |order: &Columns| {
            if order.0.is_empty() { "line".to_owned() } else { order.to_string() }
        };
        let lines = [
            Some(VERSION.to_owned()),
            Some(format!("format={}", self.format.name())),
            self.log_format
                .as_ref()
                .map(|format| format!("log-format={}", printable(format.as_bytes()))),
            self.names.as_ref().map(|names| format!("names={names}")),
            Some(format!("header={}", self.has_header)),
            Some(format!("escaped={}", self.escaped)),
            self.order.as_ref().map(|columns| format!("order={}", order(columns))),
        ];
        lines.into_iter().flatten().collect()
    }

    /// The flags that read the parts, with the rest as in `given`.
    pub fn reading(&self, given: &Reading) -> Reading {
        Reading {
            format: Some(self.format),
            delimiter: Some(b'\t'),
            header: false,
            no_header: true,
            columns: self.names.clone(),
            log_format: self.log_format.clone(),
            escaped: Some(self.escaped.clone()),
            ..given.clone()
        }
    }
}
