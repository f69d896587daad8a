//! Keys on the wire: any typed columns as one field, whose bytes sort as the columns do.
//!
//! No byte of a key is a tab, a line break or anything below them. So the tab after a key, and
//! the [`SEPARATOR`] between its columns, sort before whatever a longer key has in their place,
//! and `LC_ALL=C sort` agrees with Hadoop. Ordinary text stands for itself.

use protocol::window;

use crate::value::number::{Decimal, MAX_PLACES};

/// Ends each column that another follows.
pub const SEPARATOR: u8 = 0x0B;

/// Bytes up to this one are written as this one, then the letter of their `^X` name.
const ESCAPE: u8 = 0x0E;
pub(crate) const ESCAPED: std::ops::RangeInclusive<u8> = 0..=ESCAPE;
const CARET_OFFSET: u8 = 0x40;

#[inline]
fn needs_escape(byte: &u8) -> bool {
    *byte <= ESCAPE
}

/// Appends a text column.
#[inline]
pub fn push_text(key: &mut Vec<u8>, text: &[u8]) {
    if !has_escapes(text) {
        return key.extend_from_slice(text);
    }
    for piece in text.split_inclusive(needs_escape) {
        key.extend_from_slice(piece);
        if let Some(last) = key.pop_if(|last| needs_escape(last)) {
            key.extend([ESCAPE, last + CARET_OFFSET]);
        }
    }
}

/// Without an early exit, so that the compiler can use vectors.
#[inline]
fn has_escapes(text: &[u8]) -> bool {
    text.iter().fold(false, |found, byte| found | needs_escape(byte))
}

/// Appends the first `len` bytes of `text` as a text column. Any bytes after them only add speed.
#[inline(always)]
pub fn push_start(key: &mut Vec<u8>, text: &[u8], len: usize) {
    let (start, mut left) = (key.len(), len);
    for bytes in text.as_chunks().0 {
        key.extend_from_slice(bytes);
        match window::find(bytes, ESCAPED) {
            plain if plain >= left => return key.truncate(start + len),
            16 => left -= 16,
            _ => break,
        }
    }
    key.truncate(start);
    push_text(key, &text[..len]);
}

/// Whether the first `len` bytes of `text` stand for themselves in a key.
#[inline(always)]
pub(crate) fn is_plain(text: &[u8], len: usize) -> bool {
    let mut rest = text;
    while let Some((bytes, others)) = rest.split_first_chunk() {
        match window::find(bytes, ESCAPED) {
            plain if text.len() - rest.len() + plain >= len => return true,
            16 => rest = others,
            _ => return false,
        }
    }
    !has_escapes(&text[..len])
}

/// Appends a text column that sorts in reverse: each byte inverted, and then an end above all.
pub fn push_text_descending(key: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        match !byte {
            u8::MAX => key.extend([u8::MAX, b'0']),
            inverted => push_text(key, &[inverted]),
        }
    }
    key.extend([u8::MAX, b'1']);
}

/// Appends the text of such a column.
pub fn read_text_descending(column: &[u8], text: &mut Vec<u8>) {
    let mut bytes = column.iter();
    while let Some(&byte) = bytes.next() {
        text.extend(match byte {
            ESCAPE => bytes.next().map(|letter| !letter.wrapping_sub(CARET_OFFSET)),
            u8::MAX => bytes.next().filter(|&&next| next == b'0').map(|_| 0),
            _ => Some(!byte),
        });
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

/// `text` as a key of one column. `scratch` is used only if it has to change.
#[inline]
pub fn from_text<'a>(text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if !has_escapes(text) {
        return text;
    }
    scratch.clear();
    push_text(scratch, text);
    scratch
}

/// The tab-separated row that text columns stand for. `scratch` is used only if it differs.
#[inline]
pub fn to_row<'a>(mut key: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if !key.iter().any(needs_escape) {
        return key;
    }
    scratch.clear();
    while let Some(&first) = key.first() {
        let (byte, width) = match key {
            [ESCAPE, letter @ b'@'..=b'N', ..] => (letter - CARET_OFFSET, 2),
            [SEPARATOR, ..] => (b'\t', 1),
            _ => (first, 1),
        };
        scratch.push(byte);
        key = &key[width..];
    }
    scratch
}

/// The text that one column stands for. A key from a user's own mapper may hold any bytes, and
/// comes back as it is unless it has an escape.
#[inline]
pub fn to_text<'a>(column: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if column.contains(&ESCAPE) { to_row(column, scratch) } else { column }
}

/// A number starts with a byte for its sign and size. Negative ones mirror the rest around this.
const ZERO: u8 = b'O';
/// The exponents that fit in that byte. The byte on either side of them is followed by four digits.
const SHORT_EXPONENTS: std::ops::RangeInclusive<i32> = -9..=33;
const BELOW_SHORT: i32 = *SHORT_EXPONENTS.start() - 1;
const ABOVE_SHORT: i32 = *SHORT_EXPONENTS.end() + 1;
/// Ends a negative number, since it is greater than any that goes on with more digits.
const NEGATIVE_END: u8 = b':';

/// Appends a number column: its size, then its significant digits. Equal values give equal bytes.
#[inline]
pub fn push_number(key: &mut Vec<u8>, number: &Decimal, descending: bool) {
    number.with_digits(|negative, digits, exponent| {
        let Some(last) = digits.iter().rposition(|&digit| digit != b'0') else {
            return key.push(ZERO);
        };
        let mirrored = negative != descending;
        let size = (exponent.clamp(BELOW_SHORT, ABOVE_SHORT) - BELOW_SHORT + 1) as u8;
        key.push(if mirrored { ZERO - size } else { ZERO + size });
        let start = key.len();
        if !SHORT_EXPONENTS.contains(&exponent) {
            key.extend(
                [1000, 100, 10, 1].map(|place| b'0' + ((exponent + MAX_PLACES) / place % 10) as u8),
            );
        }
        key.extend_from_slice(&digits[..=last]);
        if mirrored {
            key[start..].iter_mut().for_each(|digit| *digit = mirror(*digit));
            key.push(NEGATIVE_END);
        }
    })
}

/// The number in such a column, if it is one.
pub fn read_number(column: &[u8], descending: bool) -> Option<Decimal> {
    let (&first, rest) = column.split_first()?;
    if first == ZERO {
        return Some(Decimal::ZERO);
    }
    let mirrored = first < ZERO;
    let rest = if mirrored { rest.strip_suffix(&[NEGATIVE_END])? } else { rest };
    let mut digits = rest.iter().map(|&digit| if mirrored { mirror(digit) } else { digit });
    let mut exponent = i32::from(first.abs_diff(ZERO)) + BELOW_SHORT - 1;
    if !rest.iter().all(u8::is_ascii_digit) {
        return None;
    } else if !SHORT_EXPONENTS.contains(&exponent) {
        exponent = digits.by_ref().take(4).fold(0, |sum, digit| 10 * sum + i32::from(digit - b'0'))
            - MAX_PLACES;
    }
    let scale = digits.len() as i64 - i64::from(exponent);
    Some(Decimal::from_digits(mirrored != descending, digits, scale))
}

#[inline]
fn mirror(digit: u8) -> u8 {
    b'0' + b'9' - digit
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn number_line(text: &str, descending: bool) -> Vec<u8> {
        let (mut key, number) = (Vec::new(), Decimal::parse(text.as_bytes(), b'.').unwrap());
        push_number(&mut key, &number, descending);
        assert_eq!(read_number(&key, descending), Some(number));
        [&key[..], b"\t"].concat()
    }

    proptest! {
        #[test]
        fn text_keeps_its_order_and_comes_back(a in vec(0..20u8, 0..4), b in vec(0..20u8, 0..4)) {
            let [key_a, key_b] = [&a, &b].map(|text| from_text(text, &mut Vec::new()).to_vec());
            prop_assert!(key_a.iter().all(|&byte| byte > b'\r'));
            prop_assert_eq!([&key_a[..], b"\t"].concat().cmp(&[&key_b[..], b"\t"].concat()), a.cmp(&b));
            prop_assert_eq!(to_text(&key_a, &mut Vec::new()).to_vec(), a);
        }

        #[test]
        fn descending_text_reverses_its_order(a in vec(-20..3i8, 0..4), b in vec(-20..3i8, 0..4)) {
            let [a, b] = [a, b].map(|text| text.iter().map(|&byte| byte as u8).collect::<Vec<_>>());
            let [key_a, key_b] = [&a, &b].map(|text| {
                let (mut key, mut back) = (Vec::new(), Vec::new());
                push_text_descending(&mut key, text);
                read_text_descending(&key, &mut back);
                assert!(back == *text && key.iter().all(|&byte| byte > b'\r'));
                key
            });
            prop_assert_eq!(key_a.cmp(&key_b), b.cmp(&a));
        }

        /// With so few digits, floats are an exact model of the order.
        #[test]
        fn numbers_sort_by_value(
            a in "[-+]?[019]{1,3}(\\.[019]{0,3})?(e-?[0-4]?[0-9])?",
            b in "[-+]?[019]{1,3}(\\.[019]{0,3})?(e-?[0-4]?[0-9])?",
        ) {
            let wanted = a.parse::<f64>().unwrap().partial_cmp(&b.parse().unwrap()).unwrap();
            prop_assert_eq!(number_line(&a, false).cmp(&number_line(&b, false)), wanted);
            prop_assert_eq!(number_line(&b, true).cmp(&number_line(&a, true)), wanted);
        }
    }

    #[test]
    fn long_numbers_are_exact() {
        let ascending =
            ["-1e4998", "-1e-4999", "0", "9007199254740992", "9007199254740993", "1e40"];
        assert!(ascending.map(|text| number_line(text, false)).is_sorted_by(|a, b| a < b));
        assert_eq!(number_line(" +0012.50 ", false), number_line("125e-1", false));
    }
}
