//! The packets in which a group's values cross the shuffle with their counts.
//!
//! ```text
//! w<words>                              numbers that fit a `Compact`, as binary words
//! k<TAB>value<TAB>count<TAB>value...    any other values, each as a column of a key
//! ```
//!
//! The words are run-length encoded: one that comes twice in a row is followed by its count.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use protocol::Output;
use record::{Compact, parse_count, push_count};

use crate::groupby::wire::{self, PACKET_BYTES};
use crate::shared::binary;

pub const DAMAGED: &str = "a packet of values is not from `mr-groupby map` with the same --agg";

const WORDS: u8 = b'w';
const KEYS: u8 = b'k';

/// Writes the packets of one aggregate.
pub struct Writer {
    /// The place of that aggregate in `--agg`, from 0.
    index: usize,
    line: Vec<u8>,
    /// The words of the open packet, before they are escaped.
    words: Vec<u8>,
}

impl Writer {
    pub fn new(index: usize) -> Writer {
        Writer { index, line: Vec::new(), words: Vec::new() }
    }

    /// Sends the numbers of a group, among which equal ones are neighbours.
    pub fn write_words(
        &mut self,
        key: &[u8],
        words: &[u64],
        output: &mut Output,
    ) -> io::Result<()> {
        for run in words.chunk_by(u64::eq) {
            self.words.extend(run[0].to_le_bytes());
            if run.len() > 1 {
                self.words.extend(run[0].to_le_bytes());
                self.words.extend((run.len() as u64).to_le_bytes());
            }
            if self.words.len() >= PACKET_BYTES {
                self.send_words(key, output)?;
            }
        }
        if self.words.is_empty() { Ok(()) } else { self.send_words(key, output) }
    }

    fn send_words(&mut self, key: &[u8], output: &mut Output) -> io::Result<()> {
        self.begin_line(key, WORDS);
        output.write_all(&self.line)?;
        binary::write_escaped(&self.words, output)?;
        self.words.clear();
        output.write_all(b"\n")
    }

    /// Sends the other values of a group, each with its count.
    pub fn write_keys<'v>(
        &mut self,
        key: &[u8],
        values: impl Iterator<Item = (&'v [u8], u64)>,
        output: &mut Output,
    ) -> io::Result<()> {
        let mut values = values.peekable();
        while values.peek().is_some() {
            self.begin_line(key, KEYS);
            let full_len = self.line.len() + PACKET_BYTES;
            while self.line.len() < full_len
                && let Some((value, count)) = values.next()
            {
                self.line.push(b'\t');
                self.line.extend_from_slice(value);
                self.line.push(b'\t');
                push_count(&mut self.line, count);
            }
            output.line(&self.line)?;
        }
        Ok(())
    }

    fn begin_line(&mut self, key: &[u8], kind: u8) {
        self.line.clear();
        wire::begin_packet(key, self.index, &mut self.line);
        self.line.extend([b'\t', kind]);
    }
}

/// What a packet holds.
pub enum Packet<'a> {
    Words(&'a [u8]),
    Keys(&'a [u8]),
}

impl Packet<'_> {
    pub fn parse(text: &[u8]) -> Option<Packet<'_>> {
        match text {
            [WORDS, words @ ..] => Some(Packet::Words(words)),
            [KEYS, b'\t', entries @ ..] => Some(Packet::Keys(entries)),
            _ => None,
        }
    }
}

/// Gives `visit` each number of a packet of words, with its count.
#[inline(always)]
pub fn each_word(
    packet: &[u8],
    scratch: &mut Vec<u8>,
    mut visit: impl FnMut(Compact, u64) -> Result<()>,
) -> Result<()> {
    let mut words = binary::read_words(packet, scratch).context(DAMAGED)?;
    loop {
        let (word, count, rest) = match words {
            [word, again, count, rest @ ..] if word == again => {
                (word, u64::from_le_bytes(*count), rest)
            }
            [word, rest @ ..] => (word, 1, rest),
            [] => return Ok(()),
        };
        ensure!(count > 0, DAMAGED);
        visit(Compact(u64::from_le_bytes(*word)), count)?;
        words = rest;
    }
}

/// Gives `visit` each value of a packet of keys, with its count.
pub fn each_key(packet: &[u8], mut visit: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
    let mut pieces = packet.split(|&byte| byte == b'\t');
    while let Some(value) = pieces.next() {
        let count = pieces.next().and_then(parse_count).filter(|&count| count > 0);
        visit(value, count.context(DAMAGED)?)?;
    }
    Ok(())
}
