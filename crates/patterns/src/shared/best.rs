//! The k best lines of many, selected with a bounded heap.
//!
//! Patterns write a line so that the better one sorts first as bytes. The heap is a max-heap, so
//! the worst line that is kept is on top, and one comparison with it turns most lines away.

use std::collections::BinaryHeap;
use std::{io, mem};

use anyhow::Result;
use protocol::{Groups, Input, Output};

use crate::shared::memory;

/// What a line costs besides its bytes: its place in the heap, whose array may be half empty, and
/// the allocator's header.
const LINE_OVERHEAD: usize = 2 * size_of::<Vec<u8>>() + 16;

/// A longer line is not copied. The caller grows a new buffer instead.
const LONG_LINE_BYTES: usize = 64 << 10;

/// [`Best::keep_within`] lets the lines have this much, however small the budget is.
const MIN_KEPT_BYTES: usize = 1 << 20;

/// The k smallest of the lines that were offered.
pub struct Best {
    /// Holds at most `k` lines.
    heap: BinaryHeap<Vec<u8>>,
    k: u64,
    /// The capacities of the lines in the heap, each with its overhead.
    used_bytes: usize,
    /// The task's budget for data. The caller keeps to it with [`Self::flush_if_full`] or
    /// [`Self::keep_within`].
    memory: usize,
}

impl Best {
    pub fn new(k: u64) -> io::Result<Best> {
        Ok(Best::within(k, memory::for_data()?))
    }

    #[inline]
    pub fn within(k: u64, memory: usize) -> Best {
        Best { heap: BinaryHeap::new(), k, used_bytes: 0, memory }
    }

    #[inline]
    pub fn used_bytes(&self) -> usize {
        self.used_bytes
    }

    /// How many lines are kept.
    #[inline]
    pub fn len(&self) -> u64 {
        self.heap.len() as u64
    }

    /// The worst line that is kept, even if there are fewer than k.
    #[inline]
    pub fn last(&self) -> Option<&[u8]> {
        self.heap.peek().map(Vec::as_slice)
    }

    /// The line that any other must beat, or `None` while there is room for more.
    #[inline]
    pub fn worst(&self) -> Option<&[u8]> {
        if self.len() == self.k { self.last() } else { None }
    }

    /// Whether some line that starts with `prefix` would be kept.
    #[inline]
    pub fn may_take(&self, prefix: &[u8]) -> bool {
        self.worst().is_none_or(|worst| prefix < worst)
    }

    /// Keeps `line` if it is among the best so far. Its buffer may then hold anything.
    pub fn offer(&mut self, line: &mut Vec<u8>) {
        if self.len() < self.k {
            let mut kept =
                if line.len() > LONG_LINE_BYTES { mem::take(line) } else { line.clone() };
            kept.shrink_to_fit();
            self.used_bytes += kept.capacity() + LINE_OVERHEAD;
            self.heap.push(kept);
        } else if let Some(mut worst) = self.heap.peek_mut()
            && *line < *worst
        {
            // The two lines trade buffers, and the new one then sinks to its place.
            self.used_bytes -= worst.capacity();
            mem::swap(line, &mut worst);
            self.used_bytes += worst.capacity();
        }
    }

    /// Drops the worst lines until the rest fit in the memory divided by `divisor`, and lowers k
    /// to the number that are left. The best line always stays.
    #[inline]
    pub fn keep_within(&mut self, divisor: usize) {
        let allowed = (self.memory / divisor).max(MIN_KEPT_BYTES);
        while self.used_bytes > allowed
            && self.len() > 1
            && let Some(worst) = self.heap.pop()
        {
            self.used_bytes -= worst.capacity() + LINE_OVERHEAD;
            self.k = self.len();
        }
    }

    /// Drops all lines but the best `k`.
    pub fn keep_first(&mut self, k: u64) {
        while self.len() > k
            && let Some(worst) = self.heap.pop()
        {
            self.used_bytes -= worst.capacity() + LINE_OVERHEAD;
        }
        self.k = self.k.min(k);
    }

    /// Flushes if the lines have outgrown the memory. A later step must then pick the best of all.
    pub fn flush_if_full(&mut self, output: &mut Output) -> io::Result<()> {
        if self.used_bytes > self.memory { self.flush(output) } else { Ok(()) }
    }

    /// Writes the lines in no particular order, and starts over with none.
    pub fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        self.drain().try_for_each(|line| output.line(&line))
    }

    /// Takes all lines out, in no particular order.
    pub fn drain(&mut self) -> impl Iterator<Item = Vec<u8>> {
        self.used_bytes = 0;
        self.heap.drain()
    }

    /// The lines, best first.
    pub fn into_sorted(self) -> Vec<Vec<u8>> {
        self.heap.into_sorted_vec()
    }
}

/// Selects the best `k` after a shuffle, when they are simply the first. Each line is all key.
///
/// The other lines are read too, so that input which is not sorted is an error.
pub fn first_lines(
    k: u64,
    input: &mut Input,
    mut emit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut groups = Groups::new(input);
    let mut left = k;
    while let Some(mut group) = groups.next_group()? {
        while left > 0 && group.next_value()?.is_some() {
            emit(group.key())?;
            left -= 1;
        }
    }
    Ok(())
}
