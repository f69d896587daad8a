//! Writes and reads the two kinds of line that [the module](super) describes.

use std::io;

use protocol::{Output, split_key};
use record::{parse_count, push_count};

use super::accumulator::Accumulator;

/// Starts a value that holds the partial state of every aggregate.
const STATES_MARK: u8 = b'=';
/// Starts a value that holds a packet.
const PACKET_MARK: u8 = b'#';

/// A packet is sent once it has this many bytes.
pub const PACKET_BYTES: usize = 4 << 10;

/// Writes the line with the states of one group.
#[inline]
pub fn write_states(
    key: &[u8],
    accumulators: &[Box<dyn Accumulator>],
    group: usize,
    output: &mut Output,
) -> io::Result<()> {
    output.build_line(|line| {
        line.extend_from_slice(key);
        line.extend([b'\t', STATES_MARK]);
        for (index, accumulator) in accumulators.iter().enumerate() {
            if index > 0 {
                line.push(b'\t');
            }
            accumulator.write_state(group, line);
        }
        Ok(())
    })
}

/// Merges what [`write_states`] wrote. It returns `None` unless each accumulator finds its state
/// there, and no state is left over.
#[inline]
pub fn merge_states(accumulators: &mut [Box<dyn Accumulator>], value: &[u8]) -> Option<()> {
    if accumulators.is_empty() {
        return (value == [STATES_MARK]).then_some(());
    }
    let mut states = value.strip_prefix(&[STATES_MARK])?.split(|&byte| byte == b'\t');
    for accumulator in accumulators {
        accumulator.merge(states.next()?)?;
    }
    if states.next().is_some() { None } else { Some(()) }
}

/// Appends the start of a line for the aggregate at `index`. Its packet must follow after a tab.
#[inline]
pub fn begin_packet(key: &[u8], index: usize, into: &mut Vec<u8>) {
    into.extend_from_slice(key);
    into.extend([b'\t', PACKET_MARK]);
    push_count(into, index as u64);
}

/// Whether this value of a line holds a packet.
#[inline]
pub fn is_packet(value: &[u8]) -> bool {
    value.first() == Some(&PACKET_MARK)
}

/// The index of the aggregate that such a value belongs to, and its packet.
#[inline]
pub fn read_packet(value: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, packet) = split_key(value.strip_prefix(&[PACKET_MARK])?);
    Some((parse_count(digits)? as usize, packet))
}
