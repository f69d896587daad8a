//! The rarer dialects of TSV and CSV: backslash escapes, runs of blanks as the delimiter, and CSV
//! with comments.
//!
//! They come in any combination, so this parser walks the bytes one by one. That keeps their rules
//! out of the vector scans of [`tsv`](super::tsv) and [`csv`](super::csv).

use std::io;

use super::carry::Carry;
use super::csv::STRAY_TEXT;
use crate::read::batch::Batch;
use crate::read::location::line_number;
use crate::table::description::Description;
use crate::table::format::{Delimiter, Format};

const QUOTE: u8 = b'"';
const BACKSLASH: u8 = b'\\';

/// What MySQL and PostgreSQL write for NULL.
pub const NULL: &str = "\\N";

pub struct Dialect {
    rules: Rules,
    pub carry: Carry,
    /// Scratch space for the true bytes of the fields that have quotes or escapes.
    decoded: Vec<u8>,
}

struct Rules {
    delimiter: Delimiter,
    has_quotes: bool,
    has_escapes: bool,
    comment: Option<Vec<u8>>,
    /// For each byte, whether it may end a field that is not in quotes, or start an escape there.
    is_special: [bool; 256],
}

impl Dialect {
    /// Whether the table is in one of these dialects.
    pub fn is_needed(table: &Description) -> bool {
        table.has_backslash_escapes()
            || table.delimiter() == Delimiter::Whitespace
            || (table.format() == Format::Csv && table.comment().is_some())
    }

    pub fn new(table: &Description) -> Dialect {
        let mut rules = Rules {
            delimiter: table.delimiter(),
            has_quotes: table.format() == Format::Csv,
            has_escapes: table.has_backslash_escapes(),
            comment: table.comment().map(Vec::from),
            is_special: [false; 256],
        };
        rules.is_special = std::array::from_fn(|byte| {
            let byte = byte as u8;
            rules.is_delimiter(byte) || b"\r\n".contains(&byte) || rules.starts_escape(byte)
        });
        Dialect { rules, carry: Carry::default(), decoded: Vec::new() }
    }

    pub fn parse(&mut self, block: &[u8], batch: &mut Batch) -> io::Result<()> {
        batch.begin_pairs();
        if !self.carry.join(block, &mut batch.copy)? {
            return Ok(());
        }
        let mut text = std::mem::take(&mut batch.copy);
        self.decoded.clear();
        let mut records =
            Records { rules: &self.rules, text: &text, at: 0, decoded: &mut self.decoded };
        while records.at < text.len() {
            let start = records.at;
            if records.add_next(batch).is_none() {
                batch.drop_row();
                self.carry.keep(&text[start..]);
                break;
            }
        }
        batch.lines = line_number(&text, text.len() - self.carry.bytes()) - 1;
        text.extend_from_slice(&self.decoded);
        batch.copy = text;
        Ok(())
    }
}

impl Rules {
    #[inline]
    fn is_delimiter(&self, byte: u8) -> bool {
        match self.delimiter {
            Delimiter::Byte(delimiter) => byte == delimiter,
            Delimiter::Whitespace => byte == b' ' || byte == b'\t',
        }
    }

    #[inline]
    fn starts_escape(&self, byte: u8) -> bool {
        self.has_escapes && byte == BACKSLASH
    }

    /// The length of the line ending with which `text` starts, if it starts with one.
    #[inline]
    fn ending_len(&self, text: &[u8]) -> Option<usize> {
        match text {
            [b'\n', ..] => Some(1),
            [b'\r', b'\n', ..] => Some(2),
            // MySQL neither escapes nor quotes a CR in a field.
            [b'\r', ..] if self.has_quotes || !self.has_escapes => Some(1),
            _ => None,
        }
    }
}

/// A cursor over the records of a text. Its methods return `None` if the text ends inside one.
struct Records<'a> {
    rules: &'a Rules,
    text: &'a [u8],
    at: usize,
    /// These bytes will follow `text` in the batch.
    decoded: &'a mut Vec<u8>,
}

impl Records<'_> {
    fn add_next(&mut self, batch: &mut Batch) -> Option<()> {
        let start = self.at;
        batch.begin_row(start..start);
        let is_comment =
            self.rules.comment.as_ref().is_some_and(|text| self.rest().starts_with(text));
        let mut has_stray_text = false;
        if is_comment {
            self.skip_to_ending()?;
        } else {
            self.add_fields(batch, &mut has_stray_text)?;
        }
        let line = start..self.at;
        self.at += self.rules.ending_len(self.rest())?;
        batch.set_line(line.clone());

        if has_stray_text {
            batch.reject_row(STRAY_TEXT.to_owned());
        } else if is_comment || self.is_blank(&self.text[line]) {
            batch.drop_row();
        } else {
            batch.end_row();
        }
        Some(())
    }

    /// Stops at the line ending after the last field.
    fn add_fields(&mut self, batch: &mut Batch, has_stray_text: &mut bool) -> Option<()> {
        let is_aligned = self.rules.delimiter == Delimiter::Whitespace;
        loop {
            if is_aligned {
                self.at += self.rest().iter().position(|&byte| !self.rules.is_delimiter(byte))?;
                if self.is_at_ending() {
                    return Some(());
                }
            }
            self.add_field(batch, has_stray_text)?;
            if self.is_at_ending() {
                return Some(());
            }
            self.at += 1;
        }
    }

    /// Stops at the delimiter or the line ending after the field.
    fn add_field(&mut self, batch: &mut Batch, has_stray_text: &mut bool) -> Option<()> {
        let start = self.at;
        let decoded_start = self.decoded.len();
        if self.skip_opening_quote() {
            self.decode_quoted()?;
            let after_quote = self.at;
            self.skip_to_end_of_field()?;
            *has_stray_text |= self.text[after_quote..self.at].iter().any(|&byte| byte != b' ');
        } else {
            self.skip_plain()?;
            if self.is_at_end_of_field() {
                batch.push_field(start..self.at);
                return Some(());
            }
            self.at = start;
            self.decode_unquoted()?;
            if self.text[start..self.at] == *NULL.as_bytes() {
                self.decoded.truncate(decoded_start);
            }
        }
        batch.push_field(self.text.len() + decoded_start..self.text.len() + self.decoded.len());
        Some(())
    }

    /// As in plain CSV, spaces may stand before the quote.
    fn skip_opening_quote(&mut self) -> bool {
        let is_padding = |&&byte: &&u8| byte == b' ' && !self.rules.is_delimiter(byte);
        if !self.rules.has_quotes {
            return false;
        }
        let quote = self.at + self.rest().iter().take_while(is_padding).count();
        let is_quoted = self.text.get(quote) == Some(&QUOTE);
        if is_quoted {
            self.at = quote + 1;
        }
        is_quoted
    }

    /// Stops after the closing quote.
    fn decode_quoted(&mut self) -> Option<()> {
        loop {
            match *self.rest() {
                [] => return None,
                [QUOTE, QUOTE, ..] => {
                    self.at += 1;
                    self.decode_byte();
                }
                [QUOTE, ..] => {
                    self.at += 1;
                    return Some(());
                }
                [byte, ..] if self.rules.starts_escape(byte) => self.decode_escape()?,
                _ => self.decode_byte(),
            }
        }
    }

    fn decode_unquoted(&mut self) -> Option<()> {
        while !self.is_at_end_of_field() {
            if self.rules.starts_escape(*self.rest().first()?) {
                self.decode_escape()?;
            } else {
                self.decode_byte();
            }
        }
        Some(())
    }

    /// Knows all that MySQL, PostgreSQL and Tabmill write. None of them puts a backslash before any
    /// other letter or digit, so one that stands there is kept, as in `C:\data`.
    fn decode_escape(&mut self) -> Option<()> {
        let (bytes, len): (&[u8], usize) = match &self.text[self.at + 1..] {
            [] => return None,
            [b'0', ..] => (b"\0", 2),
            [b'b', ..] => (b"\x08", 2),
            [b'f', ..] => (b"\x0C", 2),
            [b'n', ..] => (b"\n", 2),
            [b'r', ..] => (b"\r", 2),
            [b't', ..] => (b"\t", 2),
            [b'v', ..] => (b"\x0B", 2),
            [b'Z', ..] => (b"\x1A", 2),
            [b'\r', b'\n', ..] => (b"\r\n", 3),
            [byte, ..] if byte.is_ascii_alphanumeric() || !byte.is_ascii() => (b"\\", 1),
            [byte, ..] => (std::slice::from_ref(byte), 2),
        };
        self.decoded.extend_from_slice(bytes);
        self.at += len;
        Some(())
    }

    #[inline]
    fn decode_byte(&mut self) {
        self.decoded.push(self.text[self.at]);
        self.at += 1;
    }

    #[inline]
    fn skip_plain(&mut self) -> Option<()> {
        self.at += self.rest().iter().position(|&byte| self.rules.is_special[usize::from(byte)])?;
        Some(())
    }

    fn skip_to_end_of_field(&mut self) -> Option<()> {
        while !self.is_at_end_of_field() {
            self.rest().first()?;
            self.at += 1;
        }
        Some(())
    }

    fn skip_to_ending(&mut self) -> Option<()> {
        while !self.is_at_ending() {
            self.rest().first()?;
            self.at += 1;
        }
        Some(())
    }

    #[inline]
    fn is_at_end_of_field(&self) -> bool {
        self.rest().first().is_some_and(|&byte| self.rules.is_delimiter(byte))
            || self.is_at_ending()
    }

    #[inline]
    fn is_at_ending(&self) -> bool {
        self.rules.ending_len(self.rest()).is_some()
    }

    #[inline]
    fn rest(&self) -> &[u8] {
        &self.text[self.at..]
    }

    /// In TSV a line of delimiters is a row of empty fields, but in CSV it is a blank row.
    fn is_blank(&self, line: &[u8]) -> bool {
        if self.rules.has_quotes || self.rules.delimiter == Delimiter::Whitespace {
            line.iter().all(|&byte| byte == b' ' || self.rules.is_delimiter(byte))
        } else {
            line.is_empty()
        }
    }
}
