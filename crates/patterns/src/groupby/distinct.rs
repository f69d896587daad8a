//! The mapper's side of a count-distinct, whose values cross the shuffle in packets.
//!
//! A [set](Seen) drops values that their group has had before. Each other value joins the open
//! [packet](crate::shared::totals) of its group. There are places for only a few of those, which
//! is enough: where the groups are many, each has few values to send.

use std::io;

use anyhow::Result;
use protocol::Output;
use record::{BATCH, Field, Key, Keys, Rows, Spans};

use super::seen::Seen;
use super::wire::{self, PACKET_BYTES};

/// The number of open packets. A group has the place that its serial number gives.
const PLACES: usize = 64;

/// Tells the groups of a mapper apart, even those from before and after a flush.
pub type Serial = u64;

/// In the set, a value follows these low bytes of its group's serial number. Each group adds a value,
/// so the set is full and cleared long before those bytes come round again.
const SERIAL_BYTES: usize = 4;

pub struct DistinctColumn {
    /// The place of its aggregate in `--agg`, from 0.
    index: usize,
    /// The column, as a key whose bytes are equal for equal values. A missing one is empty.
    column: Key,
    /// The values of the batch that was read last, each after room for its group's serial number.
    tagged: Keys,
    /// Scratch space for the values alone.
    values: Keys,
    seen: Seen,
    packets: Vec<Packet>,
}

#[derive(Clone, Default)]
struct Packet {
    group: Serial,
    /// The start of its line. It is empty if no packet is open here.
    line: Vec<u8>,
}

impl DistinctColumn {
    pub fn new(index: usize, field: Field, memory: usize) -> DistinctColumn {
        DistinctColumn {
            index,
            column: Key(vec![field]),
            tagged: Keys::default(),
            values: Keys::default(),
            seen: Seen::new(memory),
            packets: vec![Packet::default(); PLACES],
        }
    }

    /// Reads the values of a batch. Nothing is sent yet, since a row may be bad.
    pub fn read(&mut self, rows: &Rows) -> Result<()> {
        let values = self.values.of(&self.column, rows)?;
        self.tagged.copy_after_tags::<SERIAL_BYTES>(values);
        Ok(())
    }

    /// Sends the values that were read last, of rows with these keys and in these groups.
    pub fn add(&mut self, keys: Spans, groups: &[Serial], output: &mut Output) -> io::Result<()> {
        let tags = groups.iter().map(|&serial| (serial as u32).to_le_bytes());
        let tagged = self.tagged.with_tags(tags);
        let mut indexes = [0; BATCH];
        for &index in self.seen.unseen(tagged, &mut indexes) {
            let index = usize::from(index);
            let value = &tagged.get(index)[SERIAL_BYTES..];
            if value.is_empty() {
                continue;
            }
            let group = groups[index];
            let packet = &mut self.packets[group as usize % PLACES];
            if packet.group != group || packet.line.is_empty() {
                packet.send(output)?;
                packet.group = group;
                wire::begin_packet(keys.get(index), self.index, &mut packet.line);
            }
            if packet.line.len() + value.len() >= PACKET_BYTES {
                // The last value is not copied to the packet, so it may be of any length.
                output.pair(&packet.line, value)?;
                packet.clear();
            } else {
                packet.line.push(b'\t');
                packet.line.extend_from_slice(value);
            }
        }
        Ok(())
    }

    /// Sends the packets that are still open.
    pub fn finish(mut self, output: &mut Output) -> io::Result<()> {
        self.packets.iter_mut().try_for_each(|packet| packet.send(output))
    }
}

impl Packet {
    fn send(&mut self, output: &mut Output) -> io::Result<()> {
        if !self.line.is_empty() {
            output.line(&self.line)?;
            self.clear();
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.line.clear();
        // One long key must not keep its memory for good.
        self.line.shrink_to(2 * PACKET_BYTES);
    }
}
