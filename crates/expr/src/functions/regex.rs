//! The functions on regular expressions, which are compiled once and run in linear time.

use regex::bytes::{CaptureLocations, Match, Regex, RegexBuilder};

use super::entry::{
    Code, Function, Parameter, constant_number, constant_text, kernel, text, whole,
};
use crate::eval::{Kernel, Problem, check_length};
use crate::mistake::{Mistake, Place};
use crate::typing::{Operand, Type};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "regexp_matches",
        parameters: &[text("text"), text("regex").or_missing(), OPTIONS],
        result: Type::Boolean,
        code: Code::Prepared(|given| {
            let regex = Search::new(given, 2)?.regex;
            kernel(move |call| call.tests_of_text(|text| regex.is_match(text)))
        }),
        help: "Whether the regex is found anywhere. The option 'i' ignores letter case",
        example: ("regexp_matches('Googlebot', 'BOT|spider', 'i')", "true"),
    },
    Function {
        name: "regexp_extract",
        parameters: &[text("text"), text("regex").or_missing(), whole("group").optional(), OPTIONS],
        result: Type::Text,
        code: Code::Prepared(extract),
        help: "The first match, or what a group of it holds",
        example: (r"regexp_extract('took 250ms', '(\d+)ms', 1)", "250"),
    },
    Function {
        name: "regexp_replace",
        parameters: &[text("text"), text("regex").or_missing(), text("new").or_missing(), OPTIONS],
        result: Type::Text,
        code: Code::Prepared(replace),
        help: r"The text with the first match replaced, or each with the option 'g'. \1 is group 1",
        example: (r"regexp_replace('/users/17/posts/4', '\d+', 'N', 'g')", "/users/N/posts/N"),
    },
];

pub const OPTIONS: Parameter = text("options").optional().or_missing();

/// Compiles a regular expression as the `regex` crate reads it, within that crate's limit on size.
pub fn compile(pattern: &str, place: &Place) -> Result<Regex, Mistake> {
    Regex::new(pattern).map_err(|error| mistake(&error, place))
}

fn mistake(error: &regex::Error, place: &Place) -> Mistake {
    let problem = match error {
        regex::Error::CompiledTooBig(limit) => {
            format!("it compiles to more than the limit of {} MiB", limit >> 20)
        }
        // The lines above the last one show the pattern, which the mistake does too.
        other => other.to_string().rsplit("error: ").next().unwrap_or_default().to_owned(),
    };
    Mistake::new(place, format!("this is no regular expression that can be used: {problem}"))
}

/// In DuckDB, whose expressions are RE2's, `\d`, `\w`, `\s` and `\b` know only ASCII.
fn with_ascii_classes(pattern: &str) -> String {
    let mut translated = String::new();
    let mut unread = pattern.chars();
    while let Some(c) = unread.next() {
        if c != '\\' {
            translated.push(c);
            continue;
        }
        match unread.next() {
            Some('d') => translated += "[0-9]",
            Some('D') => translated += "[^0-9]",
            Some('w') => translated += "[0-9A-Za-z_]",
            Some('W') => translated += "[^0-9A-Za-z_]",
            Some('s') => translated += r"[\t\n\f\r\x20]",
            Some('S') => translated += r"[^\t\n\f\r\x20]",
            Some('b') => translated += r"(?-u:\b)",
            Some('B') => translated += r"(?-u:\B)",
            // To RE2 these are the signs themselves, and not the ends of a word.
            Some(sign @ ('<' | '>')) => translated.push(sign),
            other => translated.extend([Some(c), other].into_iter().flatten()),
        }
    }
    translated
}

pub struct Search {
    pub regex: Regex,
    is_global: bool,
    groups: CaptureLocations,
}

impl Search {
    /// The second argument is the regex, and any options stand at the index `options_at`.
    pub fn new(given: &[Operand], options_at: usize) -> Result<Search, Mistake> {
        let pattern = constant_text(&given[1], "a regular expression")?;
        let options = given.get(options_at).map(|options| constant_text(options, "an option"));
        let options = options.transpose()?.unwrap_or_default();
        if options.contains(|option| !"cgils".contains(option)) {
            let problem = "the options are i to ignore case, c to heed it, g for every match, l for \
                           plain text, and s for a dot that takes a line break too";
            return Err(Mistake::new(&given[options_at].place, problem));
        }
        let pattern = if options.contains('l') {
            regex::escape(pattern)
        } else {
            with_ascii_classes(pattern)
        };
        let regex = RegexBuilder::new(&pattern)
            .case_insensitive(options.rfind('i') > options.rfind('c'))
            .dot_matches_new_line(options.contains('s'))
            .build()
            .map_err(|error| mistake(&error, &given[1].place))?;
        Ok(Search { groups: regex.capture_locations(), regex, is_global: options.contains('g') })
    }

    /// The group that the third argument names. Without one it is 0, which is the whole match.
    pub fn group(&self, given: &[Operand]) -> Result<usize, Mistake> {
        let Some(operand) = given.get(2) else { return Ok(0) };
        let number = constant_number(operand).and_then(|number| number.to_whole());
        self.check_group(number.and_then(|number| number.try_into().ok()), &operand.place)
    }

    fn check_group(&self, group: Option<usize>, place: &Place) -> Result<usize, Mistake> {
        let last = self.groups.len() - 1;
        group.filter(|&group| group <= last).ok_or_else(|| {
            Mistake::new(
                place,
                format!("a group of this regular expression is a number from 0 to {last}"),
            )
        })
    }

    /// Gives `visit` each match in a text, or only the first.
    #[inline]
    pub fn each_match<'a, E>(
        &mut self,
        text: &'a [u8],
        is_global: bool,
        mut visit: impl FnMut(Found<'a, '_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Search { regex, groups, .. } = self;
        // An empty match may be found between the bytes of one character, and would cut that apart.
        let is_between_characters = |found: &Match| {
            !found.is_empty() || text.get(found.start()).is_none_or(|byte| byte & 0xC0 != 0x80)
        };
        let all = regex.find_iter(text).filter(is_between_characters);
        for whole in all.take(if is_global { usize::MAX } else { 1 }) {
            visit(Found { text, whole, regex, groups, has_groups: false })?;
        }
        Ok(())
    }
}

/// One match. Its groups take a second search, which is made only if one is asked for.
pub struct Found<'a, 's> {
    text: &'a [u8],
    whole: Match<'a>,
    regex: &'s Regex,
    groups: &'s mut CaptureLocations,
    has_groups: bool,
}

impl<'a> Found<'a, '_> {
    /// A group that takes no part in the match is empty.
    pub fn group(&mut self, group: usize) -> &'a [u8] {
        if group == 0 {
            return self.whole.as_bytes();
        }
        if !self.has_groups {
            self.regex.captures_read_at(self.groups, self.text, self.whole.start());
            self.has_groups = true;
        }
        self.groups.get(group).map_or(b"", |(start, end)| &self.text[start..end])
    }
}

fn extract(given: &[Operand]) -> Result<Kernel, Mistake> {
    let mut search = Search::new(given, 3)?;
    let group = search.group(given)?;
    kernel(move |call| {
        call.pieces(|a| {
            let mut piece: &[u8] = b"";
            search.each_match(a.text(0), false, |mut found| {
                piece = found.group(group);
                Ok::<_, Problem>(())
            })?;
            Ok(piece)
        })
    })
}

/// A piece of what a match is replaced by.
enum Piece {
    Text(String),
    Group(usize),
}

fn pieces_of(new: &Operand, search: &Search) -> Result<Vec<Piece>, Mistake> {
    let mut pieces = Vec::new();
    let mut rest = constant_text(new, "the replacement")?;
    while let Some((before, after)) = rest.split_once('\\') {
        pieces.push(Piece::Text(before.to_owned()));
        pieces.push(match after.as_bytes().first() {
            Some(b'\\') => Piece::Text("\\".to_owned()),
            Some(digit @ b'0'..=b'9') => {
                Piece::Group(search.check_group(Some(usize::from(digit - b'0')), &new.place)?)
            }
            _ => {
                let problem =
                    "in a replacement, a backslash comes before a digit or another backslash";
                return Err(Mistake::new(&new.place, problem));
            }
        });
        rest = &after[1..];
    }
    pieces.push(Piece::Text(rest.to_owned()));
    Ok(pieces)
}

fn replace(given: &[Operand]) -> Result<Kernel, Mistake> {
    let mut search = Search::new(given, 3)?;
    let pieces = pieces_of(&given[2], &search)?;
    kernel(move |call| {
        call.texts(|a, into| {
            let text = a.text(0);
            let mut copied = 0;
            search.each_match(text, search.is_global, |mut found| {
                into.extend_from_slice(&text[copied..found.whole.start()]);
                copied = found.whole.end();
                pieces.iter().try_for_each(|piece| {
                    into.extend_from_slice(match piece {
                        Piece::Text(text) => text.as_bytes(),
                        Piece::Group(group) => found.group(*group),
                    });
                    check_length(into.len())
                })
            })?;
            into.extend_from_slice(&text[copied..]);
            Ok(())
        })
    })
}
