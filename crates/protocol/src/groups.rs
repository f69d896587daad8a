//! Sorted lines, seen as keys with their values.

use std::cmp::Ordering;
use std::io::{self, Read};

use crate::LineReader;
use crate::lines::find_near;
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
    key: Vec<u8>,
    position: Position,
    in_key_order: bool,
    in_line_order: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Start,
    /// On the first line of a group, whose value is yet to be lent out.
    FirstValue,
    Inside,
    /// On the first line of the following group.
    NextGroup,
    End,
}

impl<'a, R: Read> Groups<'a, R> {
    /// Groups the lines that `lines` has not yet lent out.
    pub fn new(lines: &'a mut LineReader<R>) -> Self {
        let (key, position) = (Vec::new(), Position::Start);
        Groups { lines, key, position, in_key_order: true, in_line_order: true }
    }

    /// The next key. Values of the last one that were not taken are skipped.
    #[inline]
    pub fn next_group(&mut self) -> io::Result<Option<Group<'_, 'a, R>>> {
        let first = self.position == Position::Start;
        if first && !self.lines.advance()? {
            self.position = Position::End;
        }
        while self.advance_in_group()? {}
        if self.position == Position::End {
            return Ok(None);
        }
        let (key, _) = split_key(self.lines.line());
        if !first {
            let (by_key, by_line) = both_orders(&self.key, key);
            self.in_key_order &= by_key.is_lt();
            self.in_line_order &= by_line.is_lt();
            if !self.in_key_order && !self.in_line_order {
                return Err(self.out_of_order(key));
            }
        }
        key.clone_into(&mut self.key);
        self.position = Position::FirstValue;
        Ok(Some(Group(self)))
    }

    #[inline]
    fn advance_in_group(&mut self) -> io::Result<bool> {
        self.position = match self.position {
            Position::FirstValue => Position::Inside,
            Position::Inside if !self.lines.advance()? => Position::End,
            Position::Inside => match self.lines.line().strip_prefix(&self.key[..]) {
                Some([] | [b'\t', ..]) => Position::Inside,
                _ => Position::NextGroup,
            },
            unchanged => unchanged,
        };
        Ok(self.position == Position::Inside)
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

/// How two keys compare alone, and with a tab after each.
#[inline]
fn both_orders(left: &[u8], right: &[u8]) -> (Ordering, Ordering) {
    let shared = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let (a, b) = (left.get(shared), right.get(shared));
    (a.cmp(&b), a.unwrap_or(&b'\t').cmp(b.unwrap_or(&b'\t')))
}

/// One key. Its values stream past and are never collected.
pub struct Group<'g, 'a, R>(&'g mut Groups<'a, R>);

impl<R: Read> Group<'_, '_, R> {
    /// The text before the first tab.
    #[inline]
    pub fn key(&self) -> &[u8] {
        &self.0.key
    }

    /// The text after the first tab of the group's next line.
    #[inline]
    pub fn next_value(&mut self) -> io::Result<Option<&[u8]>> {
        Ok(self.0.advance_in_group()?.then(|| self.value()))
    }

    /// The value that was lent out last. It lasts until the next call of [`Self::next_value`].
    #[inline]
    pub fn value(&self) -> &[u8] {
        self.0.lines.line().get(self.0.key.len() + 1..).unwrap_or_default()
    }

    /// The number of that value's line, from 1.
    pub fn line_number(&self) -> u64 {
        self.0.lines.line_number()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each key with up to `limit` of its values.
    fn grouped(text: &str, limit: usize) -> io::Result<Vec<String>> {
        let mut lines = LineReader::with_capacity(3, text.as_bytes());
        let (mut groups, mut found) = (Groups::new(&mut lines), Vec::new());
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
