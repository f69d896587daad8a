//! A mapper's edges as numbers, many to a line.
//!
//! The mapper numbers the nodes in the order in which it meets them, and sends each key once:
//!
//! ```text
//! TASK NUMBERING PACKET<TAB>key<TAB>key...<TAB><TAB>words
//! ```
//!
//! The keys are those of the next numbers. An edge is a word with both its numbers, and a pattern
//! may put words of its own after each. When the table of numbers is full, a new numbering starts.
//! The first field has those three counts in hexadecimal, so the shuffle keeps the packets in order.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Result;
use memchr::memmem;
use protocol::{Input, Output, split_key, task};
use record::{BATCH, Keys, Spans};

use super::edges::{Edges, Read};
use super::lines::foreign;
use crate::shared::binary;
use crate::shared::combining::{MAX_TABLE_BYTES, Table};

/// A packet is written once it has so many bytes.
const PACKET_BYTES: usize = 32 << 10;

/// The digits of the first field that count the packets of a numbering.
const PACKET_DIGITS: usize = 8;

/// A mapper may run once for each of its task's files, and must not use a number twice.
static NUMBERINGS: AtomicU32 = AtomicU32::new(0);

/// The numbers of an edge's source and its target.
#[derive(Clone, Copy)]
pub struct Edge(pub u32, pub u32);

impl Edge {
    #[inline]
    pub fn from_word(word: [u8; 8]) -> Edge {
        let word = u64::from_le_bytes(word);
        Edge(word as u32, (word >> 32) as u32)
    }

    #[inline]
    pub fn word(self) -> u64 {
        u64::from(self.0) | u64::from(self.1) << 32
    }
}

/// Gives the nodes numbers from 0, for as long as its memory lasts.
pub struct Numbering {
    table: Table<()>,
    sources: [u32; BATCH],
    targets: [u32; BATCH],
}

impl Numbering {
    pub fn new(memory: usize) -> Numbering {
        let table = Table::growing(memory.min(MAX_TABLE_BYTES));
        Numbering { table, sources: [0; BATCH], targets: [0; BATCH] }
    }

    /// Returns false if there is no room for another batch of edges, unless all nodes are forgotten.
    pub fn has_room(&mut self) -> bool {
        self.table.make_room(2 * BATCH)
    }

    pub fn forget_all(&mut self) {
        self.table.clear();
    }

    /// Gives `new_node` each key that had no number, in the order of the numbers.
    #[inline]
    pub fn number(
        &mut self,
        edges: Edges,
        mut new_node: impl FnMut(&[u8]),
    ) -> impl Iterator<Item = Edge> {
        for (keys, numbers) in
            [(edges.sources, &mut self.sources), (edges.targets, &mut self.targets)]
        {
            let mut next = self.table.key_count() as u32;
            self.table.number(keys, numbers);
            for (index, &number) in numbers[..keys.spans.len()].iter().enumerate() {
                if number == next {
                    new_node(keys.get(index));
                    next += 1;
                }
            }
        }
        let sources = self.sources[..edges.sources.spans.len()].iter();
        sources.zip(&self.targets).map(|(&source, &target)| Edge(source, target))
    }
}

/// Picks the edges to send, and any words to go with them.
pub trait Words {
    /// Appends those of the edge at this index of a batch.
    fn push(&mut self, edge: Edge, batch: &Edges, index: usize, into: &mut Vec<u8>);

    /// The numbers start again from 0.
    fn forget_nodes(&mut self) {}
}

/// Sends each edge, and nothing with it.
pub struct AllEdges;

impl Words for AllEdges {
    #[inline]
    fn push(&mut self, edge: Edge, _: &Edges, _: usize, into: &mut Vec<u8>) {
        into.extend(edge.word().to_le_bytes());
    }
}

pub struct Packer<W> {
    numbering: Numbering,
    picker: W,
    packet: OpenPacket,
}

#[derive(Default)]
struct OpenPacket {
    numbering: u32,
    /// So many of that numbering have been written.
    earlier: u32,
    /// Each has a tab before it.
    keys: Vec<u8>,
    words: Vec<u8>,
}

impl<W: Words> Packer<W> {
    pub fn new(picker: W, memory: usize) -> Packer<W> {
        Packer { numbering: Numbering::new(memory), picker, packet: OpenPacket::of_new_numbering() }
    }

    pub fn add(&mut self, read: Read, output: &mut Output) -> Result<()> {
        let Packer { numbering, picker, packet } = self;
        if !numbering.has_room() {
            packet.write(output)?;
            *packet = OpenPacket::of_new_numbering();
            numbering.forget_all();
            picker.forget_nodes();
        }
        let OpenPacket { keys, words, .. } = packet;
        let new_node = |key: &[u8]| {
            keys.push(b'\t');
            keys.extend_from_slice(key);
        };
        match read {
            Read::Edges(edges) => {
                for (index, edge) in numbering.number(edges, new_node).enumerate() {
                    picker.push(edge, &edges, index, words);
                }
            }
            Read::Node(key) => {
                let node = Spans { text: key, spans: &[[0, key.len() as u32]] };
                let _ = numbering
                    .number(Edges { sources: node, targets: node, weights: &[] }, new_node);
            }
        }
        if keys.len() + words.len() >= PACKET_BYTES {
            packet.write(output)?;
        }
        Ok(())
    }

    pub fn finish(mut self, output: &mut Output) -> Result<()> {
        Ok(self.packet.write(output)?)
    }

    /// The whole work of a mapper whose input is the lines of an earlier job. `read_line` gives its
    /// second argument the source and the target of each edge in a line, or a node and nothing.
    pub fn add_lines(
        mut self,
        input: &mut Input,
        output: &mut Output,
        read_line: impl Fn(&[u8], &mut dyn FnMut(&[u8], Option<&[u8]>) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut sources = Keys::default();
        let mut targets = Keys::default();
        while let Some(line) = input.next_line()? {
            read_line(line, &mut |source, target| {
                let Some(target) = target else { return self.add(Read::Node(source), output) };
                for (keys, key) in [(&mut sources, source), (&mut targets, target)] {
                    keys.begin().extend_from_slice(key);
                    keys.keep();
                }
                if sources.is_full() || targets.is_full() {
                    self.add(batch_of(&mut sources, &mut targets), output)?;
                }
                Ok(())
            })?;
        }
        self.add(batch_of(&mut sources, &mut targets), output)?;
        self.finish(output)
    }
}

fn batch_of<'a>(sources: &'a mut Keys, targets: &'a mut Keys) -> Read<'a> {
    Read::Edges(Edges { sources: sources.take(), targets: targets.take(), weights: &[] })
}

impl OpenPacket {
    fn of_new_numbering() -> OpenPacket {
        OpenPacket {
            numbering: NUMBERINGS.fetch_add(1, Ordering::Relaxed),
            ..OpenPacket::default()
        }
    }

    fn write(&mut self, output: &mut Output) -> io::Result<()> {
        if self.keys.is_empty() && self.words.is_empty() {
            return Ok(());
        }
        let task = task::partition().unwrap_or(0);
        write!(output, "{task:08x}{:08x}{:0PACKET_DIGITS$x}", self.numbering, self.earlier)?;
        output.together([&self.keys, b"\t\t"])?;
        binary::write_escaped(&self.words, output)?;
        output.line(b"")?;
        self.earlier += 1;
        self.keys.clear();
        self.words.clear();
        Ok(())
    }
}

/// A packet as the reducer gets it.
pub struct Packet<'a> {
    /// The same for all packets of a numbering.
    pub numbering: &'a [u8],
    /// Its place among those, from 0.
    pub place: u32,
    /// Each has a tab after it.
    pub keys: &'a [u8],
    pub words: &'a [[u8; 8]],
}

impl<'a> Packet<'a> {
    pub fn parse(line: &'a [u8], scratch: &'a mut Vec<u8>) -> Result<Packet<'a>> {
        Packet::try_parse(line, scratch).ok_or_else(|| foreign(line))
    }

    fn try_parse(line: &'a [u8], scratch: &'a mut Vec<u8>) -> Option<Packet<'a>> {
        let (counts, _) = split_key(line);
        let (numbering, place) = counts.split_at(counts.len().checked_sub(PACKET_DIGITS)?);
        let end_of_keys = memmem::find(line, b"\t\t")?;
        Some(Packet {
            numbering,
            place: u32::from_str_radix(str::from_utf8(place).ok()?, 16).ok()?,
            keys: &line[counts.len() + 1..=end_of_keys],
            words: binary::read_words(&line[end_of_keys + 2..], scratch)?,
        })
    }
}
