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

mod document;
mod editor;
mod escapes;
mod grammar;
mod paths;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use document::Document;
pub use editor::Editor;
pub(super) use escapes::{escape_len, push_unescaped};
pub use escapes::{push_contents, push_string};
use grammar::{Grammar, Next, Quoted};
use paths::{Node, Paths};

use super::lines::ABSENT;
use crate::read::batch::Batch;
use crate::read::scan::Tokens;

/// A message suggests no path of more keys than this.
const MAX_LISTED_DEPTH: usize = 4;

#[derive(Default)]
pub struct Json {
    paths: Paths,
    /// Scratch space for the tokens of a block.
    tokens: Tokens,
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
        let Json { paths, tokens, key } = self;
        tokens.find(block);
        batch.begin_pairs();
        let grammar = &Grammar::new(block, tokens);
        let mut picker = Picker { block, grammar, batch, key };
        let mut first_token = 0;
        let mut line_start = 0;
        while line_start < block.len() {
            let lf = picker.add_line(line_start, first_token, paths);
            first_token = lf + 1;
            line_start = grammar.position(lf) + 1;
        }
    }
}

/// The path to each key of the objects in a line, as the keys are written. This is for messages.
pub fn paths_in(line: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let text = [line, b"\n"].concat();
    let mut tokens = Tokens::default();
    tokens.find(&text);
    let mut paths = Vec::new();
    // The keys before a fault are as good for a message as all of them.
    let _ = add_paths(&Grammar::new(&text, &tokens), &text, 0, &[], &mut paths);
    paths
}

/// The text of a string that is written so between its quotes.
pub fn text_of(written: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    push_unescaped(&mut text, written);
    text
}

/// Adds the paths within the value at this token, to which `parent` leads.
fn add_paths(
    grammar: &Grammar,
    text: &[u8],
    at: usize,
    parent: &[Vec<u8>],
    paths: &mut Vec<Vec<Vec<u8>>>,
) -> Next {
    if grammar.byte(at) != b'{' || parent.len() == MAX_LISTED_DEPTH {
        return grammar.skip_value(at, parent.len());
    }
    grammar.object(at, parent.len(), |key, value| {
        let path = [parent, &[text_of(&text[grammar.key(key, value).range])]].concat();
        paths.push(path.clone());
        add_paths(grammar, text, value, &path, paths)
    })
}

/// Walks a line and the tree of paths together, and fills in the fields of the batch's open row.
struct Picker<'a> {
    block: &'a [u8],
    grammar: &'a Grammar<'a>,
    batch: &'a mut Batch,
    key: &'a mut Vec<u8>,
}

impl Picker<'_> {
    /// Makes a row of the line at `start`, unless it is blank. Returns the token of its LF.
    #[inline]
    fn add_line(&mut self, start: usize, first_token: usize, paths: &Paths) -> usize {
        let grammar = self.grammar;
        self.batch.lines += 1;
        self.batch.begin_row(start..start);
        for _ in 0..paths.field_count() {
            self.batch.push_field(ABSENT);
        }
        let fault = match self.pick(first_token, paths.root(), 0) {
            Ok(lf) if grammar.byte(lf) == b'\n' => {
                self.batch.set_line(start..grammar.position(lf));
                self.batch.end_row();
                return lf;
            }
            Ok(surplus) => grammar.fault(surplus),
            Err(fault) => fault,
        };
        let lf = grammar.end_of_line(first_token);
        if self.block[start..grammar.position(lf)].trim_ascii_start().is_empty() {
            self.batch.drop_row();
        } else {
            self.batch.reject_row(fault.describe(start));
        }
        lf
    }

    /// Reads the value at this token, which is the one that the path to `node` leads to.
    #[inline(always)]
    fn pick(&mut self, at: usize, node: &Node, depth: usize) -> Next {
        let grammar = self.grammar;
        let (field, next) = match grammar.byte(at) {
            b'{' | b'[' => {
                let next = self.pick_from_nested(at, node, depth)?;
                (grammar.position(at)..grammar.position(next - 1) + 1, next)
            }
            b'"' => {
                let next = grammar.skip_value(at, depth)?;
                (self.field_of_string(grammar.quoted(at, next - 1), node), next)
            }
            // The one word that starts so is `null`.
            b'n' => {
                let start = grammar.word(at)?.start;
                (start..start, at + 1)
            }
            _ => (grammar.word(at)?, at + 1),
        };
        if let Some(index) = node.field {
            self.batch.set_field(index, field);
        }
        Ok(next)
    }

    /// The key of an array's item is its index, from 0.
    #[inline(never)]
    fn pick_from_nested(&mut self, at: usize, node: &Node, depth: usize) -> Next {
        let grammar = self.grammar;
        if grammar.byte(at) == b'{' {
            return grammar.object(at, depth, |key, value| {
                match node.child(self.text_of_key(grammar.key(key, value))) {
                    Some(child) => self.pick(value, child, depth + 1),
                    None => grammar.skip_value(value, depth + 1),
                }
            });
        }
        let mut digits = itoa::Buffer::new();
        let mut index = 0usize;
        grammar.array(at, depth, |item| {
            let child = node.child(digits.format(index).as_bytes());
            index += 1;
            match child {
                Some(child) => self.pick(item, child, depth + 1),
                None => grammar.skip_value(item, depth + 1),
            }
        })
    }

    #[inline(always)]
    fn text_of_key(&mut self, key: Quoted) -> &[u8] {
        let written = &self.block[key.range];
        if !key.has_escapes {
            return written;
        }
        self.key.clear();
        push_unescaped(self.key, written);
        self.key
    }

    /// A string is decoded only if a path ends at its `node`.
    #[inline(always)]
    fn field_of_string(&mut self, string: Quoted, node: &Node) -> Range<usize> {
        if !string.has_escapes || node.field.is_none() {
            return string.range;
        }
        let written = &self.block[string.range];
        self.batch.add_decoded(self.block, |text| push_unescaped(text, written))
    }
}
