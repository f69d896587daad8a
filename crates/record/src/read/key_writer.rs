//! Gives a line of JSON or logfmt a further key, as a row in any other format would gain a field.

use anyhow::Result;

use super::bad_row::BadRow;
use super::derived::Content;
use super::edges::Place;
use super::field::Field;
use super::formats::{json, logfmt};
use super::layout::Layout;
use super::rows::Row;
use crate::table::column::{Column, Kind};
use crate::table::format::Format;

pub struct KeyWriter {
    format: Format,
    editor: json::Editor,
}

impl KeyWriter {
    /// The format must be [keyed](Format::is_keyed).
    pub fn new(format: Format) -> KeyWriter {
        KeyWriter { format, editor: json::Editor::default() }
    }

    /// Makes `value` that of this key. It is written as the format has it, or is empty if it is missing.
    #[inline]
    pub fn set(&mut self, line: &mut Vec<u8>, key: &Column, value: &[u8]) -> Result<()> {
        let name = key.name().unwrap_or_default();
        if self.format == Format::Logfmt {
            logfmt::set(line, name.as_bytes(), value);
            return Ok(());
        }
        let value = if value.is_empty() { b"null" } else { value };
        self.editor.set(line, key.path(), value).ok_or_else(|| {
            BadRow::error(format!("column {name}: the row has no JSON object to hold that key"))
        })
    }
}

/// Appends a text as the value of a key. `is_json` says that it needs no quotes in JSON.
#[inline]
pub(super) fn push_value(format: Format, text: &[u8], is_json: bool, into: &mut Vec<u8>) {
    if format == Format::Logfmt {
        logfmt::push_value(text, into);
    } else if is_json || text.is_empty() {
        into.extend_from_slice(text);
    } else {
        json::push_string(text, into);
    }
}

impl Layout {
    /// Appends a field as a whole row would have it: as a field of a result, or as a key's value.
    #[inline]
    pub fn write_value(&self, field: &Field, row: &Row, into: &mut Vec<u8>) -> Result<()> {
        let is_json = matches!(self.format, Format::Json | Format::Jsonl);
        match field.typed.kind {
            Kind::Text if self.format.is_keyed() => {
                let is_bare = match field.place {
                    Place::Derived(index) => self.derived.get(index).content == Content::Json,
                    _ => !field.is_json_string(row),
                };
                push_value(self.format, field.raw(row), is_bare, into);
            }
            // A time is written with nothing that needs an escape.
            Kind::Time(_) if is_json && field.value(row)?.is_some() => {
                into.push(b'"');
                field.write(row, into)?;
                into.push(b'"');
            }
            _ => field.write(row, into)?,
        }
        Ok(())
    }

    /// Fails for a row of JSON that is no object, and so can gain no key.
    #[inline(always)]
    pub fn check_room_for_keys(&self, row: &Row) -> Result<()> {
        let is_json = matches!(self.format, Format::Json | Format::Jsonl);
        if is_json && !row.line().trim_ascii_start().starts_with(b"{") {
            return Err(BadRow::error(
                "the row is no JSON object, so no key can be added".to_owned(),
            ));
        }
        Ok(())
    }
}
