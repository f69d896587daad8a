//! The flags and operands of one command, read as Hadoop's shell reads them.
//!
//! Flags do not combine, and they end at the first operand or at `--`.

use anyhow::{Result, ensure};

use crate::mistake::Mistake;

pub struct Syntax {
    /// Each flag as the usage shows it, without its first dash. `t <threads>` takes the next word
    /// as its value, and `p[topax]` any of those letters.
    pub flags: &'static [&'static str],
    /// The operands as the usage shows them.
    pub operands: &'static str,
    pub least: usize,
    pub most: usize,
    /// Whether the first operand may start with a dash, as the mode `-w` does.
    pub takes_dashed_operand: bool,
}

pub struct Arguments<'a> {
    /// Each flag that was given, with its value or with an empty one.
    flags: Vec<(&'a str, &'a str)>,
    /// There are as many as the syntax allows.
    pub operands: &'a [String],
}

impl<'a> Arguments<'a> {
    pub fn parse(mut words: &'a [String], syntax: &Syntax) -> Result<Arguments<'a>> {
        let mut flags = Vec::new();
        while let Some((word, rest)) = words.split_first()
            && let Some(name) = word.strip_prefix('-').filter(|name| !name.is_empty())
        {
            if word == "--" {
                words = rest;
                break;
            }
            let Some(flag) = syntax.flags.iter().find_map(|flag| Flag::matching(flag, name)) else {
                ensure!(syntax.takes_dashed_operand, Mistake(format!("Illegal option {word}")));
                break;
            };
            words = rest;
            let mut value = flag.letters;
            if flag.takes_word
                && let Some((next, after)) = words.split_first()
            {
                value = next;
                words = after;
            }
            flags.push((flag.name, value));
        }
        ensure_count(words.len(), syntax.least, syntax.most)?;
        Ok(Arguments { flags, operands: words })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.value(flag).is_some()
    }

    pub fn value(&self, flag: &str) -> Option<&'a str> {
        self.flags.iter().rev().find(|(name, _)| *name == flag).map(|&(_, value)| value)
    }
}

/// One use of a flag.
struct Flag<'a> {
    name: &'a str,
    /// Those that are joined to it, which are its value.
    letters: &'a str,
    /// Whether the next word is its value.
    takes_word: bool,
}

impl<'a> Flag<'a> {
    /// `usage` is an item of [`Syntax::flags`], and `typed` is a word without its dash.
    fn matching(usage: &'a str, typed: &'a str) -> Option<Flag<'a>> {
        let (name, rest) = usage.split_at(usage.find([' ', '[']).unwrap_or(usage.len()));
        let allowed = rest.strip_prefix('[').unwrap_or_default().trim_end_matches(']');
        let letters = typed.strip_prefix(name)?;
        let is_match = letters.chars().all(|letter| allowed.contains(letter));
        is_match.then_some(Flag { name, letters, takes_word: rest.starts_with(' ') })
    }
}

pub fn ensure_count(count: usize, least: usize, most: usize) -> Result<()> {
    ensure!(
        count >= least,
        Mistake(format!("Not enough arguments: expected {least} but got {count}"))
    );
    ensure!(count <= most, Mistake(format!("Too many arguments: expected {most} but got {count}")));
    Ok(())
}
