//! The text of a POSIX shell script, in which users' words stay words.

use job::{Command, shell_word};

/// Stands on both sides of a variable's name. Letters alone survive every quoting on the way.
const MARK: &str = "TABMILLVARIABLE";

/// Text that becomes the value of a shell variable, wherever in a word it ends up.
pub fn variable(name: &str) -> String {
    format!("{MARK}{name}{MARK}")
}

pub fn word(text: &str) -> String {
    let pieces = text.split(MARK).enumerate().map(|(index, piece)| match index % 2 {
        0 if piece.is_empty() && !text.is_empty() => String::new(),
        1 if piece.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
            format!("\"${{{piece}}}\"")
        }
        _ => shell_word(piece),
    });
    pieces.collect()
}

pub fn words(texts: &[impl AsRef<str>]) -> String {
    texts.iter().map(|text| word(text.as_ref())).collect::<Vec<_>>().join(" ")
}

pub fn command(command: &Command) -> String {
    words(command.words())
}

/// A command that prints these lines.
pub fn lines(lines: &[impl AsRef<str>]) -> String {
    let quoted: String =
        lines.iter().map(|line| format!(" \\\n  {}", word(line.as_ref()))).collect();
    if lines.is_empty() { ":".to_owned() } else { format!("printf '%s\\n'{quoted}") }
}

#[derive(Default)]
pub struct Script {
    pub text: String,
    depth: usize,
}

impl Script {
    /// Only the first line is indented, since a later one may be inside quotes.
    pub fn line(&mut self, line: impl AsRef<str>) {
        let indent = if line.as_ref().is_empty() { 0 } else { 2 * self.depth };
        self.text += &format!("{:indent$}{}\n", "", line.as_ref());
    }

    pub fn comment(&mut self, text: &str) {
        self.line(format!("# {}", text.replace(char::is_control, " ")));
    }

    pub fn open(&mut self, line: impl AsRef<str>) {
        self.line(line);
        self.depth += 1;
    }

    pub fn close(&mut self, line: &str) {
        self.depth -= 1;
        self.line(line);
    }
}
