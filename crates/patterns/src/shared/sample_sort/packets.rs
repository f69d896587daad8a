//! Gathers the mapper's rows into packets, and writes each packet once it is full.

use std::io::{self, Write};

use protocol::prefetch::prefetch;
use protocol::{Output, task};
use record::Spans;
use xxhash_rust::xxh3::xxh3_64;

use super::cuts;
use super::label::numbered_label;
use super::wire::{self, Form, PacketKind, SERIAL_DIGITS};
use crate::shared::{binary, memory};

const CACHE_LINE_BYTES: usize = 64;
/// This is not a power of two, because then the ends of all open packets would compete for the
/// same sets of the cache.
const MAX_PACKET_BYTES: usize = (4 << 10) + CACHE_LINE_BYTES;

/// What a packet holds so far, and the pieces of one more row. Some may be empty.
type Pieces<'p> = [&'p [u8]; MAX_PIECES];
const MAX_PIECES: usize = 5;

/// The slice of a key where only equal keys must meet, and their order is free.
///
/// The result then lists its keys by this hash, so it must not be that of the combining table. In a
/// later job, keys in such an order would all crowd into the same few buckets.
#[inline(always)]
pub fn slice_by_hash(key: &[u8], slices: usize) -> usize {
    (((xxh3_64(key) >> 32) * slices as u64) >> 32) as usize
}

/// Writes packets as lines for the reducers of their slices.
pub struct PacketWriter {
    /// For each slice, the bytes with which its lines start.
    line_starts: Vec<Vec<u8>>,
    /// The serials of a task start with the place of its split.
    first_serial: u64,
}

impl PacketWriter {
    pub fn new(buckets: u32, bucket_of_slice: Vec<u32>, form: Form) -> PacketWriter {
        let slices = bucket_of_slice.len();
        let start = |(slice, bucket)| {
            wire::line_start(numbered_label(slice, slices, bucket, buckets), form)
        };
        let place = task::place_of_split().unwrap_or(0) as u64;
        PacketWriter {
            line_starts: bucket_of_slice.into_iter().enumerate().map(start).collect(),
            first_serial: place << u32::BITS,
        }
    }

    /// For buckets that have equally many slices.
    pub fn evenly(buckets: u32, slices: usize, form: Form) -> PacketWriter {
        let bucket_of = |slice| cuts::bucket_of(slice, slices, buckets);
        PacketWriter::new(buckets, (0..slices).map(bucket_of).collect(), form)
    }

    pub fn slices(&self) -> usize {
        self.line_starts.len()
    }

    /// Writes the packet with this number among those of the task. It consists of these pieces.
    fn write(
        &self,
        slice: usize,
        kind: PacketKind,
        number: u64,
        pieces: Pieces,
        output: &mut Output,
    ) -> io::Result<()> {
        let serial = hex_digits(self.first_serial + number);
        let start = [&self.line_starts[slice][..], &[kind as u8], &serial];
        match kind {
            PacketKind::Items => {
                let mut line: [&[u8]; 3 + MAX_PIECES + 1] = Default::default();
                line[..3].copy_from_slice(&start);
                line[3..3 + MAX_PIECES].copy_from_slice(&pieces);
                line[3 + MAX_PIECES] = b"\n";
                output.together(line)
            }
            PacketKind::Numbers => {
                output.together(start)?;
                pieces.iter().try_for_each(|piece| binary::write_escaped(piece, output))?;
                output.write_all(b"\n")
            }
        }
    }
}

/// Digits that do not fit are dropped, which can only cost the reducer time.
fn hex_digits(serial: u64) -> [u8; SERIAL_DIGITS] {
    std::array::from_fn(|at| {
        let digit = (serial >> (4 * (SERIAL_DIGITS - 1 - at))) % 16;
        b"0123456789abcdef"[digit as usize]
    })
}

/// An open packet of one kind for each slice.
pub struct OpenPackets<'a> {
    writer: &'a PacketWriter,
    kind: PacketKind,
    /// The bytes reserved for each slice's packet.
    packet_capacity: usize,
    /// All packets, that of slice n starting at n times `packet_capacity`.
    bytes: Vec<u8>,
    /// For each slice, how many bytes its packet holds so far.
    lens: Vec<usize>,
    sent_packets: u64,
}

impl<'a> OpenPackets<'a> {
    /// The packets take at most a quarter of the task's memory.
    pub fn new(writer: &'a PacketWriter, kind: PacketKind) -> io::Result<OpenPackets<'a>> {
        let slices = writer.slices();
        let packet_capacity = (memory::for_data()? / 4 / slices).min(MAX_PACKET_BYTES);
        let bytes = vec![0; slices * packet_capacity];
        Ok(OpenPackets {
            writer,
            kind,
            packet_capacity,
            bytes,
            lens: vec![0; slices],
            sent_packets: 0,
        })
    }

    /// Adds one row, which consists of these pieces. A row that does not fit is sent at once, as
    /// the end of its packet, so it may be of any length.
    #[inline(always)]
    pub fn add<const N: usize>(
        &mut self,
        slice: usize,
        row: [&[u8]; N],
        output: &mut Output,
    ) -> io::Result<()> {
        let held = self.lens[slice];
        let len: usize = row.iter().map(|piece| piece.len()).sum();
        if held + len > self.packet_capacity {
            // Lending out a copy lets `row` itself stay in registers on the usual path.
            let copy = row.map(|piece| piece);
            return self.send(slice, &copy, output);
        }
        self.lens[slice] = held + len;
        let mut at = slice * self.packet_capacity + held;
        for piece in row {
            self.bytes[at..at + piece.len()].copy_from_slice(piece);
            at += piece.len();
        }
        // The processor's own prefetcher cannot follow hundreds of packets at once.
        prefetch(&self.bytes, at + CACHE_LINE_BYTES);
        Ok(())
    }

    /// Adds each item to the packet of its slice.
    #[inline]
    pub fn add_items(
        &mut self,
        items: Spans,
        slices: &[u32],
        output: &mut Output,
    ) -> io::Result<()> {
        for &slice in &slices[..items.spans.len()] {
            prefetch(
                &self.bytes,
                slice as usize * self.packet_capacity + self.lens[slice as usize],
            );
        }
        for (item, &slice) in items.iter().zip(slices) {
            self.add_item(slice as usize, item, output)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn add_item(&mut self, slice: usize, item: &[u8], output: &mut Output) -> io::Result<()> {
        match wire::short_length(item.len()) {
            Some(length) => self.add(slice, [&length, item], output),
            None => self.add(slice, [&wire::long_length(item.len()), item], output),
        }
    }

    /// The same for an item that consists of these pieces.
    #[inline(always)]
    pub fn add_pieces(
        &mut self,
        slice: usize,
        [a, b, c]: [&[u8]; 3],
        output: &mut Output,
    ) -> io::Result<()> {
        let len = a.len() + b.len() + c.len();
        match wire::short_length(len) {
            Some(length) => self.add(slice, [&length, a, b, c], output),
            None => self.add(slice, [&wire::long_length(len), a, b, c], output),
        }
    }

    pub fn slices(&self) -> usize {
        self.lens.len()
    }

    /// Sends every packet that is not empty.
    pub fn finish(mut self, output: &mut Output) -> io::Result<()> {
        for slice in 0..self.lens.len() {
            if self.lens[slice] > 0 {
                self.send(slice, &[], output)?;
            }
        }
        Ok(())
    }

    /// Sends a slice's packet with the pieces of `last_row` at its end, and empties the packet.
    #[cold]
    fn send(&mut self, slice: usize, last_row: &[&[u8]], output: &mut Output) -> io::Result<()> {
        let start = slice * self.packet_capacity;
        let held = &self.bytes[start..start + self.lens[slice]];
        self.lens[slice] = 0;
        let mut pieces = Pieces::default();
        pieces[0] = held;
        pieces[1..=last_row.len()].copy_from_slice(last_row);
        self.sent_packets += 1;
        self.writer.write(slice, self.kind, self.sent_packets, pieces, output)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::shared::combining::hash_of;

    #[test]
    fn the_keys_of_one_slice_spread_over_a_combining_table() {
        let keys = (0..100_000).map(|number| format!("10.0.{number}").into_bytes());
        let in_slice = keys.filter(|key| slice_by_hash(key, 256) == 7);
        let sixteenths: HashSet<_> = in_slice.map(|key| hash_of(&key, key.len()) >> 60).collect();
        assert_eq!(sixteenths.len(), 16);
    }
}
