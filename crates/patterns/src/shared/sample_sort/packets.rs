//! Gathers the mapper's rows into packets, and writes each packet once it is full.

use std::io::{self, Write};

use protocol::Output;
use protocol::prefetch::prefetch;
use record::Spans;

use super::cuts;
use super::wire::{self, Form, PacketKind, SLICE_DIGITS};
use crate::shared::{binary, memory};

const CACHE_LINE_BYTES: usize = 64;
/// This is not a power of two, because then the ends of all open packets would compete for the
/// same sets of the cache.
const MAX_PACKET_BYTES: usize = (4 << 10) + CACHE_LINE_BYTES;

/// Writes packets as lines for the reducers of their slices.
pub struct PacketWriter {
    bucket_of_slice: Vec<u32>,
    /// For each bucket, the bytes with which its lines start.
    line_starts: Vec<Vec<u8>>,
}

impl PacketWriter {
    pub fn new(buckets: u32, bucket_of_slice: Vec<u32>, form: Form) -> PacketWriter {
        let start = |bucket| wire::line_start(bucket, buckets, form);
        PacketWriter { bucket_of_slice, line_starts: (0..buckets).map(start).collect() }
    }

    /// For buckets that have equally many slices.
    pub fn evenly(buckets: u32, form: Form) -> PacketWriter {
        let slices = 0..cuts::slices_for(buckets);
        PacketWriter::new(
            buckets,
            slices.map(|slice| cuts::bucket_of(slice, buckets)).collect(),
            form,
        )
    }

    pub fn slices(&self) -> usize {
        self.bucket_of_slice.len()
    }

    /// Writes one packet, which consists of these pieces.
    pub fn write<'p>(
        &self,
        slice: usize,
        kind: PacketKind,
        pieces: impl IntoIterator<Item = &'p [u8]>,
        output: &mut Output,
    ) -> io::Result<()> {
        output.write_all(&self.line_starts[self.bucket_of_slice[slice] as usize])?;
        write!(output, "{slice:0SLICE_DIGITS$x}{}", char::from(kind as u8))?;
        for piece in pieces {
            match kind {
                PacketKind::Items => output.write_all(piece)?,
                PacketKind::Numbers | PacketKind::Repeats => binary::write_escaped(piece, output)?,
            }
        }
        output.write_all(b"\n")
    }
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
}

impl<'a> OpenPackets<'a> {
    /// The packets take at most a quarter of the task's memory.
    pub fn new(writer: &'a PacketWriter, kind: PacketKind) -> io::Result<OpenPackets<'a>> {
        let slices = writer.slices();
        let packet_capacity = (memory::for_data()? / 4 / slices).min(MAX_PACKET_BYTES);
        let bytes = vec![0; slices * packet_capacity];
        Ok(OpenPackets { writer, kind, packet_capacity, bytes, lens: vec![0; slices] })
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
    pub fn add_item(&mut self, slice: usize, item: &[u8], output: &mut Output) -> io::Result<()> {
        match wire::short_length(item) {
            Some(length) => self.add(slice, [&length, item], output),
            None => self.add(slice, [&wire::long_length(item), item], output),
        }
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
        let pieces = std::iter::once(held).chain(last_row.iter().copied());
        self.writer.write(slice, self.kind, pieces, output)
    }
}
