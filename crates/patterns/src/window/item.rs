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

use std::ops::RangeInclusive;

use protocol::window;
use record::{Decimal, Key, Spans, WINDOW, parse_count, push_count};

const END: u8 = 0;
/// It stands before a byte up to itself, which is then written as one more than it is.
const ESCAPE: u8 = 1;

/// A held row may keep so much more room than twice its length.
const SPARE_BYTES: usize = 128;

/// Starts an item. An order, which may be empty, or a sum must follow.
#[inline(always)]
pub fn push_group(item: &mut Vec<u8>, group: &[u8]) {
    item.extend_from_slice(group);
    item.push(b'\t');
}

/// Whether rows and values are escaped. Few hold a byte that needs it, so a batch of items is first
/// written without, and [checked](needs_escapes) as a whole.
#[derive(Clone, Copy, PartialEq)]
pub enum Escapes {
    Off,
    On,
}

/// Whether items that were written without escapes, and have so many values in all, need some.
#[inline]
pub fn needs_escapes(items: Spans, value_count: usize) -> bool {
    let len = items.spans.last().map_or(0, |&[_, end]| end as usize);
    // The compiler adds up a chunk in vectors of bytes, which so few of them cannot overflow.
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte <= ESCAPE)).sum::<u8>();
    items.text[..len].chunks(224).map(|chunk| usize::from(in_chunk(chunk))).sum::<usize>()
        > value_count
}

/// Ends the order, and appends the row.
#[inline(always)]
pub fn push_row(item: &mut Vec<u8>, row: &[u8], escapes: Escapes) {
    item.push(b'\t');
    push_text(item, row, escapes);
}

#[inline(always)]
pub fn push_value(item: &mut Vec<u8>, value: &[u8], escapes: Escapes) {
    item.push(END);
    push_text(item, value, escapes);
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
fn push_text(item: &mut Vec<u8>, text: &[u8], escapes: Escapes) {
    if escapes == Escapes::Off {
        return item.extend_from_slice(text);
    }
    for &byte in text {
        if byte <= ESCAPE { item.extend([ESCAPE, byte + 1]) } else { item.push(byte) }
    }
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

/// A row's item without its group, and without escapes. It is used again for later rows.
#[derive(Default)]
pub struct HeldRow {
    text: Vec<u8>,
    order_len: usize,
    /// Where the row and each value end in `text`. Each starts one byte after the end before it.
    ends: Vec<usize>,
}

impl HeldRow {
    /// Takes what follows an item's group. Returns `None` unless that has so many values.
    #[inline(always)]
    pub fn fill(&mut self, rest: &[u8], value_count: usize) -> Option<()> {
        self.ends.clear();
        self.text.clear();
        // One long row must not keep its memory for good.
        self.text.shrink_to(2 * rest.len() + SPARE_BYTES);
        self.text.extend_from_slice(rest);
        // The padding lets the text be searched a window at a time, and ends its last value.
        self.text.extend([END; WINDOW]);

        self.order_len = self.find(0, b'\t'..=b'\t');
        let mut end = self.order_len;
        while end < rest.len() {
            end = self.find(end + 1, END..=ESCAPE);
            if self.text[end] == ESCAPE {
                self.unescape(rest)?;
                break;
            }
            self.ends.push(end);
        }
        (self.ends.len() == 1 + value_count).then_some(())
    }

    /// The position of the first of these bytes from `start` on, or else one within the padding.
    #[inline(always)]
    fn find(&self, mut start: usize, wanted: RangeInclusive<u8>) -> usize {
        while let Some(bytes) = self.text[start..].first_chunk() {
            let distance = window::find(bytes, wanted.clone());
            start += distance;
            if distance < WINDOW {
                break;
            }
        }
        start
    }

    #[cold]
    fn unescape(&mut self, rest: &[u8]) -> Option<()> {
        self.ends.clear();
        self.text.clear();
        let mut bytes = rest.iter().copied().chain([END]);
        while let Some(byte) = bytes.next() {
            if byte == END {
                self.ends.push(self.text.len());
            }
            self.text.push(if byte == ESCAPE { bytes.next()?.checked_sub(1)? } else { byte });
        }
        Some(())
    }

    #[inline(always)]
    pub fn order(&self) -> &[u8] {
        &self.text[..self.order_len]
    }

    /// The first column of the order, if that is a number or a time.
    #[inline(always)]
    pub fn first_in_order(&self) -> Option<&[u8]> {
        Key::first_for_sort(&self.text)
    }

    #[inline(always)]
    pub fn row(&self) -> &[u8] {
        &self.text[self.order_len + 1..self.ends[0]]
    }

    #[inline(always)]
    pub fn value(&self, index: usize) -> &[u8] {
        &self.text[self.ends[index] + 1..self.ends[index + 1]]
    }

    #[inline(always)]
    pub fn number(&self, index: usize) -> Option<Decimal> {
        let text = self.value(index);
        if text.is_empty() { None } else { Decimal::parse_sum(text) }
    }

    #[inline(always)]
    pub fn heap_bytes(&self) -> usize {
        self.text.capacity() + self.ends.capacity() * size_of::<usize>()
    }
}
