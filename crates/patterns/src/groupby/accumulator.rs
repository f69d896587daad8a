//! One aggregate's states for all groups, updated a batch of rows at a time.

use anyhow::Result;
use record::{BATCH, Field, Rows, Type};

use super::STATES_MARK;
use super::states::State;
use super::values::Value;

/// Up to so many, the states are at hand without being asked for.
const CACHED_BYTES: usize = 512 << 10;

pub trait Accumulator {
    /// Takes each row's value.
    fn read(&mut self, rows: &Rows) -> Result<()>;

    /// Adds each value of the batch to its group, of which there are now `count`.
    fn add(&mut self, groups: &[u32], count: usize);

    /// Asks for these groups' states ahead of their use.
    fn prefetch(&self, groups: &[u32]);

    /// Forgets all groups, and starts with this many empty ones.
    fn reset(&mut self, count: usize);

    fn memory(&self) -> usize;

    fn write_state(&self, group: usize, into: &mut Vec<u8>);

    /// Adds what `write_state` wrote to group 0. `None` if it is something else.
    fn merge(&mut self, state: &[u8]) -> Option<()>;

    /// Of group 0.
    fn write_result(&self, into: &mut Vec<u8>);
}

/// The value of a group's line on the wire.
#[inline]
pub fn states_of<'a>(
    accumulators: &[Box<dyn Accumulator>],
    group: usize,
    text: &'a mut Vec<u8>,
) -> &'a [u8] {
    text.clear();
    text.push(STATES_MARK);
    for accumulator in accumulators {
        accumulator.write_state(group, text);
        text.push(b'\t');
    }
    &text[..text.len() - 1]
}

pub fn boxed<S: State + 'static>(typed: Type, field: Option<Field>) -> Box<dyn Accumulator> {
    let values = std::array::from_fn(|_| Default::default());
    Box::new(States::<S> { typed, field, values, states: Vec::new(), heap_bytes: 0 })
}

struct States<S: State> {
    typed: Type,
    field: Option<Field>,
    values: [S::Value; BATCH],
    states: Vec<S>,
    heap_bytes: usize,
}

impl<S: State> Accumulator for States<S> {
    fn read(&mut self, rows: &Rows) -> Result<()> {
        Value::read(&mut self.values, self.field.as_ref(), rows)
    }

    fn add(&mut self, groups: &[u32], count: usize) {
        self.states.resize_with(count, S::default);
        self.prefetch(groups);
        let (states, mut heap_bytes) = (&mut self.states[..], self.heap_bytes);
        for (&group, value) in groups.iter().zip(&self.values) {
            let state = &mut states[group as usize];
            let before = state.heap_bytes();
            state.add(value);
            heap_bytes = heap_bytes + state.heap_bytes() - before;
        }
        self.heap_bytes = heap_bytes;
    }

    fn prefetch(&self, groups: &[u32]) {
        if size_of_val(&self.states[..]) > CACHED_BYTES {
            groups
                .iter()
                .for_each(|&group| protocol::prefetch::prefetch(&self.states, group as usize));
        }
    }

    fn reset(&mut self, count: usize) {
        self.states.clear();
        self.states.resize_with(count, S::default);
        self.heap_bytes = 0;
    }

    fn memory(&self) -> usize {
        size_of_val(&self.states[..]) + self.heap_bytes
    }

    fn write_state(&self, group: usize, into: &mut Vec<u8>) {
        self.states[group].write(into);
    }

    fn merge(&mut self, state: &[u8]) -> Option<()> {
        self.states[0].merge(state)
    }

    fn write_result(&self, into: &mut Vec<u8>) {
        self.states[0].finish(&self.typed, into);
    }
}
