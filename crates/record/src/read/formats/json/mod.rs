//! JSON Lines. Each line is checked whole, but only the values at the bound paths are decoded.
//!
//! A line must be one JSON text by the grammar of RFC 8259, in the values that are skipped as much
//! as in those that are used. There is one exception, made on purpose: `NaN`, `Infinity` and
//! `-Infinity` are values, because Python's `json` module writes them.
//!
//! What a string holds is data, not syntax. Bytes that are not UTF-8 are passed on as they are, and
//! an escape for half of a surrogate pair is decoded as U+FFFD.
//!
//! A general parser was rejected because it checks or builds each string as UTF-8, and allocates
//! for what is nested, on every line.

mod cursor;
mod document;
mod escapes;
mod paths;
#[cfg(test)]
mod tests;

use std::ops::Range;

use cursor::{Cursor, Fault, Quoted, Value, find_stops};
pub use document::Document;
pub(super) use escapes::{escape_len, push_unescaped};
use paths::{Node, Paths};

use super::lines::{ABSENT, each_line};
use crate::read::batch::Batch;

#[derive(Default)]
pub struct Json {
    paths: Paths,
    /// Scratch space for the block's masks of the bytes at which a string stops.
    stops: Vec<u64>,
    /// Scratch space for a key that has escapes.
    key: Vec<u8>,
}

impl Json {
    /// Gives each row a field for the value at this path of keys, and returns that field's index.
    pub fn bind<'a>(&mut self, path: impl Iterator<Item = &'a str>) -> usize {
        self.paths.add(path)
    }

    /// A value that is absent or null gives an empty field, and an object or array its own text.
    pub fn parse(&mut self, block: &[u8], batch: &mut Batch) {
        let Json { paths, stops, key } = self;
        find_stops(block, stops);
        each_line(block, batch, |line, batch| {
            for _ in 0..paths.field_count() {
                batch.push_field(ABSENT);
            }
            let mut cursor = Cursor::new(block, stops, line.clone());
            let mut picker = Picker { block, batch, key };
            let outcome = picker.pick(&mut cursor, paths.root()).and_then(|()| cursor.finish());
            outcome.map_err(|fault| fault.describe(cursor.position() - line.start))
        });
    }
}

/// The keys of the object that a line holds, as they are written. This is for messages.
pub fn top_keys(line: &[u8]) -> Vec<Vec<u8>> {
    let mut stops = Vec::new();
    find_stops(line, &mut stops);
    let mut cursor = Cursor::new(line, &stops, 0..line.len());
    let mut keys = Vec::new();
    if cursor.peek() == Some(b'{') {
        // The keys before a fault are as good for a message as all of them.
        let _ = cursor.object(|cursor, key| {
            keys.push(line[key.range].to_vec());
            cursor.skip_value()
        });
    }
    keys
}

/// Walks a line and the tree of paths together, and fills in the fields of the batch's open row.
struct Picker<'a> {
    block: &'a [u8],
    batch: &'a mut Batch,
    key: &'a mut Vec<u8>,
}

impl Picker<'_> {
    /// Reads the next value, which is the one that the path to `node` leads to.
    fn pick(&mut self, cursor: &mut Cursor, node: &Node) -> Result<(), Fault> {
        let value = match cursor.peek() {
            Some(b'{') => self.pick_from_object(cursor, node)?,
            Some(b'[') => self.pick_from_array(cursor, node)?,
            _ => cursor.scalar()?,
        };
        if let Some(index) = node.field {
            let field = self.field_of(value);
            self.batch.set_field(index, field);
        }
        Ok(())
    }

    #[inline]
    fn pick_from_object(&mut self, cursor: &mut Cursor, node: &Node) -> Result<Value, Fault> {
        cursor.object(|cursor, key| match node.child(self.text_of_key(key)) {
            Some(child) => self.pick(cursor, child),
            None => cursor.skip_value(),
        })
    }

    /// The key of an item is its index, from 0.
    #[inline]
    fn pick_from_array(&mut self, cursor: &mut Cursor, node: &Node) -> Result<Value, Fault> {
        let mut digits = itoa::Buffer::new();
        let mut index = 0usize;
        cursor.array(|cursor| {
            let child = node.child(digits.format(index).as_bytes());
            index += 1;
            match child {
                Some(child) => self.pick(cursor, child),
                None => cursor.skip_value(),
            }
        })
    }

    #[inline]
    fn text_of_key(&mut self, key: Quoted) -> &[u8] {
        let written = &self.block[key.range];
        if !key.has_escapes {
            return written;
        }
        self.key.clear();
        push_unescaped(self.key, written);
        self.key
    }

    #[inline]
    fn field_of(&mut self, value: Value) -> Range<usize> {
        match value {
            Value::Null { position } => position..position,
            Value::String(Quoted { range, has_escapes: true }) => {
                let written = &self.block[range];
                self.batch.add_decoded(self.block, |text| push_unescaped(text, written))
            }
            Value::String(Quoted { range, .. }) | Value::Other(range) => range,
        }
    }
}
