//! The text of a pipeline, and errors that point at a line of it.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use protocol::text::{excerpt, printable};

use super::budget::Budget;
use super::builtin::{self, BUILT_IN};
use super::document::Document;
use super::expansion;
use super::lines::line_of;
use super::suggestion::suggestion;

/// A larger file is more likely to be an input that was named in the pipeline's place.
const MAX_BYTES: usize = 64 << 10;

/// How much of a line of the file an error shows.
const SHOWN_LINE_CHARS: usize = 200;
/// How much of the parser's message an error shows. That message may quote a whole value.
const SHOWN_MESSAGE_CHARS: usize = 400;

/// Where the language gets the files that a user names.
pub trait Files {
    /// The bytes of a file, or `None` if nothing has this path.
    fn open(&self, path: &Path) -> io::Result<Option<Box<dyn Read>>>;
}

pub struct Source {
    /// The name of a built-in pipeline, or a path as the user typed it.
    pub name: String,
    pub text: String,
    /// The folder that relative paths in the text start from.
    pub folder: PathBuf,
}

impl Source {
    /// Finds a built-in pipeline by its name, or else reads a YAML file.
    pub fn open(name: &str, files: &dyn Files) -> Result<Source> {
        if let Some(text) = builtin::text(name) {
            return Ok(Source { name: name.into(), text: text.into(), folder: PathBuf::new() });
        }
        let path = Path::new(name);
        let unreadable = || format!("cannot read the pipeline {name} as UTF-8 text");
        let Some(file) = files.open(path).with_context(unreadable)? else {
            let hint = suggestion(name, BUILT_IN.iter().map(|&(name, _)| name));
            bail!("{} is neither a file nor a built-in pipeline{hint}", excerpt(name));
        };
        let mut text = String::new();
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
        decoded.take(MAX_BYTES as u64 + 1).read_to_string(&mut text).with_context(unreadable)?;
        ensure!(
            text.len() <= MAX_BYTES,
            "{name} is larger than a pipeline's limit of {} KiB; is it an input? \
             The pipeline comes first",
            MAX_BYTES >> 10
        );
        let folder = path.parent().unwrap_or(path).to_owned();
        Ok(Source { name: name.to_owned(), text, folder })
    }

    /// What a path in the text means to the user who runs it. Stdin and URIs stay as they are.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        if path == "-" || path.to_string_lossy().contains(":/") {
            path.to_owned()
        } else {
            self.folder.join(path)
        }
    }

    /// The name under which to open a pipeline that the text names.
    pub fn name_of_pipeline(&self, written: &str) -> String {
        match builtin::text(written) {
            Some(_) => written.to_owned(),
            None => self.resolve(Path::new(written)).display().to_string(),
        }
    }

    pub fn parse(&self, budget: &mut Budget) -> Result<Document> {
        let mut parse = || {
            // Each step of a chain loads several built-in files, which are known to be sound.
            if builtin::text(&self.name).is_none() {
                expansion::measure(&self.text, budget)?;
                // Only `Value` refuses a repeated key, and only our structs give the line of an error.
                serde_yaml::from_str::<serde_yaml::Value>(&self.text)?;
            }
            serde_yaml::from_str(&self.text)
        };
        parse().map_err(|error| self.parser_error(&error))
    }

    /// An error about the key or list item that `path` leads to.
    pub fn error(&self, path: &[&str], problem: impl Display) -> Error {
        self.error_on(line_of(&self.text, path), format!("{}: {problem}", path.join(".")))
    }

    fn error_on(&self, line: Option<usize>, problem: impl Display) -> Error {
        let Some(line) = line else { return anyhow!("{}: {problem}", self.name) };
        let text = self.text.lines().nth(line - 1).unwrap_or_default();
        let shown = start_of(text, SHOWN_LINE_CHARS);
        anyhow!("{}:{line}: {problem}\n{line:5} | {shown}", self.name)
    }

    fn parser_error(&self, error: &serde_yaml::Error) -> Error {
        let mut message = error.to_string();
        let location = error.location();
        if let Some(location) = &location {
            let position = format!(" at line {} column {}", location.line(), location.column());
            message = message.replacen(&position, "", 1);
        }
        let mut message = start_of(&in_our_words(&message), SHOWN_MESSAGE_CHARS);
        let line = location.map(|location| location.line());
        if let Some(cause) = line.and_then(|line| self.pasting_mistake(line)) {
            message += &format!("; {cause}");
        }
        self.error_on(line, message)
    }

    /// A mistake that comes from pasting, which the parser's message about this line does not name.
    fn pasting_mistake(&self, line: usize) -> Option<String> {
        let text = self.text.lines().nth(line - 1)?;
        if text.starts_with("```") {
            return Some("remove the Markdown fence around the pipeline".to_owned());
        }
        if text.trim_start_matches(' ').starts_with('\t') {
            return Some("indent with spaces, not with tabs".to_owned());
        }
        // The parser may notice this one only on a later line.
        let index = self.text.lines().take(line).position(|text| text.contains(":\u{a0}"))?;
        Some(format!("replace the no-break space after the colon on line {}", index + 1))
    }
}

/// Rewrites a message of serde's, which speaks of the fields and variants of Rust's types.
fn in_our_words(message: &str) -> String {
    match message.split_once(", expected") {
        Some((start, _)) if start.contains("unknown ") => {
            // Serde quotes the unknown word, and then each of those that it expected.
            let mut quoted = message.split('`').skip(1).step_by(2);
            let word = quoted.next().unwrap_or_default();
            let hint = if word.starts_with(|c: char| c.is_ascii_digit()) {
                "; within { }, a comma ends a value, so write columns as a list: [1, 3:num]"
                    .to_owned()
            } else if word == "jobs" {
                "; the jobs of a loop go under its `repeat`".to_owned()
            } else {
                suggestion(word, quoted)
            };
            let start = start.replace("unknown field", "unknown key");
            start.replace("unknown variant", "unknown value") + &hint
        }
        _ => message.replace("missing field", "missing key"),
    }
}

fn start_of(text: &str, chars: usize) -> String {
    printable(text.as_bytes()).chars().take(chars).collect()
}

/// A node of a pipeline's file, such as `jobs.top.mapper`, for an error to point at.
#[derive(Clone)]
pub struct Place {
    pub source: Rc<Source>,
    /// The keys and list positions that lead from the top of the file to the node.
    path: Vec<Rc<str>>,
}

impl Place {
    /// The node under a top-level key.
    pub fn new(source: &Rc<Source>, key: &str) -> Place {
        Place { source: Rc::clone(source), path: vec![key.into()] }
    }

    /// The node under a key or list position of this one.
    pub fn child(&self, key: &str) -> Place {
        let mut child = self.clone();
        child.path.push(key.into());
        child
    }

    /// The node that holds this one.
    pub fn parent(&self) -> Place {
        let mut parent = self.clone();
        parent.path.pop();
        parent
    }

    /// If `problem` is an error, its causes are shown too.
    pub fn error(&self, problem: impl Display) -> Error {
        let path: Vec<&str> = self.path.iter().map(Rc::as_ref).collect();
        self.source.error(&path, format!("{problem:#}"))
    }
}
