//! The values of one window that wait in the mapper to be sorted and sent as pivots.

use std::io;
use std::ops::Range;

use protocol::Output;
use record::{Compact, key};
use shuffle::Radix;

use super::flags::Flags;
use super::pivots;

/// What a key takes beyond its bytes: its span, and a reference to it while the keys are sorted.
const OVERHEAD_PER_KEY: usize = size_of::<Range<u32>>() + size_of::<&[u8]>();
/// With more quantiles than this, the values near them would be too many to send.
const MAX_RANKS_TO_GUESS: usize = 16;

/// Numbers that fit a word are held as words, which sort faster. Other values are held as keys.
///
/// Each of the two kinds gets pivots of its own, since the counts of any buffers add up.
#[derive(Default)]
pub struct Buffer {
    words: Vec<Compact>,
    /// The keys, back to back.
    keys: Vec<u8>,
    /// Where each key lies in `keys`.
    spans: Vec<Range<u32>>,
}

impl Buffer {
    #[inline(always)]
    pub fn push_word(&mut self, word: Compact) {
        self.words.push(word);
    }

    #[inline(always)]
    pub fn push_key(&mut self, key: &[u8]) {
        let start = self.keys.len() as u32;
        self.keys.extend_from_slice(key);
        self.spans.push(start..self.keys.len() as u32);
    }

    /// The memory that the values take.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        size_of::<Compact>() * self.words.len()
            + self.keys.len()
            + OVERHEAD_PER_KEY * self.spans.len()
    }

    /// Writes the pivots of all values, and forgets them.
    #[cold]
    pub fn flush(&mut self, flags: &Flags, output: &mut Output) -> io::Result<()> {
        self.flush_words(flags, output)?;
        self.flush_keys(flags, output)
    }

    fn flush_words(&mut self, flags: &Flags, output: &mut Output) -> io::Result<()> {
        Radix::default().sort(&mut self.words, |word| word.0);
        let dense = likely_answers(flags, self.words.len());
        pivots::write(&self.words, &dense, output, |word, into| {
            key::push_number(into, &word.value(false), false);
        })?;
        self.words.clear();
        Ok(())
    }

    fn flush_keys(&mut self, flags: &Flags, output: &mut Output) -> io::Result<()> {
        let key_at = |span: Range<u32>| &self.keys[span.start as usize..span.end as usize];
        let mut keys: Vec<_> = self.spans.drain(..).map(key_at).collect();
        keys.sort_unstable();
        let dense = likely_answers(flags, keys.len());
        pivots::write(&keys, &dense, output, |key, into| into.extend_from_slice(key))?;
        self.keys.clear();
        Ok(())
    }
}

/// The ranges of indexes at which a sorted buffer of `len` values probably holds the answers.
///
/// Unless the input has some order, a buffer is a random sample of it. As in Floyd and Rivest's
/// selection, an answer then lies within a few square roots of `len` from the buffer's own. Sending
/// every value in those ranges lets the first round be the last. A wrong guess only costs a round.
fn likely_answers(flags: &Flags, len: usize) -> Vec<Range<usize>> {
    let is_first_round = flags.previous.is_none();
    let must_be_exact = flags.tolerance.is_none();
    if !is_first_round || !must_be_exact || flags.at.len() > MAX_RANKS_TO_GUESS {
        return Vec::new();
    }
    let margin = 4 * len.isqrt();
    let around = |rank: u64| {
        let index = rank as usize;
        index.saturating_sub(margin)..index.saturating_add(margin)
    };
    flags.ranks(len as u64).into_iter().map(around).collect()
}
