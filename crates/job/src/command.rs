//! A mapper, combiner or reducer.

use std::fmt;

/// A program and its arguments. No shell comes between them and the process.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Never empty.
    words: Vec<String>,
}

impl Command {
    /// `None` if there are no words.
    pub fn new(words: Vec<String>) -> Option<Command> {
        (!words.is_empty()).then_some(Command { words })
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }
}

/// The command as it would be typed in a shell.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words: Vec<_> = self.words.iter().map(|word| shell_word(word)).collect();
        f.write_str(&words.join(" "))
    }
}

/// `word` as a POSIX shell reads it back.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=+.,:/@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
