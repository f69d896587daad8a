//! Picks the pivots of one sorted buffer, at even steps, and works out their counts.
//!
//! Take the buffer `1 2 2 5 7 8 9`, and suppose that its pivots are 1, 5 and 9. The reducer knows
//! only the pivots. For any value from 5 to just below 9, it is certain that 4 of the buffer's
//! values are at most that value, and it is possible that 6 are. Each line holds the steps by which
//! these two totals rise:
//!
//! ```text
//! pivot   up to it   below the next pivot   line
//! 1       1          3                      1<TAB>1<TAB>3
//! 5       4          6                      5<TAB>3<TAB>3
//! 9       7          7                      9<TAB>3<TAB>1
//! ```

use std::io;
use std::ops::Range;

use protocol::Output;

use super::counts::Counts;

/// A round leaves about 2 in this many values in doubt. Of a billion values, that is half a million
/// after the first round, 240 after the second, and none after the third.
const PIVOTS: usize = 4096;

/// Writes a line for each pivot of `sorted`. The least and the greatest value are always pivots,
/// and so is every value whose index is in one of the `dense` ranges.
pub fn write<T: Ord>(
    sorted: &[T],
    dense: &[Range<usize>],
    output: &mut Output,
    mut push_key: impl FnMut(&T, &mut Vec<u8>),
) -> io::Result<()> {
    let Some(mut pivot) = sorted.first() else { return Ok(()) };
    let step = step_for(sorted);
    let mut key = Vec::new();
    let mut certain_so_far = 0;
    let mut possible_so_far = 0;
    while certain_so_far < sorted.len() {
        let certain = certain_so_far + gallop(&sorted[certain_so_far..], |value| value <= pivot);
        let next = &sorted[next_pivot(certain, step, dense).min(sorted.len() - 1)];
        let possible = certain + gallop(&sorted[certain..], |value| value < next);

        key.clear();
        push_key(pivot, &mut key);
        let steps = Counts {
            certain: (certain - certain_so_far) as u64,
            possible: (possible - possible_so_far) as u64,
        };
        steps.write(&key, output)?;

        pivot = next;
        certain_so_far = certain;
        possible_so_far = possible;
    }
    Ok(())
}

/// The distance between pivots in a buffer that is not empty.
///
/// Repeats of the least and the greatest value are counted exactly, however many they are. They do
/// not widen the step, so a window whose ends are common values still shrinks.
fn step_for<T: Ord>(sorted: &[T]) -> usize {
    let inner_start = sorted.partition_point(|value| *value <= sorted[0]);
    let inner_end = sorted.partition_point(|value| *value < sorted[sorted.len() - 1]);
    inner_end.saturating_sub(inner_start).div_ceil(PIVOTS).max(1)
}

/// The index of the next pivot, given that of the first value above the current one.
#[inline]
fn next_pivot(start: usize, step: usize, dense: &[Range<usize>]) -> usize {
    let mut index = start + step - 1;
    for range in dense {
        if range.end > start {
            index = index.min(range.start.max(start));
        }
    }
    index
}

/// Exponential search: `partition_point`, but quick if the point is near the start.
fn gallop<T>(values: &[T], holds: impl Fn(&T) -> bool) -> usize {
    let mut bound = 1;
    while values.get(bound).is_some_and(&holds) {
        bound *= 2;
    }
    values[..values.len().min(bound + 1)].partition_point(holds)
}
