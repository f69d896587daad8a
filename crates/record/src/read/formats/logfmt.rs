//! logfmt: lines of `key=value` and `key="a value"`, with spaces between the pairs.
//!
//! A quoted value has the escapes of a JSON string. A key that stands alone is `true`, and of two
//! equal keys the later holds.

use std::ops::Range;

use memchr::memchr2;

use super::json::{escape_len, push_string, push_unescaped};
use super::lines::{ABSENT, each_line};
use crate::read::batch::Batch;

#[derive(Default)]
pub struct Logfmt {
    /// The keys that are bound. A job uses few, so a search through a list beats a hash table.
    keys: Vec<Vec<u8>>,
}

impl Logfmt {
    /// Gives each row a field for this key's value, and returns that field's index.
    pub fn bind(&mut self, key: &str) -> usize {
        self.keys.iter().position(|known| known == key.as_bytes()).unwrap_or_else(|| {
            self.keys.push(key.into());
            self.keys.len() - 1
        })
    }

    pub(crate) fn parse(&self, block: &[u8], batch: &mut Batch) {
        each_line(block, batch, |line, batch| {
            for _ in &self.keys {
                batch.push_field(ABSENT);
            }
            let mut has_pair = false;
            for pair in Pairs::new(block, line) {
                let Pair { key, value } = pair.map_err(str::to_owned)?;
                has_pair |= !matches!(value, Value::Absent);
                let Some(index) = self.keys.iter().position(|known| known == key) else { continue };
                let field = match value {
                    Value::Plain(range) => range,
                    other => batch.add_decoded(block, |text| other.push(block, text)),
                };
                batch.set_field(index, field);
            }
            if has_pair { Ok(()) } else { Err("the line has no key=value".to_owned()) }
        });
    }
}

/// Gives `visit` each key of a line and its value, which is built in `buffer`, up to any fault.
pub fn each_pair(line: &[u8], buffer: &mut Vec<u8>, mut visit: impl FnMut(&[u8], &[u8])) {
    for Pair { key, value } in Pairs::new(line, 0..line.len()).map_while(Result::ok) {
        buffer.clear();
        value.push(line, buffer);
        visit(key, buffer);
    }
}

/// Appends a value as it is written after its `=`.
pub fn push_value(text: &[u8], into: &mut Vec<u8>) {
    if text.iter().any(|&byte| byte <= b' ' || b"\"=\\".contains(&byte)) {
        push_string(text, into);
    } else {
        into.extend_from_slice(text);
    }
}

/// Makes a written `value` that of this key in a valid line. A key that is absent comes last.
pub fn set(line: &mut Vec<u8>, key: &[u8], value: &[u8]) {
    let mut pairs = Pairs::new(line, 0..line.len());
    let mut old_pair = None;
    loop {
        let start = pairs.span_of(is_blank).end;
        let Some(Ok(pair)) = pairs.next() else { break };
        if pair.key == key {
            old_pair = Some(start..pairs.at);
        }
    }
    let replaced = old_pair.unwrap_or_else(|| {
        line.push(b' ');
        line.len()..line.len()
    });
    line.splice(replaced, key.iter().chain(b"=").chain(value).copied());
}

struct Pair<'a> {
    key: &'a [u8],
    value: Value,
}

/// Where a value lies in its block, without any quotes.
enum Value {
    /// The key stands alone.
    Absent,
    Plain(Range<usize>),
    Escaped(Range<usize>),
}

impl Value {
    /// Appends the true bytes.
    fn push(self, block: &[u8], into: &mut Vec<u8>) {
        match self {
            Value::Absent => into.extend(b"true"),
            Value::Plain(range) => into.extend_from_slice(&block[range]),
            Value::Escaped(range) => push_decoded(into, &block[range]),
        }
    }
}

/// Go writes a few escapes that JSON lacks, such as `\x00`. Those stay as they are written.
fn push_decoded(into: &mut Vec<u8>, mut text: &[u8]) {
    let mut valid = 0;
    while let Some(at) = memchr::memchr(b'\\', &text[valid..]) {
        valid += at;
        if let Some(len) = escape_len(&text[valid..]) {
            valid += len;
        } else {
            push_unescaped(into, &text[..valid]);
            into.push(b'\\');
            text = &text[valid + 1..];
            valid = 0;
        }
    }
    push_unescaped(into, text);
}

struct Pairs<'a> {
    /// The block from its start to the end of the line, so that positions are those in the block.
    text: &'a [u8],
    at: usize,
}

impl<'a> Iterator for Pairs<'a> {
    type Item = Result<Pair<'a>, &'static str>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.span_of(is_blank);
        (self.at < self.text.len()).then(|| self.pair())
    }
}

impl<'a> Pairs<'a> {
    fn new(block: &'a [u8], line: Range<usize>) -> Pairs<'a> {
        Pairs { text: &block[..line.end], at: line.start }
    }

    #[inline]
    fn pair(&mut self) -> Result<Pair<'a>, &'static str> {
        // A message with no key may stand in quotes, and then an `=` in it starts no value.
        let key = if self.text[self.at] == b'"' {
            let start = self.at;
            self.quoted()?;
            start..self.at
        } else {
            self.span_of(|byte| !is_blank(byte) && byte != b'=')
        };
        let key = &self.text[key];
        if self.text.get(self.at) != Some(&b'=') {
            return Ok(Pair { key, value: Value::Absent });
        }
        if key.is_empty() {
            return Err("an = has no key before it");
        }
        self.at += 1;
        let value = if self.text.get(self.at) == Some(&b'"') {
            self.quoted()?
        } else {
            Value::Plain(self.span_of(|byte| !is_blank(byte)))
        };
        Ok(Pair { key, value })
    }

    /// Reads from an opening quote to the end of the closing one.
    fn quoted(&mut self) -> Result<Value, &'static str> {
        self.at += 1;
        let start = self.at;
        let mut has_escapes = false;
        loop {
            let rest = self.text.get(self.at..).unwrap_or_default();
            self.at += memchr2(b'"', b'\\', rest).ok_or("a quote is not closed")?;
            if self.text[self.at] == b'"' {
                break;
            }
            has_escapes = true;
            self.at += 2;
        }
        let range = start..self.at;
        self.at += 1;
        if self.text.get(self.at).is_some_and(|&byte| !is_blank(byte) && byte != b'=') {
            return Err("text follows a closing quote");
        }
        Ok(if has_escapes { Value::Escaped(range) } else { Value::Plain(range) })
    }

    #[inline]
    fn span_of(&mut self, is_wanted: impl Fn(u8) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|&&byte| is_wanted(byte)).count();
        start..self.at
    }
}

#[inline]
fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}
