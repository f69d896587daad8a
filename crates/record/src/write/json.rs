//! Writes rows as JSON objects. Every value is a string, so that `007` keeps its zeros.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, bail};
use bstr::ByteSlice;
use protocol::text::excerpt;

use crate::read::copying::try_copy_field;
use crate::read::formats::json::{push_contents, push_string};
use crate::read::formats::logfmt;
use crate::read::rows::Row;
use crate::table::names::Names;
use crate::value::number::push_count;
use crate::value::span::{WINDOW, bytes_of};

const FIELD_ENDS: &[u8] = b"\t\n\"";

/// Fails unless the text is UTF-8, which JSON has to be. The message shows the field of TSV, or
/// the string of JSON, that is not.
pub fn ensure_utf8(text: &[u8]) -> Result<()> {
    let Err(error) = std::str::from_utf8(text) else { return Ok(()) };
    let before_field = text[..error.valid_up_to()].rfind_byteset(FIELD_ENDS);
    let from_field = &text[before_field.map_or(0, |before| before + 1)..];
    bail!(
        "JSON must be UTF-8, but {} is not; name the input's encoding, as in --encoding \
         windows-1252, or have such bytes replaced with --encoding utf-8",
        excerpt(&from_field[..from_field.find_byteset(FIELD_ENDS).unwrap_or(from_field.len())])
    )
}

#[derive(Default)]
pub struct Objects {
    /// What stands before each column's value, for the widest row so far.
    openings: Vec<Opening>,
    /// Scratch space for a value of logfmt, and for the hashes of its line's keys.
    value: Vec<u8>,
    seen_keys: HashSet<u64>,
    hasher: RandomState,
}

/// The text between two values, such as `","name":"`. It is padded, to be copied in whole windows.
struct Opening {
    windows: Vec<[u8; WINDOW]>,
    len: usize,
}

impl Opening {
    fn new(index: usize, key: &[u8]) -> Opening {
        let mut text = Vec::from(if index == 0 { "{" } else { "\"," });
        push_string(key, &mut text);
        text.extend(b":\"");
        let len = text.len();
        text.resize(len.next_multiple_of(WINDOW), 0);
        Opening { windows: text.as_chunks().0.to_vec(), len }
    }

    #[inline(always)]
    fn push(&self, into: &mut Vec<u8>) {
        let end = into.len() + self.len;
        for window in &self.windows {
            into.extend_from_slice(window);
        }
        into.truncate(end);
    }
}

impl Objects {
    /// Appends a row of at least one field, whose columns have these `names`.
    #[inline]
    pub fn push_row(&mut self, row: &Row, names: Option<&Names>, into: &mut Vec<u8>) {
        if row.width() > self.openings.len() {
            let keys = keys_for(names, row.width()).0;
            self.openings = (0..).zip(keys).map(|(index, key)| Opening::new(index, &key)).collect();
        }
        let text = row.text();
        for (opening, span) in self.openings.iter().zip(row.spans()) {
            opening.push(into);
            if !try_copy_field(text, span, *b"\"\\", into) {
                push_contents(bytes_of(text, span), into);
            }
        }
        into.extend_from_slice(b"\"}");
    }

    /// Appends a line of logfmt. A key that comes again gets the number of its pair, as `a_2`.
    pub fn push_pairs(&mut self, pairs: &[u8], into: &mut Vec<u8>) {
        self.seen_keys.clear();
        let mut number = 0;
        into.push(b'{');
        logfmt::each_pair(pairs, &mut self.value, |key, value| {
            number += 1;
            push_string(key, into);
            if !self.seen_keys.insert(self.hasher.hash_one(key)) {
                into.pop();
                into.push(b'_');
                push_count(into, number);
                into.push(b'"');
            }
            into.push(b':');
            push_string(value, into);
            into.push(b',');
        });
        into.pop_if(|last| *last == b',');
        into.push(b'}');
    }
}

/// A column with no name goes by its number. No two get the same key, or a reader of the JSON would
/// keep only one of their values.
pub fn keys_for(names: Option<&Names>, width: usize) -> Names {
    let names = names.map_or(&[][..], |names| &names.0);
    let key = |index: usize| match names.get(index) {
        Some(name) if !name.is_empty() => name.clone(),
        _ => (index + 1).to_string().into(),
    };
    Names((0..width.max(names.len())).map(key).collect()).distinct()
}
