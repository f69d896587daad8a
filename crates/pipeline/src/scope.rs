//! What the names of a pipeline stand for, at one moment of one run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use job::{Command, Properties, Shipped, paths};

use crate::source::suggestion;
use crate::template::{Template, Word};

#[derive(Clone)]
pub enum Value {
    /// None for a parameter that was not given, or for a job that was skipped.
    Words(Vec<String>),
    Flag(bool),
    Paths(Vec<PathBuf>),
    /// A job's output, or a file that we wrote.
    File(Shipped),
}

impl Value {
    pub const NOTHING: Value = Value::Words(Vec::new());

    pub fn word(text: impl ToString) -> Value {
        Value::Words(vec![text.to_string()])
    }

    pub fn file(source: &str, link: &str) -> Value {
        Value::File(Shipped { source: source.to_owned(), link: link.to_owned() })
    }
}

#[derive(Clone)]
pub struct Scope {
    values: IndexMap<String, Value>,
    /// For every job, below its own `conf`.
    pub defaults: Properties,
}

/// Gives a command access to a file, and returns the word that names it there.
pub type Provide<'a> = &'a mut dyn FnMut(Shipped) -> Result<String>;

impl Scope {
    pub fn new(values: IndexMap<String, Value>) -> Scope {
        Scope { values, defaults: Properties::default() }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.to_owned(), value);
    }

    pub fn command(&self, words: &[Word], provide: Provide) -> Result<Command> {
        let mut filled = Vec::new();
        for word in words {
            match word {
                Word::Template(template) => filled.extend(self.fill(template, provide)?),
                Word::Flag(name) => match self.get(name) {
                    Some(Value::Flag(is_on)) => filled.extend(is_on.then(|| format!("--{name}"))),
                    _ => filled.extend(
                        self.words_of(name, provide)?
                            .iter()
                            .map(|value| format!("--{name}={value}")),
                    ),
                },
            }
        }
        Command::new(filled).context("the command is empty")
    }

    pub fn fill(&self, template: &Template, provide: Provide) -> Result<Vec<String>> {
        template.fill(|name| self.words_of(name, provide))
    }

    pub fn at_most_one(&self, template: &Template, provide: Provide) -> Result<Option<String>> {
        let mut words = self.fill(template, provide)?;
        ensure!(words.len() <= 1, "this takes one value, not {}", words.len());
        Ok(words.pop())
    }

    /// For a comparison or a message, where all of a name's values are one text.
    pub fn text(&self, template: &Template) -> Result<String> {
        let joined = |name: &str| match self.get(name) {
            Some(Value::Paths(paths)) => {
                Ok(paths.iter().map(|path| path.display().to_string()).collect())
            }
            _ => self.words_of(name, &mut |file| Ok(file.link)),
        };
        Ok(template.fill(|name| joined(name).map(|words| vec![words.join(" ")]))?.concat())
    }

    fn words_of(&self, name: &str, provide: Provide) -> Result<Vec<String>> {
        let value = self.get(name).with_context(|| {
            let (base, _) = name.split_once('.').unwrap_or_default();
            let known = self.values.keys().filter(|known| known.starts_with(&format!("{base}.")));
            format!("`$({name})` has no value{}", suggestion(name, known.map(String::as_str)))
        })?;
        match value {
            Value::Words(words) => Ok(words.clone()),
            Value::Flag(is_on) => Ok(vec![is_on.to_string()]),
            Value::Paths(paths) => {
                paths.iter().map(|path| provide(under_plain_name(path)?)).collect()
            }
            Value::File(file) => Ok(vec![provide(file.clone())?]),
        }
    }
}

/// The command is given the name, so it may as well be one that Hadoop can link.
fn under_plain_name(path: &Path) -> Result<Shipped> {
    let Shipped { source, link } = under_own_name(path)?;
    let plain = |c: char| match c.to_string() {
        text if paths::is_plain(&text) => text,
        _ => format!("_{:x}_", u32::from(c)),
    };
    Ok(Shipped { source, link: link.chars().map(plain).collect() })
}

pub fn under_own_name(path: &Path) -> Result<Shipped> {
    let path = paths::without_file_scheme(path)?;
    let (source, real) = match paths::remote(path) {
        Some(_) => (path.to_owned(), path.to_owned()),
        None => {
            let real =
                path.canonicalize().with_context(|| format!("cannot ship {}", path.display()))?;
            (std::path::absolute(path)?, real)
        }
    };
    let link = Path::new(path.file_name().or(real.file_name()).unwrap_or_default());
    Ok(Shipped { source: paths::text(&source)?.to_owned(), link: paths::text(link)?.to_owned() })
}
