//! The grammar of JSON (RFC 8259), as a recursive-descent parser that builds nothing.
//!
//! Used and skipped values go through the same methods, so both are checked alike. The parser reads
//! the [`Tokens`] of a vector scan, as simdjson's second stage does. Their bytes stand side by side,
//! so a key with no escape and its colon are the three bytes `"":`. It turns to the text itself only
//! for a number, a word or an escape.

use std::ops::Range;

use protocol::window;

use super::escapes::escape_len;
use crate::read::scan::Tokens;

/// How many objects and arrays a value may lie in. This bounds the recursion.
const MAX_DEPTH: usize = 500;

/// Why a line is no row: mostly the position from which it is not JSON.
///
/// It is one word, so that a [`Next`] is returned in registers.
#[derive(Clone, Copy, PartialEq)]
pub struct Fault(usize);

impl Fault {
    const TOO_DEEP: Fault = Fault(usize::MAX);

    #[cold]
    pub fn describe(self, line_start: usize) -> String {
        if self == Fault::TOO_DEEP {
            format!("the JSON is nested deeper than the limit of {MAX_DEPTH}")
        } else {
            format!("it is not JSON from byte {}", self.0 - line_start + 1)
        }
    }
}

/// The index of the token after what was read.
pub type Next = Result<usize, Fault>;

/// A string or a key.
pub struct Quoted {
    /// What stands between the quotes.
    pub range: Range<usize>,
    pub has_escapes: bool,
}

/// Reads values from the tokens of a block of lines. Each method takes the index of a token.
///
/// The last token must be an LF. No value takes that, so no index passes the end of the tokens.
pub struct Grammar<'a> {
    text: &'a [u8],
    bytes: &'a [u8],
    positions: &'a [u32],
}

impl<'a> Grammar<'a> {
    #[inline]
    pub fn new(text: &'a [u8], tokens: &'a Tokens) -> Grammar<'a> {
        Grammar { text, bytes: tokens.bytes(), positions: tokens.positions() }
    }

    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        self.bytes[at]
    }

    #[inline(always)]
    pub fn position(&self, at: usize) -> usize {
        self.positions[at] as usize
    }

    #[cold]
    pub fn fault(&self, at: usize) -> Fault {
        Fault(self.position(at))
    }

    /// The LF that ends the line of this token.
    pub fn end_of_line(&self, at: usize) -> usize {
        at + self.bytes[at..].iter().take_while(|&&byte| byte != b'\n').count()
    }

    /// Checks a value of any type, which lies in `depth` objects and arrays.
    #[inline(always)]
    pub fn skip_value(&self, at: usize, depth: usize) -> Next {
        match self.byte(at) {
            b'"' => self.string(at),
            b'{' | b'[' => self.skip_nested(at, depth),
            _ => self.word(at).map(|_| at + 1),
        }
    }

    /// This is apart from `skip_value` so that only nested values cost a call.
    #[inline(never)]
    fn skip_nested(&self, at: usize, depth: usize) -> Next {
        if self.byte(at) == b'{' {
            self.object(at, depth, |_, value| self.skip_value(value, depth + 1))
        } else {
            self.array(at, depth, |item| self.skip_value(item, depth + 1))
        }
    }

    /// Reads the object that starts with this `{`. `read_value` gets the first token of each key
    /// and of its value.
    #[inline(always)]
    pub fn object(
        &self,
        at: usize,
        depth: usize,
        mut read_value: impl FnMut(usize, usize) -> Next,
    ) -> Next {
        self.list(at, depth, b'}', |key| {
            let is_usual = self.bytes.get(key..key + 3) == Some(b"\"\":");
            let value = if is_usual { key + 3 } else { self.unusual_key(key)? };
            read_value(key, value)
        })
    }

    /// Reads a key and its colon, where the key has escapes or something is wrong.
    fn unusual_key(&self, at: usize) -> Next {
        if self.byte(at) != b'"' {
            return Err(self.fault(at));
        }
        let colon = self.string(at)?;
        if self.byte(colon) == b':' { Ok(colon + 1) } else { Err(self.fault(colon)) }
    }

    /// Reads the array that starts with this `[`.
    #[inline(always)]
    pub fn array(&self, at: usize, depth: usize, read_item: impl FnMut(usize) -> Next) -> Next {
        self.list(at, depth, b']', read_item)
    }

    /// Reads an opening bracket, any items with commas between them, and the closing bracket.
    #[inline(always)]
    fn list(
        &self,
        mut at: usize,
        depth: usize,
        closing: u8,
        mut read_item: impl FnMut(usize) -> Next,
    ) -> Next {
        if self.byte(at + 1) == closing {
            return Ok(at + 2);
        }
        if depth == MAX_DEPTH {
            return Err(Fault::TOO_DEEP);
        }
        loop {
            at = read_item(at + 1)?;
            if self.byte(at) != b',' {
                break;
            }
        }
        if self.byte(at) == closing { Ok(at + 1) } else { Err(self.fault(at)) }
    }

    /// Reads the string that starts with this quote.
    #[inline(always)]
    fn string(&self, at: usize) -> Next {
        if self.byte(at + 1) == b'"' { Ok(at + 2) } else { self.string_with_escapes(at) }
    }

    #[inline(never)]
    fn string_with_escapes(&self, opening: usize) -> Next {
        let mut at = opening + 1;
        loop {
            match self.byte(at) {
                b'"' => return Ok(at + 1),
                b'\n' => return Err(Fault(self.position(opening) + 1)),
                // This also refuses a control byte, which starts no escape.
                _ if escape_len(&self.text[self.position(at)..]).is_some() => at += 1,
                _ => return Err(self.fault(at)),
            }
        }
    }

    /// The string whose quotes are these two tokens.
    #[inline(always)]
    pub fn quoted(&self, opening: usize, closing: usize) -> Quoted {
        let range = self.position(opening) + 1..self.position(closing);
        Quoted { range, has_escapes: closing > opening + 1 }
    }

    /// The key of a member whose key and value start with these tokens.
    #[inline(always)]
    pub fn key(&self, key: usize, value: usize) -> Quoted {
        let colon = value - 1;
        self.quoted(key, colon - 1)
    }

    /// Checks the number or the keyword that is this one token, and returns where it lies.
    #[inline(always)]
    pub fn word(&self, at: usize) -> Result<Range<usize>, Fault> {
        let start = self.position(at);
        // Where a line has no value, this token is its LF, and may be the last.
        if let Some(&next) = self.positions.get(at + 1)
            && let Some(window) = self.text[start..].first_chunk()
            && is_plain_number(window, next as usize - start)
        {
            return Ok(start..next as usize);
        }
        Ok(start..self.end_of_any_word(at)?)
    }

    #[inline(never)]
    fn end_of_any_word(&self, at: usize) -> Result<usize, Fault> {
        let start = self.position(at);
        let rest = &self.text[start..];
        let Some(len) = number_len(rest).or_else(|| keyword_len(rest)) else {
            return Err(self.fault(at));
        };
        let end = start + len;
        // In `1abc` or `truest` the value ends before its token does.
        if end == self.position(at + 1) || matches!(rest[len], b' ' | b'\t') {
            Ok(end)
        } else {
            Err(Fault(end))
        }
    }
}

/// Whether the first `len` bytes are a number such as `120` or `0.25`, with no sign or exponent.
#[inline(always)]
fn is_plain_number(window: &[u8; 16], len: usize) -> bool {
    let digits = window::mask_of_digits(window);
    let whole_len = digits.trailing_ones() as usize;
    let has_whole_part = whole_len == 1 || (whole_len > 1 && window[0] != b'0');
    if whole_len == len {
        return has_whole_part;
    }
    let fraction_len = (digits >> (whole_len + 1)).trailing_ones() as usize;
    has_whole_part
        && window.get(whole_len) == Some(&b'.')
        && fraction_len > 0
        && whole_len + 1 + fraction_len == len
}

/// The length of the number that `text` starts with:
///
/// ```text
/// -? (0 | [1-9][0-9]*) (\.[0-9]+)? ([eE] [+-]? [0-9]+)?
/// ```
#[inline(always)]
fn number_len(text: &[u8]) -> Option<usize> {
    let mut end = usize::from(text.first() == Some(&b'-'));
    end = if text.get(end) == Some(&b'0') { end + 1 } else { end_of_digits(text, end)? };
    if text.get(end) == Some(&b'.') {
        end = end_of_digits(text, end + 1)?;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        let has_sign = matches!(text.get(end + 1), Some(b'+' | b'-'));
        end = end_of_digits(text, end + 1 + usize::from(has_sign))?;
    }
    Some(end)
}

/// The end of the digits from `start` on, of which there must be at least one.
#[inline(always)]
fn end_of_digits(text: &[u8], start: usize) -> Option<usize> {
    let count = text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    (count > 0).then_some(start + count)
}

/// The length of the keyword that `text` starts with.
#[inline(always)]
fn keyword_len(text: &[u8]) -> Option<usize> {
    // The last three are not in the RFC. Python writes them for floats that are no numbers.
    const KEYWORDS: [&[u8]; 6] = [b"null", b"true", b"false", b"NaN", b"Infinity", b"-Infinity"];
    KEYWORDS.into_iter().find(|keyword| text.starts_with(keyword)).map(<[u8]>::len)
}
