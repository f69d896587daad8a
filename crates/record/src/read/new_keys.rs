//! The step that writes the derived columns into a line of JSON or logfmt, as keys.

use anyhow::Result;

use super::bad_row::BadRow;
use super::decoded::NewColumn;
use super::derived::Content;
use super::edges::Place;
use super::key_writer::{KeyWriter, push_value};
use super::layout::Layout;
use super::rows::{Row, Rows};
use super::step::{MAX_BATCH_BYTES, Produced, Step};
use crate::table::column::Column;
use crate::table::format::Format;
use crate::value::span::{Span, Spans, bytes_of};

pub struct NewKeys {
    format: Format,
    keys: Vec<NewKey>,
    writer: KeyWriter,
    /// The new lines of a batch, and where each lies.
    lines: Vec<u8>,
    spans: Vec<Span>,
    /// A line with the keys so far, and the next value as its format writes it.
    line: Vec<u8>,
    value: Vec<u8>,
}

struct NewKey {
    column: Column,
    place: Place,
    content: Content,
}

impl NewKeys {
    pub fn new(layout: &Layout) -> NewKeys {
        let key = |&index: &usize| {
            let derived = layout.derived.get(index);
            let column = derived.column.clone();
            NewKey { column, place: Place::Derived(index), content: derived.content }
        };
        NewKeys {
            format: layout.format,
            keys: layout.derived.added().iter().map(key).collect(),
            writer: KeyWriter::new(layout.format),
            lines: Vec::new(),
            spans: Vec::new(),
            line: Vec::new(),
            value: Vec::new(),
        }
    }

    fn rewrite(&mut self, row: &Row) -> Result<()> {
        let NewKeys { format, keys, writer, line, value, .. } = self;
        line.clear();
        line.extend_from_slice(row.line());
        for key in keys {
            let (text, span) = row.piece(key.place);
            value.clear();
            push_value(*format, bytes_of(text, span), key.content == Content::Json, value);
            writer.set(line, &key.column, value)?;
        }
        Ok(())
    }
}

impl Step for NewKeys {
    fn run<'a>(&'a mut self, rows: &Rows<'a>) -> Result<Produced<'a>> {
        self.lines.clear();
        self.spans.clear();
        for row in rows.iter() {
            self.rewrite(&row)?;
            let start = self.lines.len();
            // The rows that `unnest` makes of a long line are not all to be held at once.
            if start > MAX_BATCH_BYTES {
                return Err(BadRow::error("the rows are too long to be taken together".to_owned()));
            }
            self.lines.extend_from_slice(&self.line);
            self.spans.push([start as u32, self.lines.len() as u32]);
        }
        Ok(Produced {
            sources: None,
            column: Some(NewColumn::Texts(Spans { text: &self.lines, spans: &self.spans })),
        })
    }
}
