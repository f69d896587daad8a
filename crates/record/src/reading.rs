//! The flags that say how a table is written, and which of its rows count.

use std::path::PathBuf;

use protocol::compression::Compression;

use crate::condition::Condition;
use crate::names::{Escaped, Names};

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    #[default]
    Tsv,
    Csv,
    Jsonl,
    AccessLog,
}

/// A flag that is repeated takes its last value, so that a probe's findings can follow the user's.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Records", args_override_self = true)]
pub struct Reading {
    /// How rows are written [default: tsv]
    #[arg(long)]
    pub format: Option<Format>,
    /// The character between fields [default: a tab, or a comma in CSV]
    #[arg(long, value_name = "C", value_parser = parse_delimiter)]
    pub delimiter: Option<u8>,
    /// The first row names the columns [default: in CSV, and where a column is given by name]
    #[arg(long, overrides_with = "no_header")]
    pub header: bool,
    /// The first row is data
    #[arg(long)]
    pub no_header: bool,
    /// The names of the columns, against which a header is checked
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true)]
    pub columns: Option<Names>,
    /// CSV fields may hold line breaks, so files must be kept whole
    #[arg(long)]
    pub multiline: bool,
    /// An access log's format, as nginx's log_format writes it
    #[arg(long, value_name = "FORMAT", allow_hyphen_values = true)]
    pub log_format: Option<String>,
    /// A text that stands for a missing value; may be repeated
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    pub null: Vec<String>,
    /// Numbers are written as 1,5 for one and a half
    #[arg(long)]
    pub decimal_comma: bool,
    /// How times are written, such as %d/%m/%Y, or epoch-ms
    #[arg(long, value_name = "FORMAT")]
    pub time_format: Option<String>,
    /// Keep only the rows where COL OP VALUE holds, with = != < <= > >= or ~ (regex); may be repeated
    #[arg(long = "where", value_name = "COND")]
    pub conditions: Vec<Condition>,
    /// Skip up to N bad rows instead of failing
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub max_bad: u64,
    /// The rows are Tabmill's own, with a y for each column that is escaped; a blank line is a row
    #[arg(long, value_name = "Y|N...")]
    pub escaped: Option<Escaped>,
}

impl Format {
    /// By a file's extension, which a codec's may follow.
    pub fn of_name(name: &str) -> Format {
        let mut name = PathBuf::from(name.to_lowercase());
        while Compression::by_name(&name).is_some() {
            name.set_extension("");
        }
        let name = name.file_name().unwrap_or_default().to_string_lossy();
        match name.rsplit_once('.') {
            Some((_, "csv")) => Format::Csv,
            Some((_, "jsonl" | "ndjson")) => Format::Jsonl,
            _ => Format::Tsv,
        }
    }

    pub fn name(self) -> &'static str {
        ["tsv", "csv", "jsonl", "access-log"][self as usize]
    }

    /// Whether rows are cut at a delimiter, and so may have a header.
    pub fn is_delimited(self) -> bool {
        matches!(self, Format::Tsv | Format::Csv)
    }
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        &[byte] if !b"\n\r\"".contains(&byte) => Ok(byte),
        _ => Err("a delimiter is one ASCII character, other than a quote or a line break"),
    }
}
