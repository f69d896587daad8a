//! Sends a large join's [lines](super::wire) in packets, since a shuffle pays for each line.
//!
//! The packets are those of the [sample sort](crate::shared::sample_sort), but the hash of a line's
//! key picks its slice. The reducer sorts one slice at a time, as the shuffle would have.

use anyhow::{Result, ensure};
use protocol::{Input, Output, task};
use shuffle::{ExternalSort, Store};

use crate::shared::sample_sort::packets::{PacketWriter, slice_by_hash};
use crate::shared::sample_sort::sizing::{Sizing, slices_for};
use crate::shared::sample_sort::slices::{self, SliceReducer};
use crate::shared::sample_sort::wire::{self, FOREIGN, Form, PacketKind};

pub fn writer(sizing: Sizing) -> PacketWriter {
    let buckets = task::reducers().unwrap_or(1).max(1) as u32;
    PacketWriter::evenly(buckets, slices_for(sizing.slices, buckets), Form::PLAIN)
}

/// The slice of the lines with this key.
#[inline(always)]
pub fn slice_of(key: &[u8], slices: usize) -> usize {
    // A note has no key, and must come before all rows.
    if key.is_empty() { 0 } else { slice_by_hash(key, slices) }
}

/// Gives `visit` the lines in the packets of `input`, each slice in order. It takes `memory` bytes.
pub fn each_line(
    input: &mut Input,
    output: &mut Output,
    memory: usize,
    visit: impl FnMut(&[u8], &mut Output) -> Result<()>,
) -> Result<()> {
    let store = Store::new(std::env::temp_dir(), 0);
    let slice = ExternalSort::new(&store, memory);
    slices::read(input, output, |_| Unpacker { slice, visit }).map(drop)
}

struct Unpacker<'s, Visit> {
    slice: ExternalSort<'s>,
    visit: Visit,
}

impl<Visit: FnMut(&[u8], &mut Output) -> Result<()>> SliceReducer for Unpacker<'_, Visit> {
    fn add_packet(&mut self, kind: PacketKind, packet: &[u8]) -> Result<()> {
        ensure!(kind == PacketKind::Items, FOREIGN);
        wire::each_item(packet, |line| self.slice.push(line))
    }

    fn end_slice(&mut self, output: &mut Output) -> Result<()> {
        self.slice.drain(|line| (self.visit)(line, output))
    }

    fn write_single(&mut self, line: &[u8], output: &mut Output) -> Result<()> {
        (self.visit)(line, output)
    }
}
