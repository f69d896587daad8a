//! The words of a text, counted in bounded memory.
//!
//! Text is first cut at ASCII white space and counted, which is fast. Unicode's rules are slow,
//! so they are applied afterwards, once for each distinct piece rather than for each occurrence.

mod pieces;
mod unicode;

use std::io::{self, Read};

use protocol::LineReader;
use record::Spans;

use crate::shared::combining::{MAX_TABLE_BYTES, Table};
use pieces::Pieces;
use unicode::Refiner;

/// How text is cut into words.
#[derive(clap::Args)]
pub struct Tokens {
    /// What a word is [default: whitespace]
    #[arg(long, value_enum)]
    pub tokens: Option<Kind>,
    /// Put words in lower case, in any script
    #[arg(long)]
    pub lowercase: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Kind {
    /// Whatever stands between ASCII white space, as in Hadoop's example
    Whitespace,
    /// Unicode words without their punctuation, with Chinese cut by a dictionary
    Words,
}

impl Tokens {
    pub fn counter(&self, memory: usize) -> Counter {
        let segments = self.tokens == Some(Kind::Words);
        let refiner = (segments || self.lowercase).then(|| Refiner::new(segments, self.lowercase));
        let left = refiner
            .as_ref()
            .map_or(memory, |refiner| memory.saturating_sub(refiner.memory()).max(memory / 4) / 2);
        let (left, pieces) = (left.min(MAX_TABLE_BYTES), Pieces::default());
        Counter { pieces, table: Table::growing(left, 1), refiner, words: Table::growing(left, 2) }
    }
}

/// Keeps its tables from one text to the next.
pub struct Counter {
    pieces: Pieces,
    table: Table<u64>,
    refiner: Option<Refiner>,
    words: Table<u64>,
}

impl Counter {
    /// Gives `emit` each word with a count. A word comes again each time the memory fills up.
    pub fn count(
        &mut self,
        input: &mut LineReader<impl Read>,
        mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
    ) -> io::Result<()> {
        let Counter { pieces, table, refiner, words } = self;
        let Some(refiner) = refiner else { return count_pieces(input, pieces, table, emit) };
        count_pieces(input, pieces, table, |piece, count| {
            refiner.each_word(piece, |word| {
                while !words.make_room(1) {
                    words.drain(&mut emit)?;
                }
                *words.entry(word) += count;
                Ok(())
            })
        })?;
        words.drain(emit)
    }
}

fn count_pieces(
    input: &mut LineReader<impl Read>,
    pieces: &mut Pieces,
    table: &mut Table<u64>,
    mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
) -> io::Result<()> {
    // Chunks end at any white space, so a long line is never held whole.
    while let Some(text) = input.next_chunk(pieces::whole)? {
        pieces.each_batch(text, |spans| {
            while !table.make_room(spans.len()) {
                table.drain(&mut emit)?;
            }
            table.look_up(Spans { text, spans }, |_, count| *count += 1);
            Ok(())
        })?;
    }
    table.drain(emit)
}
