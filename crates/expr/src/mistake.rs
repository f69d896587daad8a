//! A mistake in the text of a flag, and the message that shows where it is.

use std::ops::Range;

use anyhow::Error;
use protocol::text::printable;
use record::WrongExpression;
use unicode_width::UnicodeWidthStr;

/// A message shows so many bytes of a long text on each side of a mistake's start.
const SHOWN_BEFORE: usize = 50;
const SHOWN_AFTER: usize = 60;

/// Some bytes of a flag's text.
pub type Place = Range<usize>;

#[derive(Clone, Debug)]
pub struct Mistake {
    pub place: Place,
    pub problem: String,
}

impl Mistake {
    pub fn new(place: &Place, problem: impl Into<String>) -> Mistake {
        Mistake { place: place.clone(), problem: problem.into() }
    }
}

/// The text that one `--derive` or `--where` was given.
pub struct Source {
    pub flag: &'static str,
    pub text: String,
}

impl Source {
    pub fn error(&self, mistake: &Mistake) -> Error {
        Error::new(WrongExpression(self.message(mistake)))
    }

    pub fn message(&self, mistake: &Mistake) -> String {
        let problem = printable(mistake.problem.as_bytes());
        format!("{}: {problem}{}", self.flag, self.shown(&mistake.place))
    }

    /// Two lines, each after a line break: the text, and carets under this place in it.
    pub fn shown(&self, place: &Place) -> String {
        let text = &self.text;
        let start = text.floor_char_boundary(place.start.saturating_sub(SHOWN_BEFORE));
        let end = text.ceil_char_boundary(place.start + SHOWN_AFTER);
        let lead = if start > 0 { "..." } else { "" };
        let trail = if end < text.len() { "..." } else { "" };

        let before = format!("{lead}{}", on_one_line(&text[start..place.start]));
        let marked = on_one_line(&text[place.start..place.end.min(end)]);
        let indent = " ".repeat(before.width());
        let carets = "^".repeat(marked.width().max(1));
        let rest = on_one_line(&text[place.start..end]);
        format!("\n  {before}{rest}{trail}\n  {indent}{carets}")
    }

    /// A part of the text, short enough to name it in a message about a row.
    pub fn label(&self, place: &Place) -> String {
        let end = self.text.ceil_char_boundary(place.start + SHOWN_AFTER).min(place.end);
        let trail = if end < place.end { "..." } else { "" };
        on_one_line(&self.text[place.start..end]) + trail
    }
}

fn on_one_line(text: &str) -> String {
    printable(text.replace(['\t', '\n', '\r'], " ").as_bytes())
}
