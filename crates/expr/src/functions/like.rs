//! The patterns of `like`, in which `%` stands for any characters and `_` for one.

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::characters::{characters, count, push_lower};
use super::entry::{constant_text, kernel};
use crate::eval::{Kernel, Problem};
use crate::mistake::Mistake;
use crate::typing::Operand;

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Matters,
    Ignored,
}

/// The arguments are the text, the pattern, and any character that escapes a `%` or a `_`.
pub fn prepare(given: &[Operand], case: Case) -> Result<Kernel, Mistake> {
    let mut escape = Vec::new();
    if let Some(operand) = given.get(2) {
        escape = constant_text(operand, "the escape")?.into();
        if count(&escape) > 1 {
            return Err(Mistake::new(&operand.place, "the escape must be one character"));
        }
    }
    let mut pattern = Pattern { case, escape, ..Pattern::EMPTY };
    let constant = given[1].constant_text();
    if let Some(written) = constant {
        pattern.set(written).map_err(|Problem(problem)| Mistake::new(&given[1].place, problem))?;
        pattern.finder = pattern.lone_middle().map(|part| Finder::new(&part).into_owned());
    }
    let is_constant = constant.is_some();
    let mut lower_case = Vec::new();
    kernel(move |call| {
        call.booleans(|a| {
            if !is_constant {
                pattern.set(a.text(1))?;
            }
            if case == Case::Matters {
                return Ok(pattern.matches(a.text(0)));
            }
            lower_case.clear();
            push_lower(a.text(0), &mut lower_case);
            Ok(pattern.matches(&lower_case))
        })
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Byte(u8),
    OneCharacter,
    AnyCharacters,
}

struct Pattern {
    case: Case,
    escape: Vec<u8>,
    tokens: Vec<Token>,
    /// The search for the `x` of a constant `%x%`, which is the commonest pattern and the slowest.
    finder: Option<Finder<'static>>,
    scratch: Vec<u8>,
}

impl Pattern {
    const EMPTY: Pattern = Pattern {
        case: Case::Matters,
        escape: Vec::new(),
        tokens: Vec::new(),
        finder: None,
        scratch: Vec::new(),
    };

    fn set(&mut self, written: &[u8]) -> Result<(), Problem> {
        self.tokens.clear();
        let mut unread = characters(written);
        while let Some(character) = unread.next() {
            match character {
                _ if character == self.escape => {
                    self.push_literal(unread.next().ok_or("the pattern ends in its escape")?);
                }
                b"%" => self.tokens.push(Token::AnyCharacters),
                b"_" => self.tokens.push(Token::OneCharacter),
                _ => self.push_literal(character),
            }
        }
        Ok(())
    }

    fn push_literal(&mut self, character: &[u8]) {
        self.scratch.clear();
        match self.case {
            Case::Matters => self.scratch.extend_from_slice(character),
            Case::Ignored => push_lower(character, &mut self.scratch),
        }
        self.tokens.extend(self.scratch.iter().copied().map(Token::Byte));
    }

    fn lone_middle(&self) -> Option<Vec<u8>> {
        let [Token::AnyCharacters, middle @ .., Token::AnyCharacters] = &self.tokens[..] else {
            return None;
        };
        middle
            .iter()
            .map(|token| if let Token::Byte(byte) = token { Some(*byte) } else { None })
            .collect()
    }

    /// This is the usual greedy matching of wildcards. Only the last `%` so far is ever tried again,
    /// so the time is at worst the product of the two lengths.
    fn matches(&self, mut text: &[u8]) -> bool {
        if let Some(finder) = &self.finder {
            return finder.find(text).is_some();
        }
        let after_first = |text: &[u8]| text.char_indices().next().map(|(_, end, _)| end);
        let mut tokens = &self.tokens[..];
        let mut last_wildcard: Option<(&[Token], &[u8])> = None;
        loop {
            let matched_bytes = match tokens {
                [] if text.is_empty() => return true,
                [Token::AnyCharacters] => return true,
                [] => None,
                [Token::AnyCharacters, later @ ..] => {
                    last_wildcard = Some((later, text));
                    Some(0)
                }
                [Token::OneCharacter, ..] => after_first(text),
                [Token::Byte(byte), ..] => (text.first() == Some(byte)).then_some(1),
            };
            if let Some(len) = matched_bytes {
                tokens = &tokens[1..];
                text = &text[len..];
                continue;
            }
            // The last `%` takes one more character.
            let Some((later, from)) = last_wildcard else { return false };
            let Some(len) = after_first(from) else { return false };
            tokens = later;
            text = &from[len..];
            last_wildcard = Some((tokens, text));
        }
    }
}
