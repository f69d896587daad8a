//! One aggregate's states for all groups, updated a batch of rows at a time.

use anyhow::Result;
use record::{Field, Row, Type};

use super::states::{State, Value};
use crate::combining::BATCH;

pub trait Accumulator {
    /// Takes the row's value into this place of the batch.
    fn read(&mut self, row: &Row, place: usize) -> Result<()>;

    /// Adds each value of the batch to its group, of which there are now `count`.
    fn add(&mut self, groups: &[u32], count: usize);

    /// Forgets all groups, and starts with this many empty ones.
    fn reset(&mut self, count: usize);

    fn memory(&self) -> usize;

    fn write_state(&self, group: usize, into: &mut Vec<u8>);

    /// Adds what `write_state` wrote to group 0. `None` if it is something else.
    fn merge(&mut self, state: &[u8]) -> Option<()>;

    /// Of group 0.
    fn write_result(&self, into: &mut Vec<u8>);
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
    fn read(&mut self, row: &Row, place: usize) -> Result<()> {
        self.values[place].read(self.field.as_ref(), row)
    }

    fn add(&mut self, groups: &[u32], count: usize) {
        self.states.resize_with(count, S::default);
        for &group in groups {
            protocol::prefetch::prefetch(&self.states, group as usize);
        }
        for (&group, value) in groups.iter().zip(&self.values) {
            let state = &mut self.states[group as usize];
            let before = state.heap_bytes();
            state.add(value);
            self.heap_bytes = self.heap_bytes + state.heap_bytes() - before;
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
