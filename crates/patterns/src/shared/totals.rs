//! Adds up the keys of some packets in a reducer, in bounded memory.
//!
//! A *packet* is many keys on one line, with tabs between them. It spares the shuffle a line for
//! each key, and leaves it to the reducer to bring equal keys together. That is done in a hash
//! table of just the size for the packets at hand. If they outgrow the memory, each such table is
//! drained into an external sort.

use anyhow::{Context, Result};
use protocol::split_key;
use record::{BATCH, Spans, parse_count, push_count, scan};
use shuffle::{ExternalSort, Store};

use super::combining::Table;

/// A key may take two bytes in a packet, and then takes up to so many times that in all.
const MEMORY_PER_PACKET_BYTE: usize = 32;

const BAD_COUNT: &str = "a count in a packet is missing, or is too large to add";

/// What a packet holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Entries {
    /// `key<TAB>key...`, where each counts as 1.
    Keys,
    /// `key<TAB>count<TAB>key<TAB>count...`
    CountedKeys,
}

pub struct Totals<'s> {
    held: HeldPackets,
    max_held_bytes: usize,
    /// A line `key<TAB>total` for each key of the packets that are no longer held.
    spilled: ExternalSort<'s>,
    has_spilled: bool,
}

impl<'s> Totals<'s> {
    /// Half of `memory` is for the packets and their table, and half for the sort.
    pub fn new(entries: Entries, store: &'s Store, memory: usize) -> Totals<'s> {
        let table = Table::with_capacity(0);
        Totals {
            held: HeldPackets { entries, text: Vec::new(), edges: Vec::new(), table },
            max_held_bytes: memory / 2 / MEMORY_PER_PACKET_BYTE,
            spilled: ExternalSort::new(store, memory / 2),
            has_spilled: false,
        }
    }

    #[inline]
    pub fn add_packet(&mut self, packet: &[u8]) -> Result<()> {
        self.held.text.extend_from_slice(packet);
        self.held.text.push(b'\t');
        if self.held.text.len() > self.max_held_bytes { self.spill() } else { Ok(()) }
    }

    /// Gives `visit` each different key with its total, in no useful order, and forgets them all.
    pub fn drain(&mut self, visit: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
        if !self.has_spilled {
            return self.held.combine()?.drain(visit);
        }
        self.spill()?;
        self.has_spilled = false;
        drain_totals(&mut self.spilled, visit)
    }

    /// Returns the number of different keys, and forgets them.
    pub fn count_keys(&mut self) -> Result<u64> {
        if !self.has_spilled {
            return self.held.combine().map(|table| table.key_count() as u64);
        }
        let mut count = 0;
        self.drain(|_, _| {
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        self.has_spilled = true;
        let mut count = Vec::new();
        self.held.combine()?.drain(|key, total| {
            count.clear();
            push_count(&mut count, total);
            self.spilled.push_pieces(&[key, b"\t", &count])
        })?;
        // A long key must not keep its memory.
        self.held.text.shrink_to(2 * self.max_held_bytes);
        Ok(())
    }
}

/// Empties a sort of lines `key<TAB>count`, and gives `visit` each key in order with its total.
pub fn drain_totals(
    lines: &mut ExternalSort,
    mut visit: impl FnMut(&[u8], u64) -> Result<()>,
) -> Result<()> {
    let mut current_key = Vec::new();
    let mut current_total: Option<u64> = None;
    lines.drain(|line| {
        let (key, count) = split_key(line);
        if key != current_key
            && let Some(total) = current_total.take()
        {
            visit(&current_key, total)?;
        }
        key.clone_into(&mut current_key);
        let sum =
            parse_count(count).and_then(|count| count.checked_add(current_total.unwrap_or(0)));
        current_total = Some(sum.context(BAD_COUNT)?);
        anyhow::Ok(())
    })?;
    current_total.map_or(Ok(()), |total| visit(&current_key, total))
}

struct HeldPackets {
    entries: Entries,
    /// The packets, each with a tab after it.
    text: Vec<u8>,
    /// Scratch space for the edges of their keys and counts.
    edges: Vec<u32>,
    table: Table<u64>,
}

impl HeldPackets {
    /// Adds up the packets in the table, in place of what that held, and forgets them.
    fn combine(&mut self) -> Result<&mut Table<u64>> {
        let HeldPackets { entries, text, edges, table } = self;
        let piece_count = scan::edges(text, [b'\t'], edges) - 1;
        let step = if *entries == Entries::Keys { 1 } else { 2 };
        anyhow::ensure!(piece_count % step == 0, BAD_COUNT);
        let span_at = |piece: usize| [edges[piece], edges[piece + 1] - 1];
        let count_of = |entry: usize| match entries {
            Entries::Keys => Some(1),
            Entries::CountedKeys => {
                let [start, end] = span_at(2 * entry + 1);
                parse_count(&text[start as usize..end as usize])
            }
        };

        let entry_count = piece_count / step;
        table.reset_for(entry_count);
        let mut spans = [[0; 2]; BATCH];
        let mut are_counts_good = true;
        for first in (0..entry_count).step_by(BATCH) {
            let spans = &mut spans[..BATCH.min(entry_count - first)];
            for (span, entry) in spans.iter_mut().zip(first..) {
                *span = span_at(step * entry);
            }
            table.look_up(Spans { text, spans }, |index, total| {
                let sum = count_of(first + index).and_then(|count| total.checked_add(count));
                are_counts_good &= sum.is_some();
                *total = sum.unwrap_or(0);
            });
        }
        anyhow::ensure!(are_counts_good, BAD_COUNT);
        text.clear();
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn totals_do_not_depend_on_the_memory(
            sets in vec(vec(vec(("[ab]{0,2}|a{15,17}", 0..20u64), 1..200), 0..4), 1..3),
            memory in prop_oneof![1..20_000usize, Just(1 << 24)],
        ) {
            let store = Store::new(std::env::temp_dir(), 0);
            let mut totals = Totals::new(Entries::CountedKeys, &store, memory);
            for packets in sets {
                let mut wanted = BTreeMap::new();
                for packet in packets {
                    let entries = packet.iter().map(|(key, count)| format!("{key}\t{count}"));
                    totals.add_packet(Vec::from_iter(entries).join("\t").as_bytes()).unwrap();
                    for (key, count) in packet {
                        *wanted.entry(key.into_bytes()).or_insert(0) += count;
                    }
                }
                let mut found = Vec::new();
                totals.drain(|key, total| {
                    found.push((key.to_vec(), total));
                    Ok(())
                }).unwrap();
                found.sort();
                prop_assert_eq!(found, Vec::from_iter(wanted));
            }
        }
    }
}
