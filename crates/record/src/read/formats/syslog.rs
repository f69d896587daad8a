//! Syslog, as rsyslog and `journalctl` write it and as RFC 3164 and RFC 5424 send it.
//!
//! ```text
//! Mar  4 10:00:00 web1 sshd[12]: Closed by peer
//! 2024-03-04T10:00:00.123+01:00 web1 sshd[12]: Closed by peer
//! <38>1 2024-03-04T10:00:00Z web1 sshd 12 - - Closed by peer
//! ```

use std::ops::Range;

use protocol::BOM;

use super::lines::each_line;
use crate::read::batch::Batch;

pub const NAMES: [&str; 5] = ["time", "host", "program", "pid", "message"];

/// What RFC 5424 writes for a part that has no value.
const NIL: &[u8] = b"-";

type Fields = [Range<usize>; NAMES.len()];

pub fn parse(block: &[u8], batch: &mut Batch) {
    each_line(block, batch, |line, batch| {
        let cursor = Cursor { text: &block[..line.end], at: line.start };
        let fields = cursor.fields().ok_or("the line does not start with a time and a host")?;
        fields.into_iter().for_each(|field| batch.push_field(field));
        Ok(())
    });
}

/// A position in one line. A method returns `None` if the text does not fit.
struct Cursor<'a> {
    /// The block from its start to the end of the line, so that positions are those in the block.
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    fn fields(mut self) -> Option<Fields> {
        if self.skip(b"<") {
            self.span_of(|byte| byte.is_ascii_digit());
            self.skip(b">").then_some(())?;
            if self.skip(b"1 ") {
                return self.fields_of_rfc_5424();
            }
        }
        let time = self.time()?;
        let mut host = self.at..self.at;
        // A local message may lack the host, and then its tag follows the time.
        if !self.is_at_tag() {
            host = self.word()?;
        }
        let (program, pid) =
            if self.is_at_tag() { self.tag() } else { (self.at..self.at, self.at..self.at) };
        Some([time, host, program, pid, self.at..self.text.len()])
    }

    fn fields_of_rfc_5424(mut self) -> Option<Fields> {
        let time = self.word_or_nil()?;
        let host = self.word_or_nil()?;
        let program = self.word_or_nil()?;
        let pid = self.word_or_nil()?;
        let _message_id = self.word()?;
        // Structured data has no column, so it stays at the start of the message.
        if self.rest() == NIL || self.rest().starts_with(b"- ") {
            self.word();
            self.skip(BOM);
        }
        Some([time, host, program, pid, self.at..self.text.len()])
    }

    /// Only the shape is checked here. A job that uses the column as a time reads its value.
    fn time(&mut self) -> Option<Range<usize>> {
        let first = self.word()?;
        let last = match self.text[first.clone()] {
            [_, _, _, _, b'-', _, _, b'-', _, _, b'T', ..] => return Some(first),
            [_, _, _, _, b'-', _, _, b'-', _, _] => self.word()?,
            [initial, _, _] if initial.is_ascii_alphabetic() => {
                self.span_of(|byte| byte == b' ');
                let day = self.word()?;
                self.text[day].iter().all(u8::is_ascii_digit).then_some(())?;
                self.word()?
            }
            _ => return None,
        };
        let is_time_of_day = matches!(self.text[last.clone()], [_, _, b':', _, _, b':', _, _, ..]);
        is_time_of_day.then_some(first.start..last.end)
    }

    /// Whether the next word is a tag, such as `cron:` or `sshd[12]:`. An IPv6 address can end in a
    /// colon too, but then in two.
    fn is_at_tag(&self) -> bool {
        let word = self.rest().split(|&byte| byte == b' ').next().unwrap_or_default();
        let has_pid = word.ends_with(b"]") && word.contains(&b'[') && !word.starts_with(b"[");
        has_pid || (word.ends_with(b":") && !word.ends_with(b"::"))
    }

    /// Reads a tag as its program and its pid.
    fn tag(&mut self) -> (Range<usize>, Range<usize>) {
        let word = self.word().unwrap_or_default();
        let tag = &self.text[word.clone()];
        let tag = tag.strip_suffix(b":").unwrap_or(tag);
        let end = word.start + tag.len();
        match tag.iter().rposition(|&byte| byte == b'[').filter(|_| tag.ends_with(b"]")) {
            Some(bracket) => (word.start..word.start + bracket, word.start + bracket + 1..end - 1),
            None => (word.start..end, end..end),
        }
    }

    fn word_or_nil(&mut self) -> Option<Range<usize>> {
        let word = self.word()?;
        Some(if self.text[word.clone()] == *NIL { word.start..word.start } else { word })
    }

    /// Reads up to a space or the end of the line, and moves past that space.
    fn word(&mut self) -> Option<Range<usize>> {
        let word = self.span_of(|byte| byte != b' ');
        self.skip(b" ");
        (!word.is_empty()).then_some(word)
    }

    fn span_of(&mut self, is_wanted: impl Fn(u8) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| is_wanted(byte)).count();
        start..self.at
    }

    /// Moves past `text` if it comes next, and says whether it did.
    fn skip(&mut self, text: &[u8]) -> bool {
        let is_next = self.rest().starts_with(text);
        if is_next {
            self.at += text.len();
        }
        is_next
    }

    fn rest(&self) -> &[u8] {
        &self.text[self.at..]
    }
}
