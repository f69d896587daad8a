//! Writes rows as CSV, with quotes only around the fields that need them.

use memchr::memchr;

use crate::read::copying::{try_copy_field, try_copy_line};
use crate::read::rows::Row;
use crate::value::span::bytes_of;

#[inline]
pub fn push_row(row: &Row, into: &mut Vec<u8>) {
    // A reader of CSV skips a row of nothing but spaces and commas, unless its fields are quoted.
    let looks_blank = row.fields().all(|field| field.iter().all(|&byte| byte == b' '));
    if !looks_blank && try_copy_line(row, b',', b'"', into) {
        return;
    }
    let text = row.text();
    for span in row.spans() {
        if looks_blank {
            push_quoted(bytes_of(text, span), into);
        } else if !try_copy_field(text, span, *b",\"", into) {
            push_field(bytes_of(text, span), into);
        }
        into.push(b',');
    }
    into.pop();
}

pub fn push_field(field: &[u8], into: &mut Vec<u8>) {
    if field.iter().any(|byte| b",\"\r\n".contains(byte)) {
        push_quoted(field, into);
    } else {
        into.extend_from_slice(field);
    }
}

pub fn push_quoted(mut field: &[u8], into: &mut Vec<u8>) {
    into.push(b'"');
    while let Some(quote) = memchr(b'"', field) {
        into.extend_from_slice(&field[..=quote]);
        into.push(b'"');
        field = &field[quote + 1..];
    }
    into.extend_from_slice(field);
    into.push(b'"');
}
