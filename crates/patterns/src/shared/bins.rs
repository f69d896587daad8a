//! Sends keys with their counts in [packets](crate::shared::totals), and adds them up again.
//!
//! A key's hash picks one of some bins, and a packet holds keys of one bin. The shuffle then brings
//! all counts of a key together though it sorts few lines, and a bin's keys fit the reducer's cache.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, Output};
use record::{Spans, push_count};
use shuffle::Store;
use xxhash_rust::xxh3::xxh3_64;

use crate::shared::combining::{MAX_TABLE_BYTES, Table};
use crate::shared::memory;
use crate::shared::totals::{Entries, Totals};

/// Comes before the number of a bin, on the line of a packet.
pub const BIN: u8 = b'@';
const BINS: usize = 256;

/// A packet is sent once it has this many bytes.
const PACKET_BYTES: usize = 2 << 10;

/// An open packet for each bin.
pub struct Packets {
    /// Each is the start of its line, or is empty.
    open: Vec<Vec<u8>>,
}

impl Packets {
    pub fn new() -> Packets {
        Packets { open: vec![Vec::new(); BINS] }
    }

    #[inline]
    pub fn add(&mut self, key: &[u8], count: u64, output: &mut Output) -> io::Result<()> {
        let bin = bin_of(key);
        let packet = &mut self.open[bin];
        if packet.is_empty() {
            begin_line(bin, packet);
        }
        if packet.len() + key.len() >= PACKET_BYTES {
            // The last key is not copied to the packet, so it may be of any length.
            let key_start = packet.len();
            packet.push(b'\t');
            push_count(packet, count);
            let (before, after) = packet.split_at(key_start);
            output.together([before, b"\t", key, after, b"\n"])?;
            packet.clear();
            return Ok(());
        }
        packet.push(b'\t');
        packet.extend_from_slice(key);
        packet.push(b'\t');
        push_count(packet, count);
        Ok(())
    }

    /// Sends every packet that is not empty.
    pub fn finish(self, output: &mut Output) -> io::Result<()> {
        self.open
            .iter()
            .filter(|packet| !packet.is_empty())
            .try_for_each(|packet| output.line(packet))
    }
}

/// Counts keys in a combining table, and sends the counts in packets whenever that is full.
pub struct Counter {
    table: Table<u64>,
    packets: Packets,
}

impl Counter {
    pub fn new(memory: usize) -> Counter {
        Counter { table: Table::new(memory.min(MAX_TABLE_BYTES)), packets: Packets::new() }
    }

    #[inline]
    pub fn add(&mut self, keys: Spans, output: &mut Output) -> io::Result<()> {
        while !self.table.make_room(keys.spans.len()) {
            self.send(output)?;
        }
        self.table.look_up(keys, |_, count| *count += 1);
        Ok(())
    }

    pub fn finish(mut self, output: &mut Output) -> io::Result<()> {
        self.send(output)?;
        self.packets.finish(output)
    }

    fn send(&mut self, output: &mut Output) -> io::Result<()> {
        self.table.drain(|key, count| self.packets.add(key, count, output))
    }
}

/// Empties a table of counts into packets.
pub fn send_all(table: &mut Table<u64>, output: &mut Output) -> io::Result<()> {
    let mut packets = Packets::new();
    table.drain(|key, count| packets.add(key, count, output))?;
    packets.finish(output)
}

/// Sends each key in a packet of its own, with the lines sorted, as those of a combiner must be.
pub fn send_in_order<'k>(
    counts: impl Iterator<Item = (&'k [u8], u64)>,
    output: &mut Output,
) -> io::Result<()> {
    let mut lines = Vec::new();
    for (key, count) in counts {
        let line = lines.push_mut(Vec::new());
        begin_line(bin_of(key), line);
        line.extend([b"\t", key, b"\t"].concat());
        push_count(line, count);
    }
    lines.sort_unstable();
    lines.iter().try_for_each(|line| output.line(line))
}

#[inline]
fn bin_of(key: &[u8]) -> usize {
    xxh3_64(key) as usize % BINS
}

fn begin_line(bin: usize, packet: &mut Vec<u8>) {
    packet.push(BIN);
    push_count(packet, bin as u64);
}

/// Gives `visit` each key of an input that has nothing but packets, with its total. That takes up to
/// half of the task's memory.
pub fn each_total(
    input: &mut Input,
    mut visit: impl FnMut(&[u8], u64) -> Result<()>,
) -> Result<()> {
    let store = Store::new(std::env::temp_dir(), 0);
    let mut bins = Bins::new(&store)?;
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        bins.add_up(&mut group, &mut visit)?;
    }
    Ok(())
}

/// Adds up the packets of one bin after another.
pub struct Bins<'s>(Totals<'s>);

impl<'s> Bins<'s> {
    /// It takes up to half of the task's memory.
    pub fn new(store: &'s Store) -> io::Result<Bins<'s>> {
        Ok(Bins(Totals::new(Entries::CountedKeys, store, memory::for_data()? / 2)))
    }

    /// Gives `visit` each key in the lines of one bin, with its total.
    pub fn add_up(
        &mut self,
        lines: &mut Group<impl Read>,
        visit: impl FnMut(&[u8], u64) -> Result<()>,
    ) -> Result<()> {
        let foreign = |key: &[u8]| format!("{} is no packet of counted keys", excerpt(key));
        ensure!(lines.key().starts_with(&[BIN]), foreign(lines.key()));
        while let Some(packet) = lines.next_value()? {
            self.0.add_packet(packet)?;
        }
        self.0.drain(visit).with_context(|| format!("line {}", lines.line_number()))
    }
}
