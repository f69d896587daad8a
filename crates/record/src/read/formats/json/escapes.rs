//! The backslash escapes of a JSON string (RFC 8259, section 7).

use std::io::Write;

use protocol::text::push_escaped;

/// The length of an escape such as `\n`, and of one such as `\u00e9`.
const SHORT_LEN: usize = 2;
const UNICODE_LEN: usize = 6;

/// The length of the escape that `text` starts with, or `None` if it is no valid escape.
#[inline]
pub fn escape_len(text: &[u8]) -> Option<usize> {
    if short_escape(text).is_some() {
        return Some(SHORT_LEN);
    }
    unicode_escape(text).map(|_| UNICODE_LEN)
}

/// Appends what a string's text stands for. All its escapes must have passed [`escape_len`].
pub fn push_unescaped(into: &mut Vec<u8>, text: &[u8]) {
    let mut rest = text;
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        into.extend_from_slice(&rest[..backslash]);
        rest = &rest[backslash..];
        if let Some(byte) = short_escape(rest) {
            into.push(byte);
            rest = &rest[SHORT_LEN..];
        } else {
            let character = escaped_character(rest).unwrap_or(char::REPLACEMENT_CHARACTER);
            into.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            rest = &rest[UNICODE_LEN * character.len_utf16()..];
        }
    }
    into.extend_from_slice(rest);
}

/// The byte for an escape such as `\n` at the start of `text`.
#[inline]
fn short_escape(text: &[u8]) -> Option<u8> {
    let [b'\\', letter, ..] = *text else { return None };
    match letter {
        b'"' | b'\\' | b'/' => Some(letter),
        b'b' => Some(0x08),
        b'f' => Some(0x0C),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        _ => None,
    }
}

/// The UTF-16 code unit for an escape such as `\u00e9` at the start of `text`.
#[inline]
fn unicode_escape(text: &[u8]) -> Option<u16> {
    let [b'\\', b'u', ref digits @ ..] = *text.first_chunk::<UNICODE_LEN>()? else { return None };
    let mut unit = 0;
    let mut all_bits = 0;
    for &digit in digits {
        let value = HEX_VALUES[usize::from(digit)];
        unit = unit << 4 | u16::from(value);
        all_bits |= value;
    }
    (all_bits != NOT_HEX).then_some(unit)
}

/// All its bits are set, so it survives an OR with the values of any digits.
const NOT_HEX: u8 = 0xFF;

/// The value of each byte as a hexadecimal digit. Python escapes all text that is not ASCII, and
/// there a branch between digits and letters would often be mispredicted.
static HEX_VALUES: [u8; 256] = {
    let mut values = [NOT_HEX; 256];
    let mut byte = 0;
    while byte < values.len() {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as u8;
        }
        byte += 1;
    }
    values
};

/// The character for one such escape, or for two that are a surrogate pair. Half a pair has none.
fn escaped_character(text: &[u8]) -> Option<char> {
    let first = unicode_escape(text)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some(character);
    }
    let second = unicode_escape(&text[UNICODE_LEN..])?;
    char::decode_utf16([first, second]).next()?.ok()
}

/// Appends a text as a JSON string.
pub fn push_string(text: &[u8], into: &mut Vec<u8>) {
    into.push(b'"');
    push_contents(text, into);
    into.push(b'"');
}

/// Appends what stands between a string's quotes.
pub fn push_contents(text: &[u8], into: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'"' => into.extend(br#"\""#),
            b'\\' | b'\t' | b'\n' | b'\r' => push_escaped(into, &[byte]),
            ..b' ' => write!(into, "\\u{byte:04x}").expect("a vector takes any write"),
            _ => into.push(byte),
        }
    }
}
