//! How each format writes a row, and which flags tell Tabmill to read it.

use fastrand::Rng;

use super::value::{Cell, Value, one_in, pick};

/// The characters among which the probe looks for a CSV file's delimiter.
const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Tsv { has_header: bool },
    Csv { has_header: bool, delimiter: char, is_guessed: bool },
    Jsonl,
    AccessLog,
}

#[derive(Clone)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// In CSV and JSON, every field is in quotes, even where it need not be.
    pub is_quoted: bool,
    /// In JSON, an empty field is left out.
    pub is_sparse: bool,
}

impl Format {
    /// How many different formats `draw` takes turns among.
    pub const TURNS: u64 = 5;

    pub fn draw(random: &mut Rng, turn: u64) -> Format {
        match turn % Format::TURNS {
            0 => Format::Tsv { has_header: true },
            1 => Format::Tsv { has_header: false },
            2 => {
                let has_header = !one_in(random, 4);
                let delimiter = pick(random, &DELIMITERS);
                Format::Csv { has_header, delimiter, is_guessed: has_header && random.bool() }
            }
            3 => Format::Jsonl,
            _ => Format::AccessLog,
        }
    }

    pub fn has_header(self) -> bool {
        matches!(self, Format::Tsv { has_header: true } | Format::Csv { has_header: true, .. })
    }

    /// Whether a row is fields between delimiters. If not, a whole row stays its original line.
    pub fn is_delimited(self) -> bool {
        matches!(self, Format::Tsv { .. } | Format::Csv { .. })
    }

    pub fn has_names(self) -> bool {
        self.has_header() || !self.is_delimited()
    }

    /// Whether a result in TSV has escapes for a field that comes from this format.
    pub fn is_escaped_in_results(self) -> bool {
        matches!(self, Format::Csv { .. } | Format::Jsonl)
    }

    pub fn can_hold(self, text: &str) -> bool {
        match self {
            Format::Tsv { .. } => !text.contains(['\t', '\r', '\n']),
            Format::Csv { .. } | Format::Jsonl => true,
            Format::AccessLog => !text.contains(['\t', '\r', '\n', '"', '\\']),
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Format::Tsv { .. } => "tsv",
            Format::Csv { .. } => "csv",
            Format::Jsonl => "jsonl",
            Format::AccessLog => "log",
        }
    }

    /// The flags that the extension leaves to be said, without their dashes.
    pub fn flags(self) -> Vec<String> {
        let mut flags = Vec::new();
        match self {
            Format::Tsv { has_header: true } => flags.push("header".into()),
            Format::Csv { has_header, delimiter, is_guessed: false } => {
                flags.push(format!("delimiter={delimiter}"));
                if !has_header {
                    flags.push("no-header".into());
                }
            }
            Format::AccessLog => flags.push("format=access-log".into()),
            _ => {}
        }
        flags
    }

    /// Whether the manual says that this row's line is no row at all.
    pub fn is_blank(self, row: &Row) -> bool {
        let is_empty = row.cells.iter().all(|cell| cell.text.is_empty());
        match self {
            Format::Tsv { has_header } => is_empty && (has_header || row.cells.len() == 1),
            Format::Csv { .. } => is_empty && !row.is_quoted,
            Format::Jsonl | Format::AccessLog => false,
        }
    }

    /// The row as a file holds it, without a line ending.
    pub fn line(self, names: &[&str], row: &Row) -> String {
        let texts: Vec<&str> = row.cells.iter().map(|cell| cell.text.as_str()).collect();
        match self {
            Format::Tsv { .. } => texts.join("\t"),
            Format::Csv { delimiter, is_guessed, .. } => {
                let special = if is_guessed { &DELIMITERS[..] } else { &[delimiter] };
                let field = |text: &&str| csv_field(text, row.is_quoted || text.contains(special));
                texts.iter().map(field).collect::<Vec<_>>().join(&delimiter.to_string())
            }
            Format::Jsonl => json_line(names, row),
            Format::AccessLog => log_line(&texts),
        }
    }
}

/// A field as RFC 4180 writes it. The caller knows the delimiter, and asks for quotes around it.
pub fn csv_field(text: &str, wants_quotes: bool) -> String {
    if wants_quotes || text.contains(['"', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}

pub fn json_string(text: &str) -> String {
    serde_json::to_string(text).unwrap()
}

fn json_line(names: &[&str], row: &Row) -> String {
    let mut members = Vec::new();
    for (name, cell) in names.iter().zip(&row.cells) {
        let is_json_number = matches!(cell.value, Some(Value::Number(_)))
            && !cell.text.contains(' ')
            && cell.text.parse::<serde_json::Number>().is_ok();
        let literal = match cell.text.as_str() {
            "" if row.is_sparse => continue,
            "" if !row.is_quoted => "null".into(),
            text if is_json_number && !row.is_quoted => text.into(),
            text => json_string(text),
        };
        members.push(format!("{}:{literal}", json_string(name)));
    }
    format!("{{{}}}", members.join(","))
}

fn log_line(texts: &[&str]) -> String {
    let [ip, user, time, method, path, protocol, status, bytes, referer, agent] = texts else {
        panic!("the combined log format has ten columns")
    };
    let request = format!("{method} {path} {protocol}");
    format!(r#"{ip} - {user} [{time}] "{request}" {status} {bytes} "{referer}" "{agent}""#)
}
