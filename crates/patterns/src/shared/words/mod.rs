//! The words of a text, counted in bounded memory.
//!
//! ```text
//! text -> pieces -> a table of pieces -> Unicode's rules -> a table of words -> emit
//! ```
//!
//! A piece is what stands between ASCII white space, and by default the pieces are the words.
//! Cutting and counting them is fast. Unicode's rules are slow, so they are applied afterwards,
//! once for each distinct piece rather than for each occurrence.

mod chunks;
mod cutter;
mod pieces;
mod unicode;

use std::io::{self, Read};

use protocol::LineReader;
use record::probe::Listed;
use record::{Escaped, Spans};

use crate::shared::combining::{MAX_TABLE_BYTES, Table};
pub use chunks::Chunks;
pub use cutter::WordCutter;
use pieces::PieceCutter;
use unicode::{Refiner, Rules};

/// How text is cut into words.
#[derive(clap::Args)]
pub struct Tokens {
    /// What a word is [default: whitespace]
    #[arg(long, value_enum)]
    pub tokens: Option<Kind>,
    /// Put words in lower case, in any script
    #[arg(long)]
    pub lowercase: bool,
    /// The text is a step's result, in which tabs, line breaks and backslashes are escaped
    #[arg(long, hide = true)]
    unescape: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Kind {
    /// Whatever stands between ASCII white space, as in Hadoop's example
    Whitespace,
    /// Unicode words without their punctuation, with Chinese cut by a dictionary
    Words,
}

impl Tokens {
    /// The flags for mappers that read the words of these files.
    pub fn flags_for(files: &[Listed]) -> Vec<String> {
        let coming = files.iter().filter(|file| file.is_coming);
        let mut escapes = coming.filter_map(|file| file.description.as_ref()?.escaped.as_ref());
        if escapes.any(Escaped::any) { vec!["--unescape".to_owned()] } else { Vec::new() }
    }

    /// A counter of such words that holds about `memory` bytes.
    pub fn counter(&self, memory: usize) -> Counter {
        let rules = self.rules();
        if !rules.segment && !rules.lowercase {
            return Counter { pieces: PieceCounter::new(memory, self.chunks()), words: None };
        }
        let for_each_table = self.left_for_tables(memory) / 2;
        Counter {
            pieces: PieceCounter::new(for_each_table, self.chunks()),
            words: Some(WordCounter::new(rules, for_each_table)),
        }
    }

    pub fn chunks(&self) -> Chunks {
        Chunks::new(self.unescape)
    }

    pub fn cutter(&self) -> WordCutter {
        WordCutter::new(self.rules())
    }

    /// What the dictionary leaves of `memory`. The tables get a quarter in any case.
    pub fn left_for_tables(&self, memory: usize) -> usize {
        memory.saturating_sub(self.rules().memory()).max(memory / 4)
    }

    fn rules(&self) -> Rules {
        Rules { segment: self.tokens == Some(Kind::Words), lowercase: self.lowercase }
    }
}

/// Counts the words of one text after another, and keeps its tables between them.
pub struct Counter {
    pieces: PieceCounter,
    /// `None` if the pieces are the words.
    words: Option<WordCounter>,
}

impl Counter {
    /// Gives `emit` each word with a count. A word comes again each time the memory fills up.
    pub fn count(
        &mut self,
        input: &mut LineReader<impl Read>,
        mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(words) = &mut self.words else { return self.pieces.count(input, emit) };
        self.pieces.count(input, |piece, count| words.add(piece, count, &mut emit))?;
        words.table.drain(emit)
    }
}

/// The first stage, which sees every byte of the text.
struct PieceCounter {
    chunks: Chunks,
    cutter: PieceCutter,
    table: Table<u64>,
}

impl PieceCounter {
    fn new(memory: usize, chunks: Chunks) -> Self {
        let table = Table::growing(memory.min(MAX_TABLE_BYTES));
        PieceCounter { chunks, cutter: PieceCutter::default(), table }
    }

    /// Gives `emit` the pieces with their counts, whenever the table is full and at the end.
    fn count(
        &mut self,
        input: &mut LineReader<impl Read>,
        mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
    ) -> io::Result<()> {
        let PieceCounter { chunks, cutter, table } = self;
        while let Some(text) = chunks.next_of(input)? {
            cutter.each_batch(text, |spans| {
                while !table.make_room(spans.len()) {
                    table.drain(&mut emit)?;
                }
                table.look_up(Spans { text, spans }, |_, count| *count += 1);
                Ok(())
            })?;
        }
        table.drain(emit)
    }
}

/// The second stage, which sees each distinct piece.
struct WordCounter {
    refiner: Refiner,
    table: Table<u64>,
}

impl WordCounter {
    fn new(rules: Rules, memory: usize) -> Self {
        let table = Table::growing(memory.min(MAX_TABLE_BYTES));
        WordCounter { refiner: Refiner::new(rules), table }
    }

    /// Adds `count` to each word of `piece`. If the table is full, it is drained to `emit` first.
    fn add(
        &mut self,
        piece: &[u8],
        count: u64,
        mut emit: impl FnMut(&[u8], u64) -> io::Result<()>,
    ) -> io::Result<()> {
        self.refiner.each_word(piece, |word| {
            while !self.table.make_room(1) {
                self.table.drain(&mut emit)?;
            }
            *self.table.entry(word) += count;
            Ok(())
        })
    }
}
