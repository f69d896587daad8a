//! Hadoop's option syntax: which words are options, and which are their values.

use anyhow::{Result, bail, ensure};
use protocol::text::excerpt;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    One,
    /// Every word up to the next option.
    Many,
}

/// These must come before all others.
const GENERIC: [&str; 7] = ["D", "conf", "files", "archives", "libjars", "fs", "jt"];

#[rustfmt::skip]
const STREAMING: [(Takes, &[&str]); 3] = [
    (Takes::Nothing, &["lazyOutput", "background", "verbose", "debug", "info", "help"]),
    (Takes::Many, &["input", "file", "cacheFile", "cacheArchive"]),
    (Takes::One, &[
        "output", "mapper", "combiner", "reducer", "inputformat", "outputformat", "partitioner",
        "numReduceTasks", "inputreader", "io", "cmdenv", "jobconf", "mapdebug", "reducedebug",
        "dfs", "additionalconfspec",
    ]),
];

/// Each option's name with one of its values, in the order given.
pub struct Options<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Options<'a> {
    pub fn parse(words: &'a [String]) -> Result<Options<'a>> {
        let (mut words, mut found) = (words.iter().map(String::as_str).peekable(), Vec::new());
        while let Some((name, joined)) = words.peek().and_then(|word| generic(word)) {
            words.next();
            let Some(value) = joined.or_else(|| words.next()) else {
                bail!("-{name} needs a value")
            };
            found.push((name, unquoted(value)));
        }
        while let Some(word) = words.next() {
            let Some((name, takes)) = streaming(word) else { bail!(unexpected(word)) };
            let mut values = 0;
            let most =
                if takes == Takes::Many { usize::MAX } else { usize::from(takes == Takes::One) };
            while let Some(value) = words.next_if(|word| values < most && streaming(word).is_none())
            {
                // Hadoop would take it for a path, and then not find it.
                ensure!(takes == Takes::One || generic(value).is_none(), unexpected(value));
                found.push((name, unquoted(value)));
                values += 1;
            }
            match takes {
                Takes::Nothing => found.push((name, "")),
                _ => ensure!(values > 0, "-{name} needs a value"),
            }
        }
        Ok(Options(found))
    }

    pub fn all(&self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(found, _)| *found == name).map(|&(_, value)| value)
    }

    /// The options that take one value, and were given different ones.
    pub fn overruled(&self) -> impl Iterator<Item = &'a str> {
        let single = STREAMING.iter().filter(|(takes, _)| *takes == Takes::One);
        let names = single.flat_map(|(_, names)| names.iter()).chain(&GENERIC).copied();
        names
            .filter(|name| !["D", "conf", "cmdenv", "jobconf"].contains(name))
            .filter(|name| self.all(name).any(|value| Some(value) != self.first(name)))
    }

    /// Of an option that is repeated, Hadoop takes the first.
    pub fn first(&self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }
}

fn name_of(word: &str) -> Option<&str> {
    word.strip_prefix("--").or(word.strip_prefix('-'))
}

/// The option's name, and its value if that is in the same word.
fn generic(word: &str) -> Option<(&str, Option<&str>)> {
    match name_of(word)? {
        name if GENERIC.contains(&name) => Some((name, None)),
        _ => word.strip_prefix("-D").map(|property| ("D", Some(property))),
    }
}

fn streaming(word: &str) -> Option<(&str, Takes)> {
    let name = name_of(word)?;
    STREAMING.iter().find(|(_, names)| names.contains(&name)).map(|&(takes, _)| (name, takes))
}

fn unquoted(value: &str) -> &str {
    let inside = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).unwrap_or(value)
}

fn unexpected(word: &str) -> String {
    let known = |name: &&str| streaming(&format!("-{name}")).is_some() || GENERIC.contains(name);
    let advice = match (generic(word), name_of(word)) {
        (Some(_), _) => {
            "is a generic option, and Hadoop takes those only before -input and the like".to_owned()
        }
        (_, Some(name)) => match name.split_once('=').map(|(name, _)| name).filter(known) {
            Some(name) => format!("is not an option; write -{name} and its value as two words"),
            None => "is not an option; -help lists them".to_owned(),
        },
        _ => "belongs to no option; a command with arguments needs quotes around it".to_owned(),
    };
    format!("{} {advice}", excerpt(word))
}
