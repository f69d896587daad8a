//! The words of a text, counted in bounded memory.
//!
//! Text is first cut at ASCII white space and counted, which is fast. Unicode's rules are slow,
//! so they are applied afterwards, once for each distinct piece rather than for each occurrence.

mod pieces;
mod unicode;

use std::io;

use protocol::Input;

use crate::combining::{MAX_TABLE_BYTES, Probe, Table};
use pieces::{BATCH, Pieces};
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
    /// Gives `emit` each word with a count. A word comes again each time the memory fills up.
    pub fn count(
        &self,
        input: &mut Input,
        memory: usize,
        mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.tokens != Some(Kind::Words) && !self.lowercase {
            return count_pieces(input, memory.min(MAX_TABLE_BYTES), emit);
        }
        let mut refiner = Refiner::new(self.tokens == Some(Kind::Words), self.lowercase);
        let memory = memory.saturating_sub(refiner.memory()).max(memory / 4).min(MAX_TABLE_BYTES);
        let mut words = Table::<u64>::new(memory / 2, 2);
        count_pieces(input, memory / 2, |piece, count| {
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
    input: &mut Input,
    memory: usize,
    mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
) -> io::Result<()> {
    let (mut table, mut pieces) = (Table::<u64>::new(memory, 1), Pieces::default());
    let mut probes = [Probe::default(); BATCH];
    // Chunks end at any white space, so a long line is never held whole.
    while let Some(text) = input.next_chunk(pieces::whole)? {
        pieces.each_batch(text, |spans| {
            while !table.make_room(spans.len()) {
                table.drain(&mut emit)?;
            }
            for (probe, &[start, end]) in probes.iter_mut().zip(spans) {
                *probe = table.probe(&text[start as usize..], (end - start) as usize);
            }
            for (&probe, &[start, end]) in probes.iter().zip(spans) {
                *table.value(probe, || &text[start as usize..end as usize]) += 1;
            }
            Ok(())
        })?;
    }
    table.drain(emit)
}
