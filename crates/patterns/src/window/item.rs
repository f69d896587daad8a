//! The items that a window sorts.
//!
//! ```text
//! group<TAB>order<TAB>row<NUL>value<NUL>value...   a row, with a value for each item of --add
//! group<TAB><NUL>index<NUL>sum                     a partial sum for the share at this index
//! ```
//!
//! The group and the order are [keys](record::key), whose bytes are all above the tab. A NUL is
//! below any other byte, so sums come before their group's rows, and rows with equal keys sort by
//! their own bytes. To keep that so, the two lowest bytes are escaped in rows and values.

use std::ops::Range;

use memchr::{memchr, memchr2};
use record::{Decimal, parse_count, push_count};

const END: u8 = 0;
/// It stands before a byte up to itself, which is then written as one more than it is.
const ESCAPE: u8 = 1;

/// Starts an item. An order, which may be empty, or a sum must follow.
#[inline(always)]
pub fn push_group(item: &mut Vec<u8>, group: &[u8]) {
    item.extend_from_slice(group);
    item.push(b'\t');
}

/// Ends the order, and appends the row.
#[inline(always)]
pub fn push_row(item: &mut Vec<u8>, row: &[u8]) {
    item.push(b'\t');
    push_escaped(item, row);
}

#[inline(always)]
pub fn push_value(item: &mut Vec<u8>, value: &[u8]) {
    item.push(END);
    push_escaped(item, value);
}

/// As [`push_value`]. A missing number is empty.
#[inline(always)]
pub fn push_number(item: &mut Vec<u8>, number: Option<&Decimal>) {
    item.push(END);
    if let Some(number) = number {
        number.write(item);
    }
}

pub fn push_sum(item: &mut Vec<u8>, index: usize, sum: &Decimal) {
    item.push(END);
    push_count(item, index as u64);
    push_number(item, Some(sum));
}

#[inline(always)]
fn push_escaped(item: &mut Vec<u8>, mut text: &[u8]) {
    while let Some(at) = memchr2(END, ESCAPE, text) {
        item.extend_from_slice(&text[..at]);
        item.extend([ESCAPE, text[at] + 1]);
        text = &text[at + 1..];
    }
    item.extend_from_slice(text);
}

/// Appends the row or the value that a piece of an item stands for.
#[inline(always)]
pub fn push_unescaped(into: &mut Vec<u8>, mut piece: &[u8]) {
    while let Some(at) = memchr(ESCAPE, piece)
        && let Some(raised) = piece.get(at + 1)
    {
        into.extend_from_slice(&piece[..at]);
        into.push(raised.wrapping_sub(1));
        piece = &piece[at + 2..];
    }
    into.extend_from_slice(piece);
}

/// An item's group, and all that follows it.
#[inline(always)]
pub fn split_group(item: &[u8]) -> (&[u8], &[u8]) {
    protocol::split_key(item)
}

/// A text that sorts after all items of this item's group, and before those of any later group.
pub fn end_of_group(item: &[u8]) -> Vec<u8> {
    [split_group(item).0, &[b'\t' + 1]].concat()
}

/// Reads what follows the group as the index of a share and a partial sum, if it is that.
#[inline(always)]
pub fn read_sum(rest: &[u8]) -> Option<(usize, Decimal)> {
    let mut pieces = rest.strip_prefix(&[END])?.split(|&byte| byte == END);
    Some((parse_count(pieces.next()?)? as usize, Decimal::parse_sum(pieces.next()?)?))
}

/// A copy of a row's item without its group. It is used again for later rows.
#[derive(Default)]
pub struct HeldRow {
    text: Vec<u8>,
    /// Where the order, the row and each value lie in `text`.
    pieces: Vec<Range<usize>>,
}

impl HeldRow {
    /// Takes what follows an item's group. Returns `None` unless that has so many values.
    #[inline(always)]
    pub fn fill(&mut self, rest: &[u8], value_count: usize) -> Option<()> {
        let order_len = protocol::split_key(rest).0.len();
        let row_end = memchr(END, rest).filter(|&end| end > order_len)?;
        self.pieces.clear();
        self.pieces.extend([0..order_len, order_len + 1..row_end]);

        let mut start = row_end + 1;
        for value in rest[start..].split(|&byte| byte == END) {
            self.pieces.push(start..start + value.len());
            start += value.len() + 1;
        }
        rest.clone_into(&mut self.text);
        (self.pieces.len() == 2 + value_count).then_some(())
    }

    #[inline(always)]
    pub fn order(&self) -> &[u8] {
        &self.text[self.pieces[0].clone()]
    }

    /// It is still escaped, as are the values.
    #[inline(always)]
    pub fn row(&self) -> &[u8] {
        &self.text[self.pieces[1].clone()]
    }

    #[inline(always)]
    pub fn value(&self, index: usize) -> &[u8] {
        &self.text[self.pieces[2 + index].clone()]
    }

    #[inline(always)]
    pub fn number(&self, index: usize) -> Option<Decimal> {
        let text = self.value(index);
        if text.is_empty() { None } else { Decimal::parse_sum(text) }
    }

    #[inline(always)]
    pub fn memory(&self) -> usize {
        size_of::<HeldRow>()
            + self.text.capacity()
            + self.pieces.capacity() * size_of::<Range<usize>>()
    }
}
