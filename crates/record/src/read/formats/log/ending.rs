//! The ways to find where one value ends, by looking at that value alone.
//!
//! Most values end at the first place where their suffix, the fixed text after them, stands. The
//! other ways are for a value that has no quotes and is known to hold that text itself.

use bstr::ByteSlice;

use super::piece::Form;

/// What stands between the items of a list. nginx writes the second for an internal redirect.
pub const JOINTS: [&[u8]; 2] = [b", ", b" : "];

/// Among the marks of a time, the space that pads a number only if it has one digit.
const PADDING: u8 = 0;

#[derive(PartialEq)]
pub enum Ending {
    AtSuffix,
    /// At the first suffix that is no part of one of the [`JOINTS`].
    AfterList,
    /// After the protocol of a request line.
    AfterRequest,
    /// After a time that has these marks between its words and numbers.
    AfterTime(Vec<u8>),
    /// The next value follows with no text between, as in `%U%q`. It starts with this byte, or is
    /// empty.
    BeforeNext(u8),
}

impl Ending {
    pub fn new(form: &Form, suffix: &[u8]) -> Ending {
        match (form, suffix) {
            (_, [] | [b'"', ..]) => Ending::AtSuffix,
            (Form::Numbers | Form::Addresses, _) | (Form::Text, b",") => Ending::AfterList,
            (Form::Request, _) => Ending::AfterRequest,
            (Form::Time(format), [first, ..]) => {
                let marks = marks_of_time(format);
                if marks.iter().any(|&mark| is_mark(*first, mark)) {
                    Ending::AfterTime(marks)
                } else {
                    Ending::AtSuffix
                }
            }
            _ => Ending::AtSuffix,
        }
    }

    /// The length of the value at the start of `rest`, if its end can be told.
    pub fn find(&self, rest: &[u8], suffix: &[u8]) -> Option<usize> {
        match self {
            Ending::AtSuffix => find_suffix(rest, suffix),
            Ending::AfterList => end_of_list(rest, suffix),
            Ending::AfterRequest => end_of_request(rest, suffix),
            Ending::AfterTime(marks) => match length_of_time(rest, marks) {
                Some(len) if len == rest.len() => None,
                Some(len) if starts_like(&rest[len..], suffix) => Some(len),
                _ => find_suffix(rest, suffix),
            },
            Ending::BeforeNext(start) => {
                Some(cut_before(*start, &rest[..find_suffix(rest, suffix)?]))
            }
        }
    }
}

/// Where `suffix` first stands in `rest`. The line may end partway through it.
#[inline(always)]
pub fn find_suffix(rest: &[u8], suffix: &[u8]) -> Option<usize> {
    let Some(&first) = suffix.first() else { return Some(rest.len()) };
    memchr::memchr_iter(first, rest).find(|&at| {
        let is_escaped_quote = first == b'"' && ends_in_escape(&rest[..at]);
        !is_escaped_quote && starts_like(&rest[at..], suffix)
    })
}

/// The length of the first of two neighbouring values, if the second starts with this byte.
pub fn cut_before(start: u8, both: &[u8]) -> usize {
    both.find_byte(start).unwrap_or(both.len())
}

/// Whether two texts are equal as far as the shorter one goes.
#[inline]
fn starts_like(text: &[u8], suffix: &[u8]) -> bool {
    text.iter().zip(suffix).all(|(byte, wanted)| byte == wanted)
}

/// Whether `text` ends in a backslash that is not itself escaped.
#[inline]
fn ends_in_escape(text: &[u8]) -> bool {
    let backslashes = text.iter().rev().take_while(|&&byte| byte == b'\\').count();
    backslashes % 2 == 1
}

fn end_of_list(rest: &[u8], suffix: &[u8]) -> Option<usize> {
    let mut at = 0;
    while at < rest.len() {
        // A suffix such as `, rt=` starts with a joint itself, and must still be found.
        let is_joint = |joint: &&[u8]| rest[at..].starts_with(joint) && !suffix.starts_with(joint);
        match JOINTS.into_iter().find(is_joint) {
            Some(joint) => at += joint.len(),
            None if starts_like(&rest[at..], suffix) => return Some(at),
            None => at += 1,
        }
    }
    None
}

fn end_of_request(rest: &[u8], suffix: &[u8]) -> Option<usize> {
    if let Some((method, after_method)) = rest.split_once_str(" ")
        && let Some((_, from_protocol)) = after_method.split_once_str(" ")
        && is_method(method)
        && from_protocol.starts_with(b"HTTP/")
    {
        return Some(rest.len() - from_protocol.len() + find_suffix(from_protocol, suffix)?);
    }
    // A client may send any number of words, so a space does not show where they end.
    let len = find_suffix(rest, suffix)?;
    let is_absent = matches!(&rest[..len], b"" | b"-");
    (is_absent || suffix != b" ").then_some(len)
}

pub fn is_method(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_uppercase)
}

/// The spaces and the punctuation that `strftime` writes for a format in the C locale.
fn marks_of_time(format: &str) -> Vec<u8> {
    let mut marks = Vec::new();
    let mut bytes = format.bytes();
    while let Some(byte) = bytes.next() {
        if byte != b'%' {
            marks.extend(Some(byte).filter(|&byte| !is_in_word(byte)));
            continue;
        }
        let mut modifiers = Vec::new();
        let code = bytes.find(|&byte| {
            let is_modifier = byte.is_ascii_digit() || b"-_^#:EO".contains(&byte);
            modifiers.extend(is_modifier.then_some(byte));
            !is_modifier
        });
        marks.extend_from_slice(match code {
            Some(b'c') => &[b' ', b' ', PADDING, b' ', b':', b':', b' '],
            Some(b'D' | b'x') => b"//",
            Some(b'F') => b"--",
            Some(b'T' | b'X') => b"::",
            Some(b'R') => b":",
            Some(b'r') => b":: ",
            Some(b'z') if modifiers == b":" => b"+:",
            Some(b'z') => b"+",
            Some(b't') => b"\t",
            Some(b'%') => b"%",
            Some(b'e' | b'k' | b'l') => &[PADDING],
            _ if modifiers == b"_" => &[PADDING],
            _ => b"",
        });
    }
    marks
}

/// The length of the time at the start of `rest`, if that has these marks.
fn length_of_time(rest: &[u8], marks: &[u8]) -> Option<usize> {
    let end_of_word = |at: usize| at + rest[at..].iter().take_while(|&&it| is_in_word(it)).count();
    let mut at = 0;
    for &mark in marks {
        if mark == PADDING {
            at += usize::from(rest.get(at) == Some(&b' '));
            continue;
        }
        at = end_of_word(at);
        if !is_mark(*rest.get(at)?, mark) {
            return None;
        }
        at += 1;
    }
    Some(end_of_word(at))
}

/// The mark `+` stands for either sign of a zone.
fn is_mark(byte: u8, mark: u8) -> bool {
    byte == mark || (mark == b'+' && byte == b'-')
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}
