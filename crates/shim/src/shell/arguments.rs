//! The flags and operands of one command, read as Hadoop's shell reads them.
//!
//! Flags do not combine, and they end at the first operand or at `--`.

use anyhow::{Result, bail, ensure};

use crate::mistake::Mistake;

pub struct Syntax {
    /// Each flag without its first dash. One that takes a value ends with a space and a name for it.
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
            match syntax.takes_value(name) {
                Some(true) => {
                    flags.push((name, rest.first().map_or("", String::as_str)));
                    words = rest.get(1..).unwrap_or_default();
                }
                Some(false) => {
                    flags.push((name, ""));
                    words = rest;
                }
                None if syntax.takes_dashed_operand => break,
                None => bail!(Mistake(format!("Illegal option {word}"))),
            }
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

impl Syntax {
    /// `None` if the command has no such flag.
    fn takes_value(&self, name: &str) -> Option<bool> {
        let flag = self.flags.iter().find(|flag| flag.split(' ').next() == Some(name))?;
        Some(flag.contains(' '))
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
