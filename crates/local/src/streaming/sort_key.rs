//! Writes a key as bytes that sort as Hadoop's `KeyFieldBasedComparator` would sort the key.
//!
//! Each `-k` range becomes a [`Kind`] and then its text or number. No range's bytes are a prefix of
//! another's, so ranges can follow each other, and inverting one's bytes reverses its order.

use super::key_fields::KeyFields;

/// The first byte of a range, in sort order.
#[repr(u8)]
enum Kind {
    Missing,
    /// A range of text that ends before its start. Hadoop compares its negative length.
    Backward,
    NegativeNumber,
    /// Text, or a number that is not negative.
    Other,
}

/// Ends a text or a fraction, and sorts before anything with which either could go on.
const END: u8 = 0;

/// Starts the two bytes that stand for `END` or for itself in a text.
const ESCAPE: u8 = 1;

/// Stands for any byte but a digit in the tail of a number.
const NO_DIGIT: u8 = 1;

/// A whole part with this many digits or more has this byte, and then its length in four more.
const LONG_LENGTH: u8 = u8::MAX;

/// Appends the sort key of `key`.
pub fn push_fields(sort_key: &mut Vec<u8>, fields: &KeyFields, key: &[u8]) {
    for (index, spec) in fields.specs.iter().enumerate() {
        let start = sort_key.len();
        match fields.range(key, spec) {
            None => sort_key.push(Kind::Missing as u8),
            Some(range) if spec.numeric => {
                // Hadoop looks at the byte where a range starts even if the range is empty.
                let first_byte = key[range.start];
                let number = Number::parse(key.get(range).unwrap_or_default());
                push_number(sort_key, first_byte, &number);
                push_tail(sort_key, &number, index + 1 == fields.specs.len());
            }
            Some(range) if range.end < range.start => {
                sort_key.push(Kind::Backward as u8);
                sort_key.extend((u32::MAX - (range.start - range.end) as u32).to_be_bytes());
            }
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
fn push_number(sort_key: &mut Vec<u8>, first_byte: u8, number: &Number) {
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

/// Writes what follows the point of a number, for those that are equal so far.
///
/// Hadoop reads on past the end of a fraction, up to the first bytes that differ. There a digit
/// beats any other byte, and two other bytes tie. Only after the last range may such a tie be
/// broken. Before it, the tail is therefore cut down to the numbers that directly follow.
fn push_tail(sort_key: &mut Vec<u8>, number: &Number, is_last: bool) {
    let mut tail = number.after_point;
    if !is_last {
        let rest = &tail[leading_digits(tail).len()..];
        let mut len = 0;
        while let Some(next) = rest.get(len + 1..).map(leading_digits)
            && !next.is_empty()
        {
            len += 1 + next.len();
        }
        tail = &rest[..len];
    }
    let start = sort_key.len();
    sort_key.extend(tail.iter().map(|&byte| if byte.is_ascii_digit() { byte } else { NO_DIGIT }));
    sort_key.push(END);
    if number.is_negative() {
        invert(&mut sort_key[start..]);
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
    /// All of the range after the point, if there is one.
    after_point: &'a [u8],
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

        let after_point = rest.strip_prefix(b".").unwrap_or_default();
        let mut fraction = leading_digits(after_point);
        while let Some(shorter) = fraction.strip_suffix(b"0") {
            fraction = shorter;
        }
        let has_minus = unsigned.len() < text.len();
        Number { has_minus, whole, fraction, after_point, after_whole: rest.first().copied() }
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
