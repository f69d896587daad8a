//! The rows that a pipeline should give, and how each `--to` prints them.

use super::format::{csv_field, json_string};

#[derive(Clone, Copy, PartialEq)]
pub enum To {
    Tsv,
    Csv,
    Jsonl,
}

impl To {
    pub fn name(self) -> &'static str {
        match self {
            To::Tsv => "tsv",
            To::Csv => "csv",
            To::Jsonl => "jsonl",
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Field {
    /// The true text, which CSV and JSON print in their own quotes.
    pub text: String,
    /// The text as TSV prints it.
    pub in_tsv: String,
}

impl Field {
    /// A field that TSV prints as it is.
    pub fn plain(text: impl ToString) -> Field {
        Field { text: text.to_string(), in_tsv: text.to_string() }
    }

    pub fn escaped(text: &str) -> Field {
        let in_tsv = text.replace('\\', r"\\");
        let in_tsv = in_tsv.replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r");
        Field { text: text.into(), in_tsv }
    }
}

pub fn tsv_line(row: &[Field]) -> String {
    row.iter().map(|field| field.in_tsv.as_str()).collect::<Vec<_>>().join("\t")
}

/// What is promised about the order of a result's rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// The parts, one after another, are in order.
    Total,
    /// Each part is in order, and printing merges them.
    Merged,
    Any,
}

pub struct Answer {
    /// `None` if the columns have only numbers.
    pub names: Option<Vec<String>>,
    pub has_header: bool,
    pub rows: Vec<Vec<Field>>,
    pub order: Order,
}

impl Answer {
    /// The header's line, or nothing if none is printed.
    pub fn header(&self, to: To) -> String {
        if !self.has_header || to == To::Jsonl {
            return String::new();
        }
        let names: Vec<_> = self.unique_names().iter().map(Field::plain).collect();
        self.line(&names, to)
    }

    pub fn body(&self, to: To) -> String {
        self.rows.iter().map(|row| self.line(row, to)).collect()
    }

    fn line(&self, row: &[Field], to: To) -> String {
        let line = match to {
            To::Tsv => tsv_line(row),
            To::Csv => {
                // Without quotes, such a row would be read back as no row.
                let is_blank = row.iter().all(|field| field.text.is_empty());
                let quote =
                    |field: &Field| csv_field(&field.text, is_blank || field.text.contains(','));
                row.iter().map(quote).collect::<Vec<_>>().join(",")
            }
            To::Jsonl => {
                let names = self.unique_names();
                let mut members = Vec::new();
                for (index, field) in row.iter().enumerate() {
                    let name = names.get(index).cloned().unwrap_or((index + 1).to_string());
                    members.push(format!("{}:{}", json_string(&name), json_string(&field.text)));
                }
                format!("{{{}}}", members.join(","))
            }
        };
        line + "\n"
    }

    /// A name that an earlier column has is followed by its own column's number.
    fn unique_names(&self) -> Vec<String> {
        let mut unique = Vec::new();
        for name in self.names.as_deref().unwrap_or_default() {
            if unique.contains(name) {
                unique.push(format!("{name}_{}", unique.len() + 1));
            } else {
                unique.push(name.clone());
            }
        }
        unique
    }
}
