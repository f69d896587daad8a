//! Hadoop's option syntax: which words are options, and which are their values.
//!
//! A command line has two parts. The generic options, which every Hadoop tool takes, come first.
//! The options of Streaming follow.

use std::iter::Peekable;

use anyhow::{Result, bail, ensure};
use protocol::text::excerpt;

/// Each of these takes one value.
const GENERIC: &[&str] = &["D", "conf", "files", "archives", "libjars", "fs", "jt"];

/// The Streaming options that take no value.
const SWITCHES: &[&str] = &["lazyOutput", "background", "verbose", "debug", "info", "help"];
/// The Streaming options that take one value.
#[rustfmt::skip]
const SINGLE: &[&str] = &[
    "output", "mapper", "combiner", "reducer", "inputformat", "outputformat", "partitioner",
    "numReduceTasks", "inputreader", "io", "cmdenv", "jobconf", "mapdebug", "reducedebug", "dfs",
    "additionalconfspec",
];
/// The Streaming options that take every word up to the next option.
const LISTS: &[&str] = &["input", "file", "cacheFile", "cacheArchive"];

/// The options that take one value, and of which every occurrence counts.
const REPEATABLE: &[&str] = &["D", "conf", "cmdenv", "jobconf"];

/// The options of a command line, in the order given. One with several values has an entry for
/// each, and a switch has an empty value.
pub struct Options<'a> {
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    name: &'a str,
    value: &'a str,
}

impl<'a> Options<'a> {
    pub fn parse(words: &'a [String]) -> Result<Options<'a>> {
        let mut options = Options { entries: Vec::new() };
        let mut words = words.iter().map(String::as_str).peekable();
        options.take_generic(&mut words)?;
        options.take_streaming(&mut words)?;
        Ok(options)
    }

    /// Parses only the generic options, and returns the words that follow them.
    pub fn parse_generic(words: &'a [String]) -> Result<(Options<'a>, &'a [String])> {
        let mut options = Options { entries: Vec::new() };
        let mut rest = words.iter().map(String::as_str).peekable();
        options.take_generic(&mut rest)?;
        Ok((options, &words[words.len() - rest.len()..]))
    }

    fn take_generic(&mut self, words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<()> {
        while let Some(option) = words.peek().and_then(|word| GenericOption::parse(word)) {
            words.next();
            let Some(value) = option.joined_value.or_else(|| words.next()) else {
                bail!("-{} needs a value", option.name);
            };
            self.push(option.name, value);
        }
        Ok(())
    }

    fn take_streaming(
        &mut self,
        words: &mut Peekable<impl Iterator<Item = &'a str>>,
    ) -> Result<()> {
        let is_value = |word: &&str| streaming_option(word).is_none();
        while let Some(word) = words.next() {
            let Some(name) = streaming_option(word) else { bail!(unexpected(word)) };
            if SWITCHES.contains(&name) {
                self.push(name, "");
                continue;
            }
            ensure!(words.peek().is_some_and(is_value), "-{name} needs a value");
            while let Some(value) = words.next_if(is_value) {
                self.push(name, value);
                if SINGLE.contains(&name) {
                    break;
                }
                // Hadoop would take a misplaced generic option for a path, and then not find it.
                ensure!(GenericOption::parse(value).is_none(), unexpected(value));
            }
        }
        Ok(())
    }

    fn push(&mut self, name: &'a str, value: &'a str) {
        self.entries.push(Entry { name, value: unquoted(value) });
    }

    pub fn all(&self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.entries.iter().filter(move |entry| entry.name == name).map(|entry| entry.value)
    }

    /// The value that counts if an option is repeated.
    pub fn first(&self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }

    pub fn has(&self, name: &'a str) -> bool {
        self.first(name).is_some()
    }

    /// The options that were repeated with a different value, which Hadoop ignores.
    pub fn overruled(&self) -> impl Iterator<Item = &'a str> {
        let names = SINGLE.iter().chain(GENERIC).copied();
        names
            .filter(|name| !REPEATABLE.contains(name))
            .filter(|name| self.all(name).any(|value| Some(value) != self.first(name)))
    }
}

struct GenericOption<'a> {
    name: &'a str,
    /// Only `-D` can have its value in the same word, as in `-Dname=value`.
    joined_value: Option<&'a str>,
}

impl GenericOption<'_> {
    fn parse(word: &str) -> Option<GenericOption<'_>> {
        let name = without_dashes(word)?;
        if GENERIC.contains(&name) {
            return Some(GenericOption { name, joined_value: None });
        }
        let property = word.strip_prefix("-D")?;
        Some(GenericOption { name: "D", joined_value: Some(property) })
    }
}

/// The name of the Streaming option that `word` is, if it is one.
fn streaming_option(word: &str) -> Option<&str> {
    without_dashes(word).filter(|name| is_streaming_name(name))
}

fn is_streaming_name(name: &str) -> bool {
    SWITCHES.contains(&name) || SINGLE.contains(&name) || LISTS.contains(&name)
}

/// An option may start with one dash or with two.
fn without_dashes(word: &str) -> Option<&str> {
    word.strip_prefix("--").or(word.strip_prefix('-'))
}

/// Hadoop's option parser takes off double quotes that enclose a whole value and no others.
fn unquoted(value: &str) -> &str {
    let inside = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).unwrap_or(value)
}

/// The error for a word that stands where a Streaming option should.
fn unexpected(word: &str) -> String {
    let shown = excerpt(word);
    if GenericOption::parse(word).is_some() {
        return format!(
            "{shown} is a generic option, and Hadoop takes those only before -input and the like"
        );
    }
    let Some(option) = without_dashes(word) else {
        return format!(
            "{shown} belongs to no option; a command with arguments needs quotes around it"
        );
    };
    if let Some((name, _value)) = option.split_once('=')
        && (is_streaming_name(name) || GENERIC.contains(&name))
    {
        return format!("{shown} is not an option; write -{name} and its value as two words");
    }
    format!("{shown} is not an option; -help lists them")
}
