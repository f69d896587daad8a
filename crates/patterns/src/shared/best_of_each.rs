//! The k best lines of each group, selected with a bounded heap for each.
//!
//! When the heaps outgrow the memory, all are written out, and the shuffle makes the final choice.
//! It must sort whole lines, so that the best of a group come first:
//!
//! ```text
//! =group<TAB>line
//! ```

use std::io;

use anyhow::{Context, Result, ensure};
use protocol::text::excerpt;
use protocol::{Groups, Input, Output};
use record::{BATCH, Spans};

use super::best::Best;
use super::between_jobs::MARK;
use super::combining::Table;

/// Past this size, the heaps cost more in cache misses than they save the shuffle.
const MAX_BYTES: usize = 64 << 20;
/// What a group takes besides its key and its lines, in vectors that may be half empty.
const GROUP_OVERHEAD: usize = 2 * (size_of::<Best>() + size_of::<Grade>()) + 64;
/// A word that a pattern can work out for less than a line. Of two lines, the one with the higher
/// grade must be the worse.
pub type Grade = u64;

pub struct BestOfEach {
    k: u64,
    numbers: Table<()>,
    /// For each group, its heap and the highest grade that may still get into that.
    heaps: Vec<Best>,
    bars: Vec<Grade>,
    /// What the lines of all heaps take.
    line_bytes: usize,
    max_heap_bytes: usize,
}

impl BestOfEach {
    /// The groups' keys get a quarter of `memory`, and their heaps the rest.
    pub fn new(k: u64, memory: usize) -> BestOfEach {
        BestOfEach {
            k,
            numbers: Table::new(MAX_BYTES.min(memory / 4)),
            heaps: Vec::new(),
            bars: Vec::new(),
            line_bytes: 0,
            max_heap_bytes: MAX_BYTES.min(memory / 4 * 3),
        }
    }

    /// The number of each key's group. The numbers hold until this is called again.
    #[inline]
    pub fn groups_of(&mut self, keys: Spans, output: &mut Output) -> io::Result<[u32; BATCH]> {
        self.make_room(keys.spans.len(), output)?;
        let mut groups = [0; BATCH];
        self.numbers.number(keys, &mut groups);
        self.add_new_groups();
        Ok(groups)
    }

    /// The same for one key.
    #[inline]
    pub fn group_of(&mut self, key: &[u8], output: &mut Output) -> io::Result<usize> {
        self.make_room(1, output)?;
        let group = self.numbers.number_of(key);
        self.add_new_groups();
        Ok(group)
    }

    /// Whether a line's grade alone shows that k lines of its group are better. A tie does not.
    #[inline(always)]
    pub fn rules_out(&self, group: usize, grade: Grade) -> bool {
        grade > self.bars[group]
    }

    /// Whether some line that starts with `prefix` would be kept.
    #[inline]
    pub fn may_take(&self, group: usize, prefix: &[u8]) -> bool {
        self.heaps[group].may_take(prefix)
    }

    /// [Offers](Best::offer) `line` to the best of its group. `grade_of` reads the grade of a line,
    /// if that has one.
    pub fn offer(
        &mut self,
        group: usize,
        line: &mut Vec<u8>,
        grade_of: impl Fn(&[u8]) -> Option<Grade>,
    ) {
        let heap = &mut self.heaps[group];
        self.line_bytes -= heap.used_bytes();
        heap.offer(line);
        self.line_bytes += heap.used_bytes();
        self.bars[group] = heap.worst().and_then(grade_of).unwrap_or(Grade::MAX);
    }

    /// Writes the lines of all groups, and starts over with none.
    pub fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        self.numbers.drain_numbered(|key, group| {
            let mut lines = self.heaps[group].drain();
            lines.try_for_each(|line| output.together([MARK, key, b"\t", &line, b"\n"]))
        })?;
        self.heaps.clear();
        self.bars.clear();
        self.line_bytes = 0;
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, new_groups: usize, output: &mut Output) -> io::Result<()> {
        while self.line_bytes + GROUP_OVERHEAD * self.heaps.len() > self.max_heap_bytes
            || !self.numbers.make_room(new_groups)
        {
            self.flush(output)?;
        }
        Ok(())
    }

    #[inline]
    fn add_new_groups(&mut self) {
        let count = self.numbers.key_count();
        self.heaps.resize_with(count, || Best::within(self.k, usize::MAX));
        self.bars.resize(count, Grade::MAX);
    }
}

/// Selects the best `k` of each group after a shuffle, when they are simply its first. `emit` gets
/// the group and the line.
pub fn first_of_each(
    k: u64,
    input: &mut Input,
    mut emit: impl FnMut(&[u8], &[u8]) -> Result<()>,
) -> Result<()> {
    let mut previous = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        previous.clear();
        let mut taken = 0;
        while group.next_value()?.is_some() {
            let key = group.key().strip_prefix(MARK).with_context(|| {
                format!("{} is not from a mapper with the same --per", excerpt(group.key()))
            })?;
            ensure!(
                &previous[..] <= group.value(),
                "line {}: the lines of a group are out of order; \
                 sort whole lines, as `LC_ALL=C sort` does and `tabmill explain` shows for Hadoop",
                group.line_number()
            );
            if taken < k {
                emit(key, group.value())?;
                group.value().clone_into(&mut previous);
                taken += 1;
            }
        }
    }
    Ok(())
}

/// A combiner, which passes on the best `k` lines of each group as they are.
pub fn combine(k: u64, input: &mut Input, output: &mut Output) -> Result<()> {
    first_of_each(k, input, |key, line| Ok(output.together([MARK, key, b"\t", line, b"\n"])?))
}
