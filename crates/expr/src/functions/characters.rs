//! Text as characters of UTF-8. Bytes that are no UTF-8 pass through, and count as characters too.

use bstr::ByteSlice;

/// The bytes of each character.
#[inline]
pub fn characters(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.char_indices().map(|(start, end, _)| &text[start..end])
}

#[inline]
pub fn count(text: &[u8]) -> i64 {
    if text.is_ascii() { text.len() as i64 } else { text.chars().count() as i64 }
}

/// The characters from index `start` to before `end`, as far as the text has them.
#[inline]
pub fn slice(text: &[u8], start: i64, end: i64) -> &[u8] {
    let start = start.max(0);
    let rest = &text[byte_of(text, start)..];
    &rest[..byte_of(rest, end - start)]
}

/// Where the character at this index starts, or else the nearer end of the text.
#[inline]
fn byte_of(text: &[u8], index: i64) -> usize {
    let index = index.clamp(0, text.len() as i64) as usize;
    if text[..index].is_ascii() {
        return index;
    }
    text.char_indices().nth(index).map_or(text.len(), |(start, ..)| start)
}

/// Unicode's simple case mappings give one character for each, as DuckDB does.
pub fn push_lower(text: &[u8], into: &mut Vec<u8>) {
    let lower = |c: char| c.to_lowercase().next().unwrap_or(c);
    push_mapped(text, <[u8]>::make_ascii_lowercase, lower, into);
}

pub fn push_upper(text: &[u8], into: &mut Vec<u8>) {
    push_mapped(text, <[u8]>::make_ascii_uppercase, upper, into);
}

fn upper(c: char) -> char {
    // The standard library has the full mappings, which give these letters two for one.
    let after = |distance| char::from_u32(u32::from(c) + distance).unwrap_or(c);
    match c {
        'ß' => 'ẞ',
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => after(8),
        'ᾳ' | 'ῃ' | 'ῳ' => after(9),
        _ if c.to_uppercase().len() > 1 => c,
        _ => c.to_uppercase().next().unwrap_or(c),
    }
}

#[inline]
fn push_mapped(
    text: &[u8],
    map_ascii: fn(&mut [u8]),
    map: impl Fn(char) -> char,
    into: &mut Vec<u8>,
) {
    if text.is_ascii() {
        let start = into.len();
        into.extend_from_slice(text);
        return map_ascii(&mut into[start..]);
    }
    for chunk in text.utf8_chunks() {
        for c in chunk.valid().chars() {
            into.extend_from_slice(map(c).encode_utf8(&mut [0; 4]).as_bytes());
        }
        into.extend_from_slice(chunk.invalid());
    }
}

/// Where `needle`, which is not empty, first stands in `text`.
#[inline(always)]
pub fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    match needle {
        [byte] => memchr::memchr(*byte, text),
        _ => memchr::memmem::find(text, needle),
    }
}

/// The pieces of a text between its delimiters. With an empty delimiter, those are its characters.
#[inline(always)]
pub fn split<'a>(text: &'a [u8], delimiter: &[u8]) -> impl Iterator<Item = &'a [u8]> + Clone {
    let mut unread = Some(text);
    std::iter::from_fn(move || {
        let rest = unread?;
        let end = if delimiter.is_empty() {
            Some(byte_of(rest, 1)).filter(|&end| end < rest.len())
        } else {
            find(rest, delimiter)
        };
        unread = end.map(|end| &rest[end + delimiter.len()..]);
        Some(&rest[..end.unwrap_or(rest.len())])
    })
}
