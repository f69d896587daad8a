//! A reducer's view of its input: sorted lines, seen as keys with their values.
//!
//! Streaming hands a reducer plain lines, and leaves it to notice where one key ends and the next
//! begins. Only the current key is copied. Its values stream past, so a group may be of any size.

use std::io::{self, Read};

use crate::lines::LineReader;
use crate::search::find_near;
use crate::text::excerpt;

/// Cuts a line at its first tab. Without a tab, the whole line is the key.
#[inline]
pub fn split_key(line: &[u8]) -> (&[u8], &[u8]) {
    match find_near(b'\t', line) {
        Some(tab) => (&line[..tab], &line[tab + 1..]),
        None => (line, &[]),
    }
}

/// Yields each run of lines that share a key, and fails at a key that is out of order.
///
/// Hadoop sorts keys and `LC_ALL=C sort` sorts lines, which differ where a key holds a byte below
/// the tab. Either order is accepted.
pub struct Groups<'a, R> {
    lines: &'a mut LineReader<R>,
    /// The current group's key. It is a copy, because the reader reuses its buffer.
    key: Vec<u8>,
    position: Position,
    /// The orders that all keys so far have kept.
    orders: Orders,
}

/// Which line the reader stands on.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// No line has been read.
    Start,
    /// On the first line of the current group, whose value is yet to be lent out.
    FirstValue,
    /// On a line of the current group whose value has been lent out.
    Inside,
    /// On the first line of the following group.
    NextGroup,
    /// Past the last line.
    End,
}

/// The two orders in which keys may ascend.
struct Orders {
    /// Hadoop's order, which compares the keys alone.
    by_key: bool,
    /// The order of `sort`, which compares each key with the tab that follows it.
    by_line: bool,
}

impl Orders {
    /// Rules out each order in which `next` does not follow `previous`. Says whether one is left.
    #[inline]
    fn admit(&mut self, previous: &[u8], next: &[u8]) -> bool {
        let shared = previous.iter().zip(next).take_while(|(a, b)| a == b).count();
        // These are the first bytes that differ. A key that ends here has `None`, which is least.
        let previous_byte = previous.get(shared);
        let next_byte = next.get(shared);
        self.by_key &= previous_byte < next_byte;
        self.by_line &= previous_byte.unwrap_or(&b'\t') < next_byte.unwrap_or(&b'\t');
        self.by_key || self.by_line
    }
}

impl<'a, R: Read> Groups<'a, R> {
    /// Groups the lines that `lines` has not yet lent out.
    pub fn new(lines: &'a mut LineReader<R>) -> Self {
        Groups {
            lines,
            key: Vec::new(),
            position: Position::Start,
            orders: Orders { by_key: true, by_line: true },
        }
    }

    /// The next key. Values of the last one that were not taken are skipped.
    #[inline]
    pub fn next_group(&mut self) -> io::Result<Option<Group<'_, 'a, R>>> {
        let is_first = self.position == Position::Start;
        if is_first && !self.lines.advance()? {
            self.position = Position::End;
        }
        while self.advance_in_group()? {}
        if self.position == Position::End {
            return Ok(None);
        }
        let (key, _) = split_key(self.lines.line());
        if !is_first && !self.orders.admit(&self.key, key) {
            return Err(self.out_of_order(key));
        }
        key.clone_into(&mut self.key);
        self.position = Position::FirstValue;
        Ok(Some(Group { groups: self }))
    }

    /// Moves to the current group's next value, and says whether there is one.
    #[inline]
    fn advance_in_group(&mut self) -> io::Result<bool> {
        match self.position {
            Position::FirstValue => self.position = Position::Inside,
            Position::Inside => {
                if !self.lines.advance()? {
                    self.position = Position::End;
                } else if !self.line_has_current_key() {
                    self.position = Position::NextGroup;
                }
            }
            Position::Start | Position::NextGroup | Position::End => {}
        }
        Ok(self.position == Position::Inside)
    }

    /// Comparing the line's start with the key spares a search for its tab.
    #[inline]
    fn line_has_current_key(&self) -> bool {
        matches!(self.lines.line().strip_prefix(&self.key[..]), Some([] | [b'\t', ..]))
    }

    #[cold]
    fn out_of_order(&self, key: &[u8]) -> io::Error {
        let problem = format!(
            "line {}: key {} comes after {}, so the input is not sorted; \
             put `LC_ALL=C sort` before this command",
            self.lines.line_number(),
            excerpt(key),
            excerpt(&self.key),
        );
        io::Error::new(io::ErrorKind::InvalidData, problem)
    }
}

/// One key. Its values stream past and are never collected.
pub struct Group<'g, 'a, R> {
    groups: &'g mut Groups<'a, R>,
}

impl<R: Read> Group<'_, '_, R> {
    /// The text before the first tab.
    #[inline]
    pub fn key(&self) -> &[u8] {
        &self.groups.key
    }

    /// The text after the first tab of the group's next line.
    #[inline]
    pub fn next_value(&mut self) -> io::Result<Option<&[u8]>> {
        if self.groups.advance_in_group()? { Ok(Some(self.value())) } else { Ok(None) }
    }

    /// The value that was lent out last. It lasts until the next call of [`Self::next_value`].
    #[inline]
    pub fn value(&self) -> &[u8] {
        let after_tab = self.groups.key.len() + 1;
        self.groups.lines.line().get(after_tab..).unwrap_or_default()
    }

    /// The number of that value's line, from 1.
    pub fn line_number(&self) -> u64 {
        self.groups.lines.line_number()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each key with up to `limit` of its values.
    fn grouped(text: &str, limit: usize) -> io::Result<Vec<String>> {
        let mut lines = LineReader::with_capacity(3, text.as_bytes());
        let mut groups = Groups::new(&mut lines);
        let mut found = Vec::new();
        while let Some(mut group) = groups.next_group()? {
            let mut row = group.key().to_vec();
            for _ in 0..limit {
                if let Some(value) = group.next_value()? {
                    row.extend([b"|", value].concat());
                }
            }
            found.push(String::from_utf8(row).unwrap());
        }
        Ok(found)
    }

    #[test]
    fn values_stream_under_their_key() {
        let text = "\t0\na\na\t1\t2\nab\t3\nab\t4";
        assert_eq!(grouped(text, 9).unwrap(), ["|0", "a||1\t2", "ab|3|4"]);
        assert_eq!(grouped(text, 0).unwrap(), ["", "a", "ab"]);
        assert!(grouped("", 9).unwrap().is_empty());
    }

    #[test]
    fn either_order_is_accepted_but_not_a_mix() {
        assert!(grouped("a\t1\na\x01\t1\n", 1).is_ok());
        assert!(grouped("a\x01\t1\na\t1\n", 1).is_ok());
        assert!(grouped("a\t1\na\x01\t1\na\t1\n", 1).is_err());
        let message = grouped("b\t1\na\t1\n", 1).unwrap_err().to_string();
        assert!(message.contains("line 2") && message.contains("LC_ALL=C sort"));
    }
}
