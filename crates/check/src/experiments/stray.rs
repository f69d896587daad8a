//! Finds a line on a command's stdout that was meant for its log.
//!
//! Such a line is the same in every run, so only its looks can give it away. It must be unlike the
//! other lines, and start with something from the job's own code that does not come from the data.

use std::cell::LazyCell;
use std::collections::HashSet;

use bstr::ByteSlice;
use host::mentions::{self, Certainty};
use job::Job;

/// Words that start a line for debugging, whatever follows them.
const DEBUG_WORDS: &str = "debug dbg trace";
/// Words that start a line of a log if a colon or a bracket follows.
const LEVELS: &str = "info warn warning error log";
/// Words that start a report of progress unless a tab or a comma follows.
const PROGRESS_WORDS: &str = "combiner done emitting finished got loaded loading mapper parsed parsing \
                              processed processing reading reducer reducing skipped skipping started starting";
/// Names of variables, which start a line that shows a value if `: ` or `=` follows.
const VARIABLES: &str = "current fields k key line record row v value values";
/// How Python starts to print a list, a tuple or a dict of texts.
const PYTHON_VALUES: [&[u8]; 3] = [b"['", b"('", b"{'"];
/// Each suspect costs a search of the input, so only this many are looked into.
const MAX_SUSPECTS: usize = 16;

/// Where a command's lines go.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// To a combiner or a reducer, for which each should be a pair.
    Shuffle,
    /// To the job's output, which may rightly have a heading or a summary.
    Part,
}

pub struct StrayLines {
    /// The words of the job's commands and scripts, in lower case.
    code_words: HashSet<String>,
}

/// What would clear a suspect, if the command's input had it.
enum Alibi<'a> {
    /// The start of the line, in lower case.
    Start(String),
    Line(&'a [u8]),
}

impl StrayLines {
    pub fn new(job: &Job) -> StrayLines {
        // An awk program is an argument, in which the search for files would skip too much.
        let arguments = job.commands().flat_map(|command| command.words().to_vec());
        let texts = mentions::in_job(job, Certainty::Likely).into_iter().chain(arguments);
        let mut code_words = HashSet::new();
        for text in texts {
            code_words.extend(text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase));
        }
        StrayLines { code_words }
    }

    /// `input` gives the text that the command has read.
    pub fn find<'a>(
        &self,
        lines: &[&'a [u8]],
        destination: Destination,
        input: impl FnOnce() -> Vec<u8>,
    ) -> Option<&'a [u8]> {
        let input = LazyCell::new(|| input().to_ascii_lowercase());
        let ordinary = Ordinary::among(lines);
        let suspects = lines
            .iter()
            .filter_map(|&line| Some((line, self.suspicion(line, &ordinary, destination)?)));
        let mut cleared = HashSet::new();
        for (line, alibi) in suspects {
            let text = match alibi {
                Alibi::Start(text) => text.into_bytes(),
                Alibi::Line(line) => line.to_ascii_lowercase(),
            };
            if !cleared.contains(&text) && !input.contains_str(&text) {
                return Some(line);
            }
            cleared.insert(text);
            if cleared.len() == MAX_SUSPECTS {
                break;
            }
        }
        None
    }

    /// `None` if the line looks like data.
    fn suspicion<'a>(
        &self,
        line: &'a [u8],
        ordinary: &Ordinary,
        destination: Destination,
    ) -> Option<Alibi<'a>> {
        if line.starts_with(b"reporter:") {
            return Some(Alibi::Start("reporter:".to_owned()));
        }
        let lacks_tab = tabs(line) == 0 && ordinary.tabs.iter().any(|&count| count > 0);
        if lacks_tab && PYTHON_VALUES.iter().any(|start| line.starts_with(start)) {
            return Some(Alibi::Line(line));
        }
        let opening = Opening::of(line).filter(|it| self.code_words.contains(&it.word))?;
        let is_prose = opening.rest.find_byteset(b" :.=").is_some();
        if lacks_tab && is_prose && destination == Destination::Shuffle {
            return Some(Alibi::Line(line));
        }
        let is_suspect = match opening.style()? {
            _ if ordinary.tabs.is_empty() => false,
            Style::Debug => {
                // Rows that count the levels of a log have the word as their whole key.
                let is_whole_key = opening.rest.first().is_none_or(|byte| b"\t,_".contains(byte));
                !is_whole_key || !ordinary.tabs.contains(&tabs(line))
            }
            Style::Level => lacks_tab || !ordinary.has_labels,
            Style::Progress => tabs(line) == 0,
            Style::Variable => {
                let sign = char::from(opening.rest[0]);
                let start = format!("{}{sign}", opening.word);
                return (lacks_tab || !ordinary.has_labels).then_some(Alibi::Start(start));
            }
        };
        is_suspect.then_some(Alibi::Start(opening.word))
    }
}

/// What the lines that start as no log does are like.
struct Ordinary {
    /// The numbers of tabs that they have. It is empty if there is no such line.
    tabs: HashSet<usize>,
    /// Whether one starts with a label, as `OK: ` is. Then `WARNING: ` may be data too.
    has_labels: bool,
}

impl Ordinary {
    fn among(lines: &[&[u8]]) -> Ordinary {
        let mut ordinary = Ordinary { tabs: HashSet::new(), has_labels: false };
        for line in lines {
            let opening = Opening::of(line);
            if opening.as_ref().and_then(Opening::style).is_none() {
                ordinary.tabs.insert(tabs(line));
                ordinary.has_labels |= opening.is_some_and(|it| it.is_label() || it.shows_value());
            }
        }
        ordinary
    }
}

/// The ways in which a line of a log starts.
enum Style {
    Debug,
    Level,
    Progress,
    Variable,
}

/// The first word of a line, after any marks such as `[` or `>>>`.
struct Opening<'a> {
    /// In lower case.
    word: String,
    rest: &'a [u8],
}

impl Opening<'_> {
    fn of(line: &[u8]) -> Option<Opening<'_>> {
        let start = line.iter().position(|byte| !b" []()#>*=-'\"".contains(byte))?;
        let len = line[start..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (word, rest) = line[start..].split_at(len);
        (len > 0).then(|| Opening { word: word.to_str_lossy().to_lowercase(), rest })
    }

    fn is_label(&self) -> bool {
        self.rest.starts_with(b":") || self.rest.starts_with(b"]")
    }

    fn shows_value(&self) -> bool {
        self.rest.starts_with(b": ") || self.rest.starts_with(b"=")
    }

    fn style(&self) -> Option<Style> {
        let is_among = |words: &str| words.split(' ').any(|word| word == self.word);
        let goes_on = self.rest.first().is_none_or(|byte| b" .:]".contains(byte));
        if is_among(DEBUG_WORDS) {
            Some(Style::Debug)
        } else if self.is_label() && is_among(LEVELS) {
            Some(Style::Level)
        } else if goes_on && is_among(PROGRESS_WORDS) {
            Some(Style::Progress)
        } else if self.shows_value() && is_among(VARIABLES) {
            Some(Style::Variable)
        } else {
            None
        }
    }
}

fn tabs(line: &[u8]) -> usize {
    line.iter().filter(|&&byte| byte == b'\t').count()
}
