//! Text as a column of a key. Ordinary text stands for itself.
//!
//! A byte up to 0x0E is written as 0x0E and the letter of its caret name, so a tab (`^I`) becomes
//! 0x0E `I`. That keeps the order, and leaves the bytes below 0x0E free to end columns and keys.

use std::ops::RangeInclusive;

use protocol::window;

use crate::value::span::WINDOW;

/// The byte between two columns of a key.
pub const SEPARATOR: u8 = 0x0B;

const ESCAPE: u8 = 0x0E;
/// The bytes that do not stand for themselves.
pub const ESCAPED: RangeInclusive<u8> = 0..=ESCAPE;
/// A control byte plus this is the letter of its caret name.
const CARET_OFFSET: u8 = 0x40;

/// In descending text, the highest byte is followed by one of the two bytes below. One says that it
/// is an inverted zero. The other, which sorts after it, says that the text has ended.
const HIGHEST: u8 = 0xFF;
const IS_ZERO: u8 = b'0';
const IS_END: u8 = b'1';

#[inline]
fn needs_escape(byte: &u8) -> bool {
    *byte <= ESCAPE
}

#[inline]
fn any_needs_escape(text: &[u8]) -> bool {
    // An early exit, as in `any`, would keep the compiler from using vectors.
    text.iter().fold(false, |found, byte| found | needs_escape(byte))
}

/// Appends a text column.
#[inline]
pub fn push_text(key: &mut Vec<u8>, text: &[u8]) {
    if !any_needs_escape(text) {
        key.extend_from_slice(text);
        return;
    }
    // Each piece is copied whole. Only its last byte can need an escape.
    for piece in text.split_inclusive(needs_escape) {
        key.extend_from_slice(piece);
        if let Some(last) = key.pop_if(|last| needs_escape(last)) {
            key.extend([ESCAPE, last + CARET_OFFSET]);
        }
    }
}

/// Appends the first `len` bytes of `text` as a text column.
///
/// If `text` goes on after them, it can be copied and checked in whole windows, which is faster
/// than [`push_text`] for a short field.
#[inline(always)]
pub fn push_start(key: &mut Vec<u8>, text: &[u8], len: usize) {
    let start = key.len();
    let mut remaining = len;
    for bytes in text.as_chunks().0 {
        key.extend_from_slice(bytes);
        let plain_len = window::find(bytes, ESCAPED);
        if plain_len >= remaining {
            key.truncate(start + len);
            return;
        }
        if plain_len < WINDOW {
            break;
        }
        remaining -= WINDOW;
    }
    // Either a byte needs an escape, or `text` has no further whole window.
    key.truncate(start);
    push_text(key, &text[..len]);
}

/// Whether the first `len` bytes of `text` stand for themselves in a key. As in [`push_start`], any
/// bytes after them only add speed.
#[inline(always)]
pub fn is_plain(text: &[u8], len: usize) -> bool {
    let mut rest = text;
    while let Some((bytes, later)) = rest.split_first_chunk() {
        let checked = text.len() - rest.len();
        let plain_len = window::find(bytes, ESCAPED);
        if checked + plain_len >= len {
            return true;
        }
        if plain_len < WINDOW {
            return false;
        }
        rest = later;
    }
    !any_needs_escape(&text[..len])
}

/// The number of bytes in `text` that do not stand for themselves in a key.
pub fn count_escaped(text: &[u8]) -> usize {
    // The compiler adds up a chunk in vectors of bytes, which so few of them cannot overflow.
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte <= ESCAPE)).sum::<u8>();
    text.chunks(14 * WINDOW).map(|chunk| usize::from(in_chunk(chunk))).sum()
}

/// Appends a text column that sorts in reverse.
///
/// Each byte is inverted. A text must also sort after any longer one that starts with it, so it
/// ends in a mark that is above all bytes.
pub fn push_text_descending(key: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        match !byte {
            HIGHEST => key.extend([HIGHEST, IS_ZERO]),
            inverted => push_text(key, &[inverted]),
        }
    }
    key.extend([HIGHEST, IS_END]);
}

/// Appends the text that a column from [`push_text_descending`] stands for.
pub fn read_text_descending(column: &[u8], text: &mut Vec<u8>) {
    let mut bytes = column.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            ESCAPE => {
                if let Some(letter) = bytes.next() {
                    text.push(!letter.wrapping_sub(CARET_OFFSET));
                }
            }
            HIGHEST => {
                if bytes.next() == Some(IS_ZERO) {
                    text.push(0);
                }
            }
            _ => text.push(!byte),
        }
    }
}

/// Appends each field of a tab-separated row as a text column.
pub fn push_columns(key: &mut Vec<u8>, row: &[u8]) {
    for field in row.split(|&byte| byte == b'\t') {
        push_text(key, field);
        key.push(SEPARATOR);
    }
    key.pop();
}

/// Cuts a key in two after so many of its columns. `None` unless it has more than those.
#[inline]
pub fn split_columns(key: &[u8], count: usize) -> Option<(&[u8], &[u8])> {
    let mut separators = (0..key.len()).filter(|&at| key[at] == SEPARATOR);
    let end = separators.nth(count.checked_sub(1)?)?;
    Some((&key[..end], &key[end + 1..]))
}

/// `text` as a key of one column. `scratch` is used only if the two differ.
#[inline]
pub fn from_text<'a>(text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if !any_needs_escape(text) {
        return text;
    }
    scratch.clear();
    push_text(scratch, text);
    scratch
}

/// The tab-separated row that a key of text columns stands for. `scratch` is used only if the two
/// differ.
#[inline]
pub fn to_row<'a>(key: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if !key.iter().any(needs_escape) {
        return key;
    }
    scratch.clear();
    push_row(scratch, key);
    scratch
}

/// Appends what [`to_row`] gives.
#[inline]
fn push_row(into: &mut Vec<u8>, key: &[u8]) {
    let mut rest = key;
    loop {
        let (plain, special) =
            rest.split_at(rest.iter().position(needs_escape).unwrap_or(rest.len()));
        into.extend_from_slice(plain);
        let (byte, later) = match special {
            [] => return,
            [ESCAPE, letter @ b'@'..=b'N', later @ ..] => (letter - CARET_OFFSET, later),
            [SEPARATOR, later @ ..] => (b'\t', later),
            [byte, later @ ..] => (*byte, later),
        };
        into.push(byte);
        rest = later;
    }
}

/// The text that one column stands for.
///
/// A key from a user's own mapper may hold any bytes. It comes back as it is unless it has an
/// escape.
#[inline]
pub fn to_text<'a>(column: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if column.contains(&ESCAPE) { to_row(column, scratch) } else { column }
}

/// Appends what [`to_text`] gives.
#[inline]
pub fn push_as_text(into: &mut Vec<u8>, column: &[u8]) {
    if column.contains(&ESCAPE) { push_row(into, column) } else { into.extend_from_slice(column) }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// Short texts of the bytes at both ends of the range, which are those that get escaped.
    fn texts() -> impl Strategy<Value = Vec<u8>> {
        vec(prop_oneof![0..20u8, 236..=255u8], 0..4)
    }

    /// A key as the shuffle compares it, with the tab that ends it.
    fn with_tab(key: &[u8]) -> Vec<u8> {
        assert!(key.iter().all(|&byte| byte > b'\r'));
        [key, b"\t"].concat()
    }

    fn ascending(text: &[u8]) -> Vec<u8> {
        let key = from_text(text, &mut Vec::new()).to_vec();
        assert_eq!(to_text(&key, &mut Vec::new()), text);
        with_tab(&key)
    }

    fn descending(text: &[u8]) -> Vec<u8> {
        let mut key = Vec::new();
        push_text_descending(&mut key, text);
        let mut back = Vec::new();
        read_text_descending(&key, &mut back);
        assert_eq!(back, text);
        with_tab(&key)
    }

    proptest! {
        #[test]
        fn text_keeps_its_order_and_comes_back(a in texts(), b in texts()) {
            prop_assert_eq!(ascending(&a).cmp(&ascending(&b)), a.cmp(&b));
        }

        #[test]
        fn descending_text_reverses_its_order_and_comes_back(a in texts(), b in texts()) {
            prop_assert_eq!(descending(&a).cmp(&descending(&b)), b.cmp(&a));
        }

        #[test]
        fn what_follows_a_field_does_not_change_its_key(
            field in "a{0,40}[\t\x0E]?a{0,20}",
            after in "[a\t]{0,20}",
        ) {
            let text = format!("{field}{after}").into_bytes();
            let mut key = Vec::new();
            push_start(&mut key, &text, field.len());
            prop_assert_eq!(with_tab(&key), ascending(field.as_bytes()));
            prop_assert_eq!(is_plain(&text, field.len()), key == field.as_bytes());
        }
    }
}
