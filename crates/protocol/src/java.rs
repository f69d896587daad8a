//! How Java decodes UTF-8, which decides the reducer of a key that is not well formed.

use std::borrow::Cow;

/// The string that Java decodes `bytes` to. It differs from Rust's lossy decoding only in taking
/// an encoded surrogate for one bad character rather than three.
#[inline]
pub fn string(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => Cow::Owned(repaired(bytes)),
    }
}

/// `bytes` with U+FFFD in place of each sequence that Java takes for one bad character.
fn repaired(mut bytes: &[u8]) -> String {
    let mut text = String::with_capacity(2 * bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text += chunk.valid();
        bytes = &bytes[chunk.valid().len()..];
        let bad_len = match bytes {
            // These are a whole surrogate, and one that lacks its last byte.
            [0xED, 0xA0..=0xBF, 0x80..=0xBF, ..] => 3,
            [0xED, 0xA0..=0xBF, ..] => 2,
            _ => chunk.invalid().len(),
        };
        if bad_len > 0 {
            text.push(char::REPLACEMENT_CHARACTER);
        }
        bytes = &bytes[bad_len..];
    }
    text
}
