//! Room for the edges that a scan writes.
//!
//! A vector of edges is never shortened, so it is filled with zeros only once. A scan keeps its own
//! count, and the words beyond that count mean nothing.

use super::vectors::SLACK;

/// How many words a vector gains beyond what is needed, so that it is seldom lengthened.
const SPARE_WORDS: usize = 1024;

/// Room for `count` edges from the index `start` on, and for the [`SLACK`] after them.
#[inline(always)]
pub fn room_for<T: Copy + Default>(edges: &mut Vec<T>, start: usize, count: usize) -> &mut [T] {
    let end = start + count + SLACK;
    if edges.len() < end {
        lengthen(edges, end);
    }
    &mut edges[start..end]
}

#[cold]
fn lengthen<T: Copy + Default>(edges: &mut Vec<T>, least: usize) {
    edges.resize(least + SPARE_WORDS, T::default());
}
