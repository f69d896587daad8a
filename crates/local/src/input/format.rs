//! Hadoop's input formats for text.

use anyhow::{Result, ensure};
use job::Properties;
use job::properties::{
    COMBINE_FORMAT, MAX_SPLIT_SIZE, READER_FORMAT, RECORD_DELIMITER, RECORD_READER,
};

use super::xml::Marks;
use crate::streaming::{PairParser, unknown_class};

const TEXT: &str = "org.apache.hadoop.mapred.TextInputFormat";
const KEY_VALUE: &str = "org.apache.hadoop.mapred.KeyValueTextInputFormat";
const N_LINE: &str = "org.apache.hadoop.mapred.lib.NLineInputFormat";
const XML_READER: &str = "org.apache.hadoop.streaming.StreamXmlRecordReader";

const KEY_SEPARATOR: &str = "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
const LINES_PER_MAP: &str = "mapreduce.input.lineinputformat.linespermap";

/// In all formats but `KeyValue` and `Xml`, a record's key is its byte offset and its value is its text.
pub enum Format {
    Text,
    /// Each line is cut into a key and a value.
    KeyValue(PairParser),
    /// Each task gets this many lines, which is at least 1.
    NLine {
        lines: u64,
    },
    /// Files share a task, up to this many bytes if there is a limit.
    Combine {
        max_bytes: Option<u64>,
    },
    /// The text from one mark to another is a key, and its value is empty.
    Xml(Marks),
}

impl Format {
    pub fn new(class: Option<&str>, properties: &Properties) -> Result<Format> {
        match class.unwrap_or(TEXT) {
            TEXT | "TextInputFormat" => Ok(Format::Text),
            KEY_VALUE | "KeyValueTextInputFormat" => Ok(Format::key_value(properties)),
            READER_FORMAT | "StreamInputFormat" => Format::of_reader(properties),
            N_LINE => {
                let lines = properties.parsed(LINES_PER_MAP)?.unwrap_or(1);
                ensure!(lines > 0, "{LINES_PER_MAP} must be at least 1");
                Ok(Format::NLine { lines })
            }
            COMBINE_FORMAT => {
                let max_bytes = properties.parsed(MAX_SPLIT_SIZE)?.filter(|&bytes| bytes > 0);
                Ok(Format::Combine { max_bytes })
            }
            class => Err(unknown_class(
                "input format",
                class,
                &[TEXT, KEY_VALUE, N_LINE, COMBINE_FORMAT],
            )),
        }
    }

    fn key_value(properties: &Properties) -> Format {
        Format::KeyValue(PairParser::at(&[key_separator(properties)], 1))
    }

    fn of_reader(properties: &Properties) -> Result<Format> {
        match properties.get(RECORD_READER) {
            Some(XML_READER) => Ok(Format::Xml(Marks::new(properties)?)),
            Some(class) => Err(unknown_class("record reader", class, &[XML_READER])),
            None => Ok(Format::key_value(properties)),
        }
    }

    pub fn has_offset_keys(&self) -> bool {
        !matches!(self, Format::KeyValue(_) | Format::Xml(_))
    }

    /// What ends a record, if not a line ending.
    pub fn delimiter(&self, properties: &Properties) -> Option<Vec<u8>> {
        match self {
            Format::Text | Format::Combine { .. } => {
                properties.get(RECORD_DELIMITER).map(Vec::from)
            }
            // In Hadoop these never look at the property.
            Format::KeyValue(_) | Format::NLine { .. } | Format::Xml(_) => None,
        }
    }
}

/// Hadoop casts the separator's first UTF-16 unit to a byte, and ignores the rest.
fn key_separator(properties: &Properties) -> u8 {
    let first_unit = properties.get(KEY_SEPARATOR).and_then(|text| text.encode_utf16().next());
    first_unit.map_or(b'\t', |unit| unit as u8)
}
