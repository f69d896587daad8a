//! The graph in the memory of one reducer, which has all packets.

use anyhow::{Result, bail, ensure};
use protocol::prefetch::prefetch;
use protocol::{Input, task};
use record::{BATCH, Spans, scan};

use super::lines::foreign;
use super::packets::{Edge, Packet};
use super::steer;
use crate::shared::combining::Table;
use crate::shared::prefix::prefix;

/// What a node takes while the graph is loaded, besides its key and its slot in the table: its end
/// among the keys, and its place in a mapper's numbering. Once the table is gone, its room and this
/// are enough for the arrays of any pattern.
const BYTES_PER_NODE: usize = 24;

/// The room that is set aside for that slot.
const SLOT_BYTES: usize = 96;

/// The numbers of nodes, and the places of edges in an array, have 32 bits.
const MAX_COUNT: usize = i32::MAX as usize;

/// Memory is asked for so many nodes before it is needed.
pub const LOOKAHEAD: usize = 8;

/// At most what it takes to hold the node with this key.
pub fn bytes_to_hold(key: &[u8]) -> u64 {
    (BYTES_PER_NODE + SLOT_BYTES + 3 * key.len()) as u64
}

/// Takes the edges of a graph, whose nodes are numbered from 0.
pub trait Sink {
    /// The number of words that follow each edge in a packet.
    fn words_per_edge(&self) -> usize {
        0
    }

    fn add(&mut self, edge: Edge, words: &[[u8; 8]]);

    /// What it will need at most for the edges so far. It is `None` if it cannot take them at all.
    fn bytes(&self) -> Option<usize>;
}

/// The keys of the nodes, by their numbers.
#[derive(Default)]
pub struct Nodes {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Nodes {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn key(&self, node: u32) -> &[u8] {
        let start = node.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[node as usize]]
    }

    pub fn push(&mut self, key: &[u8]) {
        self.text.extend_from_slice(key);
        self.ends.push(self.text.len());
    }

    pub fn find(&self, key: &[u8]) -> Option<u32> {
        (0..self.count() as u32).find(|&node| self.key(node) == key)
    }

    /// How many of the keys are not above this one, by binary search. They must be in order.
    pub fn count_up_to(&self, key: &[u8]) -> usize {
        let mut places = 0..self.count();
        while !places.is_empty() {
            let middle = places.start.midpoint(places.end);
            if self.key(middle as u32) <= key {
                places.start = middle + 1
            } else {
                places.end = middle
            }
        }
        places.start
    }

    /// Some of the nodes in the order of a number that each is given with, and then of their keys.
    ///
    /// The caller is taken to read each node's key and its item of `values`, which are prefetched.
    pub fn sorted_by<T>(
        &self,
        nodes: impl Iterator<Item = (u64, u32)>,
        values: &[T],
    ) -> impl Iterator<Item = u32> {
        let with_prefix =
            |(first, node)| (first, prefix(self.key(node), self.key(node).len()), node);
        let mut order: Vec<(u64, u64, u32)> = nodes.map(with_prefix).collect();
        order.sort_unstable_by(|a, b| {
            (a.0, a.1).cmp(&(b.0, b.1)).then_with(|| self.key(a.2).cmp(self.key(b.2)))
        });
        (0..order.len()).map(move |place| {
            let node_at = |place: usize| order.get(place).map_or(0, |&(_, _, node)| node as usize);
            prefetch(&self.ends, node_at(place + 2 * LOOKAHEAD));
            prefetch(&self.text, self.ends[node_at(place + LOOKAHEAD)] - 1);
            prefetch(values, node_at(place + LOOKAHEAD));
            node_at(place) as u32
        })
    }
}

/// Gives `sink` all edges, and returns the nodes. If they need more than `memory`, it [gives
/// up](give_up) and returns `None`.
pub fn load(input: &mut Input, memory: usize, sink: &mut impl Sink) -> Result<Option<Nodes>> {
    let mut loader = Loader::new();
    let mut scratch = Vec::new();
    while let Some(line) = input.next_line()? {
        let packet = Packet::parse(line, &mut scratch)?;
        loader.check_order(&packet)?;
        let room = sink.bytes().and_then(|bytes| memory.checked_sub(bytes));
        if !room.is_some_and(|room| loader.add_keys(packet.keys, room)) {
            return give_up().map(|()| None);
        }
        for words in packet.words.chunks_exact(1 + sink.words_per_edge()) {
            let edge = loader.renumbered(Edge::from_word(words[0])).ok_or_else(|| foreign(line))?;
            sink.add(edge, &words[1..]);
        }
    }
    if sink.bytes().is_none() { give_up().map(|()| None) } else { Ok(Some(loader.nodes)) }
}

/// Tells the pipeline that it must take the way of rounds.
pub fn give_up() -> Result<()> {
    if !task::under_engine() {
        bail!(
            "one task cannot hold this graph; raise {}, or use `tabmill run`, which goes on in rounds",
            task::MEMORY_VARIABLE
        );
    }
    steer("too-large", 1);
    Ok(())
}

struct Loader {
    nodes: Nodes,
    table: Table<()>,
    /// The number here of each node in the mapper's numbering that the packets are of.
    numbers: Vec<u32>,
    /// That numbering, and the place in it of the next packet.
    numbering: Vec<u8>,
    next_place: u32,
    /// Scratch space for the edges of a packet's keys.
    tabs: Vec<u32>,
}

impl Loader {
    fn new() -> Loader {
        let table = Table::growing(0);
        Loader {
            nodes: Nodes::default(),
            table,
            numbers: Vec::new(),
            numbering: Vec::new(),
            next_place: 0,
            tabs: Vec::new(),
        }
    }

    fn check_order(&mut self, packet: &Packet) -> Result<()> {
        if packet.numbering != self.numbering {
            packet.numbering.clone_into(&mut self.numbering);
            self.numbers.clear();
            self.next_place = 0;
        }
        ensure!(
            packet.place == self.next_place,
            "the lines of a mapper are out of order, or two had the same task number; this reducer \
             must be the only one, and in a pipe there can be only one mapper"
        );
        self.next_place += 1;
        Ok(())
    }

    /// Returns false if the nodes no longer fit in `room`.
    fn add_keys(&mut self, keys: &[u8], room: usize) -> bool {
        let Loader { nodes, table, numbers, tabs, .. } = self;
        table.set_memory(room.saturating_sub(nodes.text.len() + BYTES_PER_NODE * nodes.count()));
        let count = scan::edges(keys, [b'\t'], tabs) - 1;
        let mut spans = [[0; 2]; BATCH];
        let mut found = [0; BATCH];
        for first in (0..count).step_by(BATCH) {
            let spans = &mut spans[..BATCH.min(count - first)];
            for (span, index) in spans.iter_mut().zip(first..) {
                *span = [tabs[index], tabs[index + 1] - 1];
            }
            if !table.make_room(spans.len()) {
                return false;
            }
            let batch = Spans { text: keys, spans };
            table.number(batch, &mut found);
            for (key, &number) in batch.iter().zip(&found) {
                if number as usize == nodes.count() {
                    nodes.push(key);
                }
                numbers.push(number);
            }
        }
        nodes.count() < MAX_COUNT && table.make_room(0)
    }

    #[inline]
    fn renumbered(&self, Edge(source, target): Edge) -> Option<Edge> {
        Some(Edge(*self.numbers.get(source as usize)?, *self.numbers.get(target as usize)?))
    }
}

/// What so many edges take at so many bytes each, if an array can hold them.
pub fn bytes_of_edges(count: usize, bytes_each: usize) -> Option<usize> {
    (count < MAX_COUNT).then(|| count * bytes_each)
}
