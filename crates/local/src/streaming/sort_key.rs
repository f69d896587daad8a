//! Writes a key as bytes that sort as Hadoop's `KeyFieldBasedComparator` would sort the key.
//!
//! Each `-k` range becomes a [`Kind`] and then its text or number. No range's bytes are a prefix of
//! another's, so ranges can follow each other, and inverting one's bytes reverses its order.

use super::key_fields::KeyFields;

/// The first byte of a range, in sort order.
#[repr(u8)]
enum Kind {
    Missing,
    NegativeNumber,
    /// Text, or a number that is not negative.
    Other,
}

/// Ends a text or a fraction, and sorts before anything with which either could go on.
const END: u8 = 0;

/// Starts the two bytes that stand for `END` or for itself in a text.
const ESCAPE: u8 = 1;

/// A whole part with this many digits or more has this byte, and then its length in four more.
const LONG_LENGTH: u8 = u8::MAX;

/// Appends the sort key of `key`.
pub fn push_fields(sort_key: &mut Vec<u8>, fields: &KeyFields, key: &[u8]) {
    for spec in &fields.specs {
        let start = sort_key.len();
        match fields.range(key, spec) {
            None => sort_key.push(Kind::Missing as u8),
            // Hadoop looks at the byte where a range starts even if the range is empty.
            Some(range) if spec.numeric => push_number(sort_key, key[range.start], &key[range]),
            Some(range) => push_text(sort_key, &key[range]),
        }
        if spec.reverse {
            invert(&mut sort_key[start..]);
        }
    }
}

fn push_text(sort_key: &mut Vec<u8>, text: &[u8]) {
    sort_key.push(Kind::Other as u8);
    for &byte in text {
        if byte <= ESCAPE {
            sort_key.extend([ESCAPE, byte + 1]);
        } else {
            sort_key.push(byte);
        }
    }
    sort_key.push(END);
}

/// Writes a range for `-n`: the length of its whole part, that part, and then its fraction.
fn push_number(sort_key: &mut Vec<u8>, first_byte: u8, text: &[u8]) {
    let number = Number::parse(text);
    let kind = if number.is_negative() { Kind::NegativeNumber } else { Kind::Other };
    sort_key.push(kind as u8);

    let magnitude_start = sort_key.len();
    push_length(sort_key, number.whole.len());
    sort_key.extend_from_slice(number.whole);
    sort_key.extend_from_slice(number.fraction);
    sort_key.push(END);
    if number.fraction.is_empty() {
        // Java's bytes are signed, and flipping the top bit gives their order.
        sort_key.push(number.tie_breaker(first_byte) ^ 0x80);
    }
    if number.is_negative() {
        invert(&mut sort_key[magnitude_start..]);
    }
}

fn push_length(sort_key: &mut Vec<u8>, len: usize) {
    if len < usize::from(LONG_LENGTH) {
        sort_key.push(len as u8);
    } else {
        sort_key.push(LONG_LENGTH);
        sort_key.extend((len as u32).to_be_bytes());
    }
}

fn invert(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = !*byte;
    }
}

/// Any text, as Hadoop's `-n` sees it. Text that starts with no digit is a zero.
struct Number<'a> {
    has_minus: bool,
    /// The digits before the point, without leading zeros.
    whole: &'a [u8],
    /// The digits after the point, without trailing zeros.
    fraction: &'a [u8],
    /// The byte that follows `whole`, if there is one.
    after_whole: Option<u8>,
}

impl<'a> Number<'a> {
    #[inline]
    fn parse(text: &'a [u8]) -> Number<'a> {
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        let leading_zeros = unsigned.iter().take_while(|&&byte| byte == b'0').count();
        let whole = leading_digits(&unsigned[leading_zeros..]);
        let rest = &unsigned[leading_zeros + whole.len()..];

        let mut fraction = leading_digits(rest.strip_prefix(b".").unwrap_or_default());
        while let Some(shorter) = fraction.strip_suffix(b"0") {
            fraction = shorter;
        }
        let has_minus = unsigned.len() < text.len();
        Number { has_minus, whole, fraction, after_whole: rest.first().copied() }
    }

    fn is_zero(&self) -> bool {
        self.whole.is_empty() && self.fraction.is_empty()
    }

    fn is_negative(&self) -> bool {
        self.has_minus && !self.is_zero()
    }

    /// The byte by which Hadoop orders equal numbers that have no fraction.
    ///
    /// It is the byte after the digits or, by a slip, the range's *first* byte if none follows.
    /// That is why `007` sorts before `7`, and words sort by their initials just above `0`.
    ///
    /// On malformed numbers Hadoop's comparison is not transitive. Where it contradicts itself,
    /// `7.0` is taken for `7`, and `-0` and `-x` for `0`.
    fn tie_breaker(&self, first_byte: u8) -> u8 {
        if self.has_minus && self.is_zero() {
            return b'0';
        }
        match self.after_whole {
            // A point with no fraction gives what the number would give if it were written plainly.
            Some(b'.') if self.has_minus => first_byte,
            Some(b'.') => self.whole.first().copied().unwrap_or(b'0'),
            Some(byte) => byte,
            None => first_byte,
        }
    }
}

fn leading_digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| byte.is_ascii_digit()).count()]
}
