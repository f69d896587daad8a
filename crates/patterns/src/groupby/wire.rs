//! Writes and reads the two kinds of line that [the module](super) describes.

use record::key::SEPARATOR;
use record::{parse_count, push_count};

use super::accumulator::Accumulator;

/// Starts a value that holds the partial state of every aggregate.
const STATES_MARK: u8 = b'=';
/// Starts a value that holds one value of a count-distinct.
const DISTINCT_MARK: u8 = b'#';

/// The states of one group, as the value of a line. The text is built in `buffer`.
#[inline]
pub fn write_states<'a>(
    accumulators: &[Box<dyn Accumulator>],
    group: usize,
    buffer: &'a mut Vec<u8>,
) -> &'a [u8] {
    buffer.clear();
    buffer.push(STATES_MARK);
    for accumulator in accumulators {
        accumulator.write_state(group, buffer);
        buffer.push(b'\t');
    }
    &buffer[..buffer.len() - 1]
}

/// Merges what [`write_states`] wrote. It returns `None` unless each accumulator finds its state
/// there, and no state is left over.
#[inline]
pub fn merge_states(accumulators: &mut [Box<dyn Accumulator>], value: &[u8]) -> Option<()> {
    let mut states = value.strip_prefix(&[STATES_MARK])?.split(|&byte| byte == b'\t');
    for accumulator in accumulators {
        accumulator.merge(states.next()?)?;
    }
    if states.next().is_some() { None } else { Some(()) }
}

/// Appends the whole line for one value of the count-distinct at `index` among the aggregates.
#[inline]
pub fn write_distinct_line(key: &[u8], index: usize, value: &[u8], into: &mut Vec<u8>) {
    into.extend_from_slice(key);
    into.extend([b'\t', DISTINCT_MARK]);
    push_count(into, index as u64);
    into.push(SEPARATOR);
    into.extend_from_slice(value);
}

/// Whether this value of a line belongs to a count-distinct.
#[inline]
pub fn is_distinct_value(value: &[u8]) -> bool {
    value.first() == Some(&DISTINCT_MARK)
}

/// The index of the count-distinct that such a value belongs to.
#[inline]
pub fn aggregate_index(value: &[u8]) -> Option<usize> {
    let digits = value.strip_prefix(&[DISTINCT_MARK])?.split(|&byte| byte == SEPARATOR).next()?;
    Some(parse_count(digits)? as usize)
}
