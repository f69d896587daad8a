//! The k smallest lines of many.

use std::collections::BinaryHeap;
use std::io;

use anyhow::Result;
use protocol::{Groups, Input, Output};

use crate::shared::memory;

/// A line's place in the heap, which may be half empty, and the allocator's header.
const OVERHEAD: usize = 2 * size_of::<Vec<u8>>() + 16;

/// A heap with the worst line on top.
pub struct Best {
    heap: BinaryHeap<Vec<u8>>,
    k: u64,
    used: usize,
    memory: usize,
}

impl Best {
    pub fn new(k: u64) -> io::Result<Best> {
        Ok(Best { heap: BinaryHeap::new(), k, used: 0, memory: memory::for_data()? })
    }

    /// The line that any other must beat, once there are k.
    #[inline]
    pub fn worst(&self) -> Option<&[u8]> {
        self.heap.peek().filter(|_| self.heap.len() as u64 == self.k).map(Vec::as_slice)
    }

    /// Whether some line that starts with `prefix` would be kept.
    #[inline]
    pub fn may_take(&self, prefix: &[u8]) -> bool {
        self.worst().is_none_or(|worst| prefix < worst)
    }

    pub fn offer(&mut self, line: &[u8]) {
        if (self.heap.len() as u64) < self.k {
            self.used += line.len() + OVERHEAD;
            self.heap.push(line.to_vec());
        } else if let Some(mut worst) = self.heap.peek_mut().filter(|worst| line < &worst[..]) {
            self.used -= worst.capacity();
            line.clone_into(&mut worst);
            self.used += worst.capacity();
        }
    }

    /// Lowers k until the lines fit in this fraction of the memory.
    pub fn keep_within(&mut self, fraction: usize) {
        while self.used > (self.memory / fraction).max(1 << 20)
            && self.heap.len() > 1
            && let Some(worst) = self.heap.pop()
        {
            self.used -= worst.capacity() + OVERHEAD;
            self.k = self.heap.len() as u64;
        }
    }

    pub fn last(&self) -> Option<&[u8]> {
        self.heap.peek().map(Vec::as_slice)
    }

    pub fn len(&self) -> u64 {
        self.heap.len() as u64
    }

    /// Starts over if the lines outgrow the memory. A later step then picks the best of all.
    pub fn flush_if_full(&mut self, output: &mut Output) -> io::Result<()> {
        if self.used > self.memory { self.flush(output) } else { Ok(()) }
    }

    pub fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        self.used = 0;
        self.heap.drain().try_for_each(|line| output.line(&line))
    }

    /// Best first.
    pub fn into_sorted(self) -> Vec<Vec<u8>> {
        self.heap.into_sorted_vec()
    }
}

/// Passes on the first `k` of sorted lines, and checks the order of all.
pub fn first_lines(
    k: u64,
    input: &mut Input,
    mut emit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (mut groups, mut left) = (Groups::new(input), k);
    while let Some(mut group) = groups.next_group()? {
        while left > 0 && group.next_value()?.is_some() {
            emit(group.key())?;
            left -= 1;
        }
    }
    Ok(())
}
