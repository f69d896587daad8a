//! One aggregate's states for all groups, in an array that a group's number indexes.
//!
//! A mapper updates them a batch of rows at a time, as a vectorised database does. So it makes one
//! dynamic call per aggregate and batch, and the loop inside is compiled for one type of state.

use std::rc::Rc;

use anyhow::Result;
use protocol::prefetch::prefetch;
use record::{BATCH, Field, FixedPoint, Mask, Rows, Type};

use super::states::State;
use super::values::Value;

/// An array of states up to this size stays in the cache, so prefetching would only cost time.
const CACHED_BYTES: usize = 512 << 10;

/// Up to this many groups, it pays to sum the rows of a batch by group before a state sees them.
const FEW_GROUPS: usize = 16;

pub trait Accumulator {
    /// Reads the value of each row of a batch. No state changes yet, since a row may be bad.
    fn read(&mut self, rows: &Rows) -> Result<()>;

    /// Adds the values that were read last. `groups` has the number of each row's group, and
    /// `group_count` is the number of groups so far, the new ones of this batch included.
    fn add(&mut self, groups: &[u32], group_count: usize);

    /// Forgets all groups, and starts again with this many empty ones.
    fn reset(&mut self, group_count: usize);

    /// The bytes that the states take.
    fn memory(&self) -> usize;

    /// Appends a group's partial state.
    fn write_state(&self, group: usize, into: &mut Vec<u8>);

    /// Merges what `write_state` wrote into the first group, which is the only one that a reducer
    /// has. It returns `None` if the text is no such state.
    fn merge(&mut self, text: &[u8]) -> Option<()>;

    /// Appends the finished aggregate of the first group.
    fn write_result(&self, into: &mut Vec<u8>);
}

/// Makes an accumulator with states of the type `S`, and with no groups so far.
pub fn of<S: State + 'static>(typed: Type, field: Option<Field>) -> Box<dyn Accumulator> {
    let values = std::array::from_fn(|_| S::Value::default());
    Box::new(States::<S> { typed, field, values, fixed: None, states: Vec::new(), heap_bytes: 0 })
}

struct States<S: State> {
    /// The type of the values, which says how a result is printed.
    typed: Type,
    /// Where the values come from. A count of rows has none, and nor has a reducer.
    field: Option<Field>,
    /// The values of the batch that was read last. Any beyond its rows are stale.
    values: [S::Value; BATCH],
    /// They stand here instead, if they fit and the state takes totals.
    fixed: Option<Rc<FixedPoint>>,
    /// One for each group.
    states: Vec<S>,
    /// The sum of [`State::heap_bytes`] over the states, as far as `add` has changed them.
    heap_bytes: usize,
}

/// Changes a state, and keeps count of the bytes that all states have on the heap.
#[inline(always)]
fn change<S: State>(state: &mut S, heap_bytes: &mut usize, change: impl FnOnce(&mut S)) {
    let before = state.heap_bytes();
    change(state);
    *heap_bytes = *heap_bytes + state.heap_bytes() - before;
}

impl<S: State> Accumulator for States<S> {
    fn read(&mut self, rows: &Rows) -> Result<()> {
        if S::ADD_TOTAL.is_some() {
            self.fixed = self.field.as_ref().and_then(|field| field.fixed_point(rows));
        }
        if self.fixed.is_some() {
            return Ok(());
        }
        Value::read(&mut self.values, self.field.as_ref(), rows)
    }

    fn add(&mut self, groups: &[u32], group_count: usize) {
        self.states.resize_with(group_count, S::default);
        if size_of_val(&self.states[..]) > CACHED_BYTES {
            groups.iter().for_each(|&group| prefetch(&self.states, group as usize));
        }
        // As local variables, these two stay in registers throughout the loop.
        let states = &mut self.states[..];
        let mut heap_bytes = self.heap_bytes;
        if let Some(add_total) = S::ADD_TOTAL
            && let Some(fixed) = &self.fixed
        {
            let mut add = |group: usize, count, total| {
                change(&mut states[group], &mut heap_bytes, |state| add_total(state, count, total));
            };
            let is_added =
                group_count <= FEW_GROUPS && fixed.each_total::<FEW_GROUPS>(groups, &mut add);
            if !is_added {
                let rows = fixed.present() & Mask::first(groups.len());
                rows.for_each(|row| add(groups[row] as usize, 1, fixed.get(row)));
            }
        } else {
            for (&group, value) in groups.iter().zip(&self.values) {
                change(&mut states[group as usize], &mut heap_bytes, |state| state.add(value));
            }
        }
        self.heap_bytes = heap_bytes;
    }

    fn reset(&mut self, group_count: usize) {
        self.states.truncate(group_count);
        self.states.fill_with(S::default);
        if self.states.len() < group_count {
            self.states.resize_with(group_count, S::default);
        }
        self.heap_bytes = 0;
    }

    fn memory(&self) -> usize {
        size_of_val(&self.states[..]) + self.heap_bytes
    }

    fn write_state(&self, group: usize, into: &mut Vec<u8>) {
        self.states[group].write(into);
    }

    fn merge(&mut self, text: &[u8]) -> Option<()> {
        self.states[0].merge(text)
    }

    fn write_result(&self, into: &mut Vec<u8>) {
        self.states[0].finish(&self.typed, into);
    }
}
