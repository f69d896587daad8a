//! Copies a row or a field whose bytes can stand in a result as they are, which most can.
//!
//! Each function returns false, and appends nothing, if it meets a byte that the result might have
//! to escape or to quote. The caller then takes its own way, a byte at a time.

use memchr::memchr3;
use protocol::window;

use super::rows::Row;
use crate::value::span::{Span, WINDOW};

/// Appends a row's line with this `delimiter` between its fields, none of which may hold that or
/// the `special` byte. The row must have been cut into all its fields.
#[inline(always)]
pub fn try_copy_line(row: &Row, delimiter: u8, special: u8, into: &mut Vec<u8>) -> bool {
    let Some(delimiters) = row.delimiter_positions() else { return false };
    let line = row.line();
    let is_changed = delimiters.clone().next().is_none_or(|first| line[first] != delimiter);
    // A byte that need not be looked for is replaced by one that must.
    let in_field = if is_changed { delimiter } else { special };
    let quote = if row.may_have_quotes() { b'"' } else { special };
    if memchr3(special, in_field, quote, line).is_some() {
        return false;
    }
    let start = into.len();
    into.extend_from_slice(line);
    if is_changed {
        let copy = &mut into[start..];
        delimiters.for_each(|position| copy[position] = delimiter);
    }
    true
}

/// Appends a piece of `text` that holds no control byte and neither of the `special` ones.
///
/// It is copied and checked in whole windows, so a short field takes no loop and no library call.
#[inline(always)]
pub fn try_copy_field(
    text: &[u8],
    [start, end]: Span,
    special: [u8; 2],
    into: &mut Vec<u8>,
) -> bool {
    let earlier = into.len();
    let len = (end - start) as usize;
    let mut remaining = len;
    for bytes in text[start as usize..].as_chunks().0 {
        into.extend_from_slice(bytes);
        let plain_len = window::find_control_or(bytes, special);
        if plain_len >= remaining {
            into.truncate(earlier + len);
            return true;
        }
        if plain_len < WINDOW {
            break;
        }
        remaining -= WINDOW;
    }
    into.truncate(earlier);
    false
}
