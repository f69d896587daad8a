//! Hadoop's input formats for text.

use anyhow::{Result, ensure};
use job::Properties;

use crate::streaming::{Cut, unknown_class};

const TEXT: &str = "org.apache.hadoop.mapred.TextInputFormat";
const KEY_VALUE: &str = "org.apache.hadoop.mapred.KeyValueTextInputFormat";
const N_LINE: &str = "org.apache.hadoop.mapred.lib.NLineInputFormat";
const COMBINE: &str = "org.apache.hadoop.mapred.lib.CombineTextInputFormat";

/// In all but `KeyValue`, a record's key is its byte offset.
pub enum Format {
    Text,
    KeyValue(Cut),
    /// This many lines to a task.
    NLine(u64),
    /// Files share a task, up to this many bytes.
    Combine(u64),
}

impl Format {
    pub fn new(class: Option<&str>, properties: &Properties) -> Result<Format> {
        Ok(match class.unwrap_or(TEXT) {
            TEXT | "TextInputFormat" => Format::Text,
            KEY_VALUE | "KeyValueTextInputFormat" => {
                let separator =
                    properties.get("mapreduce.input.keyvaluelinerecordreader.key.value.separator");
                // Hadoop casts the separator's first character to a byte.
                let byte = separator
                    .and_then(|text| text.encode_utf16().next())
                    .map_or(b'\t', |unit| unit as u8);
                Format::KeyValue(Cut::at(&[byte], 1))
            }
            N_LINE => {
                let name = "mapreduce.input.lineinputformat.linespermap";
                let lines = properties.parsed(name)?.unwrap_or(1);
                ensure!(lines > 0, "{name} must be at least 1");
                Format::NLine(lines)
            }
            COMBINE => {
                let most = properties.parsed("mapreduce.input.fileinputformat.split.maxsize")?;
                Format::Combine(most.filter(|&bytes| bytes > 0).unwrap_or(u64::MAX))
            }
            class => {
                return Err(unknown_class(
                    "input format",
                    class,
                    &[TEXT, KEY_VALUE, N_LINE, COMBINE],
                ));
            }
        })
    }

    /// What ends a record, if not a line ending. Two of the formats never look at the property.
    pub fn delimiter(&self, properties: &Properties) -> Option<Vec<u8>> {
        let delimiter = properties.get("textinputformat.record.delimiter").map(Vec::from);
        delimiter.filter(|_| matches!(self, Format::Text | Format::Combine(_)))
    }
}
