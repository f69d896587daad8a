//! Finds a line on a command's stdout that was meant for its log.
//!
//! Such a line is the same in every run, so only its looks can give it away. It must start with a
//! word from the job's own code that does not come from the data, and be unlike the other lines.

use std::cell::LazyCell;
use std::collections::HashSet;

use bstr::ByteSlice;
use host::mentions::{self, Certainty};
use job::Job;

/// Words that start a line for debugging, whatever follows them.
const DEBUG_WORDS: [&str; 3] = ["debug", "dbg", "trace"];
/// Words that start a line of a log if a colon or a bracket follows.
const LEVELS: [&str; 5] = ["info", "warn", "warning", "error", "log"];
/// Words that start a report of progress.
const PROGRESS_WORDS: [&str; 16] = [
    "combiner",
    "done",
    "finished",
    "got",
    "loaded",
    "loading",
    "mapper",
    "processed",
    "processing",
    "reading",
    "reducer",
    "reducing",
    "skipped",
    "skipping",
    "started",
    "starting",
];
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
    Word(String),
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
        let ordinary =
            lines.iter().filter(|line| Opening::of(line).is_none_or(|it| !it.is_of_log()));
        let usual_tabs: HashSet<usize> = ordinary.map(|line| tabs(line)).collect();
        let suspects = lines
            .iter()
            .filter_map(|&line| Some((line, self.suspicion(line, &usual_tabs, destination)?)));
        let mut cleared = HashSet::new();
        for (line, alibi) in suspects {
            let text = match alibi {
                Alibi::Word(word) => word.into_bytes(),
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

    /// `None` if the line looks like data. `usual_tabs` are the numbers of tabs that other lines have.
    fn suspicion<'a>(
        &self,
        line: &'a [u8],
        usual_tabs: &HashSet<usize>,
        destination: Destination,
    ) -> Option<Alibi<'a>> {
        if line.starts_with(b"reporter:") {
            return Some(Alibi::Word("reporter:".to_owned()));
        }
        let opening = Opening::of(line).filter(|it| self.code_words.contains(&it.word))?;
        let lacks_tab = tabs(line) == 0 && usual_tabs.iter().any(|&count| count > 0);
        let is_prose = opening.rest.find_byteset(b" :.=").is_some();
        if lacks_tab && is_prose && destination == Destination::Shuffle {
            return Some(Alibi::Line(line));
        }
        // Rows that count levels of a log have the word as their whole key.
        let is_whole_key = opening.rest.first().is_none_or(|byte| b"\t,_".contains(byte));
        let is_unlike_others =
            !usual_tabs.is_empty() && (!is_whole_key || !usual_tabs.contains(&tabs(line)));
        let tells_progress = lacks_tab && PROGRESS_WORDS.contains(&opening.word.as_str());
        let is_suspect = tells_progress || (opening.is_of_log() && is_unlike_others);
        is_suspect.then_some(Alibi::Word(opening.word))
    }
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

    fn is_of_log(&self) -> bool {
        let is_label = self.rest.starts_with(b":") || self.rest.starts_with(b"]");
        DEBUG_WORDS.contains(&self.word.as_str())
            || (is_label && LEVELS.contains(&self.word.as_str()))
    }
}

fn tabs(line: &[u8]) -> usize {
    line.iter().filter(|&&byte| byte == b'\t').count()
}
