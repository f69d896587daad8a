//! What a check has found, and the words in which it says so.

pub mod blame;
pub mod diagnosis;
pub mod inspection;
pub mod needs;

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::request::Kind;

pub struct Finding {
    /// `None` if no user can mean it, as with a job that fails.
    pub kind: Option<Kind>,
    /// The job and what is wrong with it, in one line.
    pub title: String,
    /// Indented lines, each after a line break: the evidence, the likely bug and the way out.
    pub details: String,
}

impl Finding {
    pub fn new(kind: impl Into<Option<Kind>>, job: &str, problem: &str) -> Finding {
        Finding {
            kind: kind.into(),
            title: format!("job `{job}`: {problem}"),
            details: String::new(),
        }
    }

    pub fn with(mut self, line: impl AsRef<str>) -> Finding {
        self.details += "\n  ";
        self.details += line.as_ref();
        self
    }
}

pub struct Verdict {
    pub text: String,
    pub has_findings: bool,
}

/// The findings so far.
#[derive(Default)]
pub struct Findings {
    pub allowed: BTreeSet<Kind>,
    /// Those that the user has not allowed.
    open: Vec<Finding>,
    /// What is worth knowing, but does not fail the check.
    notes: Vec<String>,
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        match finding.kind {
            Some(kind) if self.allowed.contains(&kind) => {
                self.note(format!("--allow {} accepts this: {}", kind.name(), finding.title));
            }
            _ => self.open.push(finding),
        }
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn has_open_of(&self, kind: Kind) -> bool {
        self.open.iter().any(|finding| finding.kind == Some(kind))
    }

    /// `all_clear` is what to say if there is no open finding.
    pub fn into_verdict(self, all_clear: String) -> Verdict {
        let has_findings = self.has_open();
        let mut paragraphs = Vec::new();
        for Finding { kind, title, details } in self.open {
            let text = paragraphs.push_mut(title + &details);
            if let Some(kind) = kind {
                let _ = write!(text, "\n  If this is meant, add --allow {}.", kind.name());
            }
        }
        if !has_findings {
            paragraphs.push(all_clear);
        }
        paragraphs.extend(self.notes.iter().map(|note| format!("note: {note}")));
        Verdict { text: paragraphs.join("\n\n") + "\n", has_findings }
    }
}
