//! The scan that lists the tokens of JSON Lines.
//!
//! Outside strings, a token is a bracket, a colon, a comma, an LF, or the first byte of a number or
//! a word. Of a string it is both quotes, and between them each escape and each control byte:
//!
//! ```text
//! text      {"id": 17,"a\tb":[]}
//! tokens    {"  ": 1 ," \  ":[]}
//! ```
//!
//! So a parser never visits white space or the plain bytes of a string. A string that is not closed
//! ends with its line, and does not spoil the next.

use super::instructions::Instructions;
use super::room::room_for;
use super::vectors::{DENSE_STEP, STRETCH, STRIPE, Scan, Stripes, Vectors, spread_last};

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// The tokens of a text. The vectors are used again for each text, and are longer than `count`.
#[derive(Default)]
pub struct Tokens {
    count: usize,
    bytes: Vec<u8>,
    positions: Vec<u32>,
}

impl Tokens {
    /// Replaces the tokens by those of `text`, which must start with a line.
    pub fn find(&mut self, text: &[u8]) {
        Instructions::best().run(FindTokens { text, into: self });
    }

    /// The byte of each token.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.count]
    }

    /// Where each token stands in the text.
    #[inline]
    pub fn positions(&self) -> &[u32] {
        &self.positions[..self.count]
    }
}

pub(super) struct FindTokens<'a> {
    pub text: &'a [u8],
    pub into: &'a mut Tokens,
}

impl Scan for FindTokens<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let FindTokens { text, into } = self;
        let mut lexer = Lexer::default();
        let mut count = 0;
        let mut masks = [0; STRETCH];
        for (start, stretch) in Stripes::new(text, b' ').stretches() {
            for (mask, stripe) in masks.iter_mut().zip(stretch) {
                *mask = lexer.tokens_of(vectors, stripe);
            }
            let positions = room_for(&mut into.positions, count, STRETCH * STRIPE);
            let bytes = room_for(&mut into.bytes, count, STRETCH * STRIPE);
            let mut base = start as u32;
            let mut written = 0;
            for (&mask, stripe) in masks.iter().zip(stretch) {
                let found = mask.count_ones() as usize;
                vectors.write_positions::<DENSE_STEP>(mask, found, base, &mut positions[written..]);
                vectors.write_bytes(stripe, mask, &mut bytes[written..]);
                written += found;
                base += STRIPE as u32;
            }
            count += written;
        }
        into.count = count;
    }
}

/// Its fields describe the byte before the next stripe.
#[derive(Default)]
struct Lexer {
    /// All bits are set if that is in a string.
    in_string: u64,
    /// This is 1 if it starts an escape, and else 0.
    escape: u64,
    /// This is 1 if it is in a number or a word, and else 0.
    in_word: u64,
}

impl Lexer {
    /// The mask of the next stripe's tokens.
    #[inline(always)]
    fn tokens_of(&mut self, vectors: impl Vectors, stripe: &[u8; STRIPE]) -> u64 {
        let escapes = escapes_among(vectors.mask_of(stripe, [b'\\']) & !self.escape);
        let quotes = vectors.mask_of(stripe, [b'"']) & !(escapes << 1 | self.escape);
        let lfs = vectors.mask_of(stripe, [b'\n']);

        let mut in_strings = vectors.quoted_stretches(quotes) ^ self.in_string;
        while lfs & in_strings != 0 {
            in_strings ^= u64::MAX << (lfs & in_strings).trailing_zeros();
        }
        let punctuation = vectors.mask_of(stripe, *b"{}[]:,");
        let white_space = vectors.mask_of(stripe, *b" \t");
        let in_words = !(in_strings | quotes | punctuation | white_space | lfs);
        let word_starts = in_words & !(in_words << 1 | self.in_word);

        self.in_string = spread_last(in_strings);
        self.escape = escapes >> 63;
        self.in_word = in_words >> 63;
        let of_strings = quotes | (in_strings & (escapes | vectors.mask_of_controls(stripe)));
        of_strings | (punctuation & !in_strings) | word_starts | lfs
    }
}

/// The backslashes that start an escape, which are the first, third and so on of each run.
#[inline(always)]
fn escapes_among(backslashes: u64) -> u64 {
    let run_starts = backslashes & !(backslashes << 1);
    // Adding the first bit of a run carries through all of it, and so clears it.
    let from_odd_bits = backslashes & backslashes.wrapping_add(run_starts & EVEN_BITS);
    let from_even_bits = backslashes & !from_odd_bits;
    (from_even_bits & EVEN_BITS) | (from_odd_bits & !EVEN_BITS)
}
