//! What the state of any aggregate can do.

use record::{Decimal, Type};

use crate::groupby::values::Value;

/// The partial state of one aggregate for one group. The default is the state of no values.
///
/// Adding and merging must give the same result in any order and any grouping. That is what makes
/// the answer independent of the splits and of how often the combiner ran.
pub trait State: Default {
    /// What it takes from each row.
    type Value: Value;

    /// For a state that needs no more of some numbers than their count and their sum: adds those.
    const ADD_TOTAL: Option<fn(&mut Self, u64, Decimal)> = None;

    fn add(&mut self, value: &Self::Value);

    /// Appends the state as text that holds no tab and no line break.
    fn write(&self, into: &mut Vec<u8>);

    /// Merges in a state that `write` wrote. It returns `None` if the text is no such state.
    fn merge(&mut self, text: &[u8]) -> Option<()>;

    /// Appends the finished aggregate of values of this type, or nothing if there is none.
    fn finish(&self, typed: &Type, into: &mut Vec<u8>);

    /// The bytes that it owns on the heap. This must be 0 for the default state.
    #[inline]
    fn heap_bytes(&self) -> usize {
        0
    }
}
