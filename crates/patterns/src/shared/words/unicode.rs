//! Unicode's rules for words and for lower case.

use std::cell::LazyCell;
use std::io;
use std::ops::Range;

use jieba_rs::Jieba;
use unicode_segmentation::UnicodeSegmentation;

/// What the Chinese dictionary takes once it is loaded.
const DICTIONARY_BYTES: usize = 48 << 20;

/// Turns a piece of text with no white space in it into words.
pub struct Refiner {
    segment: bool,
    lowercase: bool,
    dictionary: LazyCell<Jieba>,
    readable: String,
    lowered: Vec<u8>,
}

impl Refiner {
    pub fn new(segment: bool, lowercase: bool) -> Self {
        let dictionary = LazyCell::new(Jieba::new as fn() -> Jieba);
        Refiner { segment, lowercase, dictionary, readable: String::new(), lowered: Vec::new() }
    }

    /// The most that this may come to hold.
    pub fn memory(&self) -> usize {
        if self.segment { DICTIONARY_BYTES } else { 0 }
    }

    pub fn each_word(
        &mut self,
        piece: &[u8],
        mut visit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut visit = |span: Range<usize>| match &piece[span] {
            word if self.lowercase => visit(lowercase(word, &mut self.lowered)),
            word => visit(word),
        };
        if !self.segment {
            return visit(0..piece.len());
        }
        // Bytes that are not UTF-8 are most often the accented letters of an older encoding. They
        // are cut as letters, and come out unchanged.
        self.readable.clear();
        for chunk in piece.utf8_chunks() {
            self.readable.push_str(chunk.valid());
            self.readable.extend(chunk.invalid().iter().map(|_| 'a'));
        }
        let mut start = 0;
        while let Some(chinese) = self.readable[start..].chars().next().map(is_han) {
            let rest = &self.readable[start..];
            let run = &rest[..rest.find(|c| is_han(c) != chinese).unwrap_or(rest.len())];
            if chinese {
                for token in self.dictionary.cut(run, true) {
                    visit(start + token.byte_start..start + token.byte_end)?;
                }
            } else {
                for (at, word) in run.unicode_word_indices() {
                    visit(start + at..start + at + word.len())?;
                }
            }
            start += run.len();
        }
        Ok(())
    }
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

fn lowercase<'a>(word: &[u8], lowered: &'a mut Vec<u8>) -> &'a [u8] {
    lowered.clear();
    if word.is_ascii() {
        lowered.extend(word.iter().map(u8::to_ascii_lowercase));
        return lowered;
    }
    for chunk in word.utf8_chunks() {
        // On the whole string, since a Greek sigma depends on its place in the word.
        lowered.extend(chunk.valid().to_lowercase().as_bytes());
        lowered.extend(chunk.invalid());
    }
    lowered
}
