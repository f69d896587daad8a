//! Finds a line on a command's stdout that was meant for its log.
//!
//! Such a line is the same in every run, so only its looks can give it away. It must be unlike the
//! other lines, and start with something from the job's own code that does not come from the data.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use bstr::ByteSlice;
use host::mentions::{self, Certainty};
use job::Job;

/// The words with which a line of a log may start, by their style.
const LOG_WORDS: [(Style, &str); 4] = [
    (Style::Debug, "debug dbg trace"),
    (Style::Level, "info warn warning error log"),
    (
        Style::Progress,
        "combiner done emitting finished got loaded loading mapper parsed parsing processed \
         processing reading reducer reducing skipped skipping started starting",
    ),
    (Style::Variable, "current fields k key line record row v value values"),
];
/// Starts a counter or a status, which belongs on stderr.
const REPORT: &[u8] = b"reporter:";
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
    /// The words of the job's commands and scripts in lower case, each with any style that it has.
    code_words: HashMap<Vec<u8>, Option<Style>>,
}

impl StrayLines {
    pub fn new(job: &Job) -> StrayLines {
        // An awk program is an argument, in which the search for files would skip too much.
        let arguments = job.commands().flat_map(|command| command.words().to_vec());
        let texts = mentions::in_job(job, Certainty::Likely).into_iter().chain(arguments);
        let mut code_words = HashMap::new();
        for text in texts.map(|text| text.to_ascii_lowercase()) {
            let words = text.split(|c: char| !c.is_ascii_alphabetic());
            code_words.extend(words.map(|word| (word.into(), None)));
        }
        for (style, words) in LOG_WORDS {
            for word in words.split(' ') {
                code_words.entry(word.into()).and_modify(|known| *known = Some(style));
            }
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
        let mut lower = Vec::new();
        let mut ordinary = Ordinary::default();
        for line in lines {
            let line = in_lower_case(line, &mut lower);
            if self.opening_of(line).and_then(|opening| opening.style).is_none() {
                ordinary.add(line);
            }
        }
        let mut cleared = HashSet::new();
        for &line in lines {
            let lower = in_lower_case(line, &mut lower);
            let Some(alibi) = self.suspicion(lower, &ordinary, destination) else { continue };
            if cleared.contains(alibi) {
                continue;
            }
            if !input.contains_str(alibi) {
                return Some(line);
            }
            cleared.insert(alibi.to_vec());
            if cleared.len() == MAX_SUSPECTS {
                break;
            }
        }
        None
    }

    /// `None` if the line, which is in lower case, looks like data. Otherwise the part of it that
    /// would clear it if the command's input had that too.
    fn suspicion<'a>(
        &self,
        line: &'a [u8],
        ordinary: &Ordinary,
        destination: Destination,
    ) -> Option<&'a [u8]> {
        if line.starts_with(REPORT) {
            return Some(REPORT);
        }
        let lacks_tab = tabs(line) == 0 && ordinary.tabs.iter().any(|&count| count > 0);
        if lacks_tab && PYTHON_VALUES.iter().any(|start| line.starts_with(start)) {
            return Some(line);
        }
        let Opening { text, word, rest, style } = self.opening_of(line)?;
        let is_prose = rest.find_byteset(b" :.=").is_some();
        if lacks_tab && is_prose && destination == Destination::Shuffle {
            return Some(line);
        }
        if ordinary.tabs.is_empty() {
            return None;
        }
        let stands_out = lacks_tab || !ordinary.has_labels;
        match style? {
            Style::Debug => {
                // Rows that count the levels of a log have the word as their whole key.
                let is_whole_key = rest.first().is_none_or(|byte| b"\t,_".contains(byte));
                (!is_whole_key || !ordinary.tabs.contains(&tabs(line))).then_some(word)
            }
            Style::Level => stands_out.then_some(word),
            Style::Progress => (tabs(line) == 0).then_some(word),
            // Any input has a `k`, so the sign after it must be there too.
            Style::Variable => stands_out.then_some(&text[..=word.len()]),
        }
    }

    /// `None` unless the line starts with a word of the job's code.
    fn opening_of<'a>(&self, line: &'a [u8]) -> Option<Opening<'a>> {
        let opening = Opening::of(line)?;
        let style = self.code_words.get(opening.word)?.filter(|&style| opening.goes_on_in(style));
        Some(Opening { style, ..opening })
    }
}

fn in_lower_case<'a>(line: &[u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    line.clone_into(buffer);
    buffer.make_ascii_lowercase();
    buffer
}

/// What the lines that start as no log does are like.
#[derive(Default)]
struct Ordinary {
    /// The numbers of tabs that they have. It is empty if there is no such line.
    tabs: BTreeSet<usize>,
    /// Whether one starts with a label, as `OK: ` is. Then `WARNING: ` may be data too.
    has_labels: bool,
}

impl Ordinary {
    fn add(&mut self, line: &[u8]) {
        self.tabs.insert(tabs(line));
        self.has_labels |= Opening::of(line)
            .is_some_and(|it| it.goes_on_in(Style::Level) || it.goes_on_in(Style::Variable));
    }
}

/// The ways in which a line of a log starts.
#[derive(Clone, Copy)]
enum Style {
    Debug,
    /// As in `INFO: ` or `[WARN]`.
    Level,
    /// As in `Starting...`.
    Progress,
    /// As in `line: ` or `k=`.
    Variable,
}

/// The start of a line, after any marks such as `[` or `>>>`.
struct Opening<'a> {
    /// The word and the rest together.
    text: &'a [u8],
    word: &'a [u8],
    rest: &'a [u8],
    style: Option<Style>,
}

impl Opening<'_> {
    fn of(line: &[u8]) -> Option<Opening<'_>> {
        let text = &line[line.find_not_byteset(b" []()#>*=-'\"")?..];
        let len = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (word, rest) = text.split_at(len);
        (len > 0).then_some(Opening { text, word, rest, style: None })
    }

    /// Whether what follows the word suits this style.
    fn goes_on_in(&self, style: Style) -> bool {
        match style {
            Style::Debug => true,
            Style::Level => self.rest.starts_with(b":") || self.rest.starts_with(b"]"),
            Style::Progress => self.rest.first().is_none_or(|byte| b" .:]".contains(byte)),
            Style::Variable => self.rest.starts_with(b": ") || self.rest.starts_with(b"="),
        }
    }
}

fn tabs(line: &[u8]) -> usize {
    line.iter().filter(|&&byte| byte == b'\t').count()
}
