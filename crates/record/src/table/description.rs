//! The one description of a table: its format, names, types, missing marks, escapes and order.
//!
//! The user's flags give a part of it, and the probe fills in the rest from the start of a file.
//! Mappers get it as [arguments](Description::arguments), but for the types, which follow from the
//! format. A pattern's plan maps it to the description of the result, of which the format, names,
//! escapes and order are [stored](super::stored) beside the parts.
//!
//! A field here is the only declaration of its flag. `make generate` derives the pipelines'
//! parameters and the manual's table from it.

use clap::{Arg, Args, Command};
use serde::Serialize;
use serde_json::Value;

use super::column::{Columns, Kind};
use super::format::{Delimiter, Format};
use super::names::{Escaped, Names};

#[derive(Args, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Description {
    /// How rows are written. By default TSV, but a pipeline also knows .csv, .jsonl and .ndjson
    #[arg(long)]
    pub format: Option<Format>,
    /// The character between fields. By default a tab, or in CSV a comma or what a pipeline finds
    #[arg(long, value_name = "C")]
    pub delimiter: Option<Delimiter>,
    /// The first row names the columns, as it does in CSV or when a column is given by name
    #[arg(long, overrides_with = "no_header")]
    pub header: bool,
    /// The first row is data
    #[arg(long)]
    pub no_header: bool,
    /// The names in the header, to find it under a title, or names for a table that has none
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true)]
    pub columns: Option<Names>,
    /// CSV fields may hold line breaks, so keep files whole
    #[arg(long)]
    pub multiline: bool,
    /// An access log's format, as nginx's log_format writes it
    #[arg(long, value_name = "FORMAT", allow_hyphen_values = true)]
    pub log_format: Option<String>,
    /// A text that stands for a missing value. It may be repeated
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    pub null: Vec<String>,
    /// Numbers are written as 1,5 for one and a half
    #[arg(long)]
    pub decimal_comma: bool,
    /// How times are written, such as %d/%m/%Y, or epoch-ms
    #[arg(long, value_name = "FORMAT")]
    pub time_format: Option<String>,
    /// The rows are Tabmill's own, with a y for each column that is escaped; a blank line is a row
    #[arg(long, value_name = "Y|N...", help_heading = FROM_A_PLAN)]
    pub escaped: Option<Escaped>,

    /// The type of each column that has one of its own, such as a log's time or a sum.
    #[arg(skip)]
    #[serde(skip)]
    pub types: Vec<Option<Kind>>,
    /// The key by which each part of a result is sorted. With no columns, it is the whole line.
    #[arg(skip)]
    #[serde(skip)]
    pub order: Option<Columns>,
    /// Whether the names are printed above the rows. A result's parts never hold them.
    #[arg(skip)]
    #[serde(skip)]
    pub prints_header: bool,
}

/// The heading in `--help` of the flags that only a plan gives, and that no pipeline has.
const FROM_A_PLAN: &str = "Given by a plan";

impl Description {
    /// Parts as Tabmill writes them: TSV with no header row, in which nothing is escaped so far.
    pub fn of_parts() -> Description {
        Description {
            format: Some(Format::Tsv),
            delimiter: Some(Delimiter::TAB),
            no_header: true,
            escaped: Some(Escaped::default()),
            ..Description::default()
        }
    }

    /// The format, or the one that holds if none is named.
    pub fn format(&self) -> Format {
        let implied = if self.log_format.is_some() { Format::AccessLog } else { Format::Tsv };
        self.format.unwrap_or(implied)
    }

    /// The byte between fields, or the one that holds if none is named.
    #[inline]
    pub fn delimiter(&self) -> u8 {
        let usual =
            if self.format == Some(Format::Csv) { Delimiter::COMMA } else { Delimiter::TAB };
        self.delimiter.unwrap_or(usual).0
    }

    /// Whether the column at this place, counted from 0, is written with backslash escapes.
    pub fn is_escaped(&self, place: usize) -> bool {
        self.escaped.as_ref().is_some_and(|escaped| escaped.at(place))
    }

    /// This description of stored parts, with what `given` says about the spelling of values.
    ///
    /// The parts' own format, names, types and escapes are facts, which no flag overrules.
    pub fn with_spelling_of(&self, given: &Description) -> Description {
        Description {
            format: self.format,
            delimiter: self.delimiter,
            header: self.header,
            no_header: self.no_header,
            columns: self.columns.clone(),
            log_format: self.log_format.clone(),
            escaped: self.escaped.clone(),
            types: self.types.clone(),
            prints_header: self.prints_header,
            ..given.clone()
        }
    }

    /// The flags from which another process reads this description again.
    pub fn arguments(&self) -> Vec<String> {
        // Serde and clap both know each field by its name, so no list of fields is needed here.
        let fields = serde_json::to_value(self).expect("each field is text, a list or a switch");
        let command = Description::augment_args(Command::new(""));
        let mut words = Vec::new();
        for flag in command.get_arguments() {
            push_flag(&mut words, flag, &fields[flag.get_id().as_str()]);
        }
        words
    }
}

fn push_flag(words: &mut Vec<String>, flag: &Arg, value: &Value) {
    let name = flag.get_long().unwrap_or_default();
    match value {
        Value::Null | Value::Bool(false) => {}
        Value::Bool(true) => words.push(format!("--{name}")),
        Value::String(text) => words.push(format!("--{name}={text}")),
        Value::Array(values) => values.iter().for_each(|value| push_flag(words, flag, value)),
        other => words.push(format!("--{name}={other}")),
    }
}

#[cfg(test)]
mod tests {
    use clap::FromArgMatches;

    use super::*;

    #[test]
    fn arguments_give_the_same_description_again() {
        let words = [
            "--format=access-log",
            "--delimiter=tab",
            "--no-header",
            "--columns=a%2Cb,-c",
            "--multiline",
            "--log-format=$a \"$b\"",
            "--null=-",
            "--null=",
            "--decimal-comma",
            "--time-format=%d/%m/%Y",
            "--escaped=yn",
        ];
        let command = Description::augment_args(Command::new("").no_binary_name(true));
        let description = Description::from_arg_matches(&command.get_matches_from(words)).unwrap();
        assert_eq!(description.arguments(), words);
        assert!(Description::default().arguments().is_empty());
    }
}
