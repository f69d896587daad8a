//! A pipeline's text, and errors that point at a line of it.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use protocol::text::{excerpt, printable};

use crate::builtin::{self, BUILT_IN};
use crate::document::Document;
use crate::lines::line_of;

/// Aliases let a small file stand for a huge one, so the file must be small indeed.
const MAX_BYTES: usize = 64 << 10;

pub struct Source {
    /// As the user typed it.
    pub name: String,
    pub text: String,
    /// What relative paths in the text start from.
    pub(crate) folder: PathBuf,
}

impl Source {
    /// A built-in pipeline by name, or else a YAML file.
    pub fn open(name: &str) -> Result<Source> {
        if let Some(text) = builtin::text(name) {
            return Ok(Source {
                name: name.to_owned(),
                text: text.to_owned(),
                folder: PathBuf::new(),
            });
        }
        let path = Path::new(name);
        if !path.exists() {
            let hint = suggestion(name, BUILT_IN.iter().map(|&(name, _)| name));
            bail!("{} is neither a file nor a built-in pipeline{hint}", excerpt(name));
        }
        let read = || {
            let mut text = String::new();
            let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
            decoded.take(MAX_BYTES as u64 + 1).read_to_string(&mut text).map(|_| text)
        };
        let text =
            read().with_context(|| format!("cannot read the pipeline {name} as UTF-8 text"))?;
        ensure!(
            text.len() <= MAX_BYTES,
            "{name} is larger than a pipeline's limit of {} KiB; is it an input? The pipeline comes first",
            MAX_BYTES >> 10
        );
        Ok(Source { name: name.to_owned(), text, folder: path.parent().unwrap_or(path).to_owned() })
    }

    /// A path as the text means it.
    pub(crate) fn resolve(&self, path: &Path) -> PathBuf {
        if path == "-" || path.to_string_lossy().contains(":/") {
            path.to_owned()
        } else {
            self.folder.join(path)
        }
    }

    pub(crate) fn parse(&self) -> Result<Document> {
        // Only `Value` refuses a repeated key, and only the structs know the lines of their errors.
        let checked = serde_yaml::from_str::<serde_yaml::Value>(&self.text);
        checked.and_then(|_| serde_yaml::from_str(&self.text)).map_err(|error| self.explain(&error))
    }

    /// An error about the key or list item that `path` leads to.
    pub(crate) fn error(&self, path: &[&str], problem: impl Display) -> Error {
        self.error_on(line_of(&self.text, path), format!("{}: {problem}", path.join(".")))
    }

    fn error_on(&self, line: Option<usize>, problem: impl Display) -> Error {
        let Some(line) = line else { return anyhow!("{}: {problem}", self.name) };
        let text = self.text.lines().nth(line - 1).unwrap_or_default();
        let shown: String = printable(text.as_bytes()).chars().take(200).collect();
        anyhow!("{}:{line}: {problem}\n{line:5} | {shown}", self.name)
    }

    fn explain(&self, error: &serde_yaml::Error) -> Error {
        let mut message = error.to_string();
        let location = error.location();
        if let Some(location) = &location {
            message = message.replacen(
                &format!(" at line {} column {}", location.line(), location.column()),
                "",
                1,
            );
        }
        // Serde quotes the unknown word, and then the ones that it expected.
        if let Some((start, _)) =
            message.split_once(", expected").filter(|(start, _)| start.contains("unknown "))
        {
            let mut quoted = message.split('`').skip(1).step_by(2);
            let hint = suggestion(quoted.next().unwrap_or_default(), quoted);
            message = start
                .replace("unknown field", "unknown key")
                .replace("unknown variant", "unknown value")
                + &hint;
        }
        let message: String = printable(message.replace("missing field", "missing key").as_bytes())
            .chars()
            .take(400)
            .collect();
        self.error_on(location.map(|location| location.line()), message)
    }
}

/// The end of a message about a wrong name: the nearest of `known`, or else all of them.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.collect();
    let distance = |name: &str| strsim::osa_distance(&wrong.to_lowercase(), name);
    match known.iter().min_by_key(|name| distance(name)) {
        Some(nearest) if 2 * distance(nearest) <= nearest.len() => {
            format!("; did you mean `{nearest}`?")
        }
        Some(_) => format!("; the choices are `{}`", known.join("`, `")),
        None => String::new(),
    }
}
