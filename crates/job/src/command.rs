//! A mapper, combiner or reducer, and its journey through Hadoop as one text.
//!
//! Hadoop's splitting cannot carry an empty word or one with both kinds of quote, and a JVM in the
//! C locale spoils any word that is not ASCII. Such a command is encoded as `sh -c DECODER SCRIPT`.
//! The script runs the command, and has its awkward bytes written as octal escapes.

use std::fmt;

/// The words before an encoded script. `printf` undoes the escapes, and `eval` runs the result.
const DECODER: [&str; 3] = ["sh", "-c", r#"eval "$(printf "$0")""#];
/// Makes the shell look for a program in the task's folder first, as Hadoop does.
const SCRIPT_START: &str = r#"PATH="$PWD:$PATH"; exec "#;

/// A program and its arguments. No shell comes between them and the process.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Never empty.
    words: Vec<String>,
}

impl Command {
    /// Returns `None` if there are no words. An encoded command is decoded.
    pub fn new(words: Vec<String>) -> Option<Command> {
        if words.is_empty() {
            return None;
        }
        Some(decode(&words).unwrap_or(Command { words }))
    }

    /// Cuts `text` as Hadoop does: at spaces, and wherever a quote opens or closes.
    pub fn from_hadoop(mut text: &str) -> Option<Command> {
        let mut words = Vec::new();
        while let Some(first) = text.chars().next() {
            let (word, rest) = match first {
                ' ' => ("", &text[1..]),
                '\'' | '"' => text[1..].split_once(first).unwrap_or((&text[1..], "")),
                _ => text.split_at(text.find([' ', '\'', '"']).unwrap_or(text.len())),
            };
            if !word.is_empty() {
                words.push(word.to_owned());
            }
            text = rest;
        }
        Command::new(words)
    }

    /// The text from which Hadoop starts this very command.
    pub fn to_hadoop(&self) -> String {
        let words: Vec<_> = self.carried_words().iter().map(|word| hadoop_word(word)).collect();
        let mut text = words.join(" ");
        // A space keeps the option parser from taking off quotes, or seeing a keyword or an option.
        if text.starts_with(['"', '-']) || text == "NONE" {
            text.push(' ');
        }
        text
    }

    /// The command's own words if Hadoop can carry them, and otherwise its encoded form.
    fn carried_words(&self) -> Vec<String> {
        if self.words.iter().all(|word| can_be_carried(word)) {
            return self.words.clone();
        }
        let mut words = DECODER.map(String::from).to_vec();
        words.push(with_octal_escapes(&format!("{SCRIPT_START}{self}")));
        words
    }

    /// The same command, in which a shell or `env` finds the shipped programs too.
    pub fn with_folder_on_path(&self) -> Command {
        let script = format!("{SCRIPT_START}\"$@\"");
        let mut words = ["sh", "-c", &script, "sh"].map(String::from).to_vec();
        words.extend_from_slice(&self.words);
        Command { words }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether it is no program, but the name of one of Hadoop's own classes.
    pub fn is_hadoop_class(&self) -> bool {
        matches!(self.words(), [word] if word.starts_with("org.apache."))
    }

    /// Whether it is the word that, as a reducer, names Hadoop's aggregating class.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.words(), [word] if word.eq_ignore_ascii_case("aggregate"))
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

fn can_be_carried(word: &str) -> bool {
    let is_printable_ascii = word.bytes().all(|byte| matches!(byte, b'\t' | b' '..=b'~'));
    let has_both_quotes = word.contains('\'') && word.contains('"');
    !word.is_empty() && is_printable_ascii && !has_both_quotes
}

/// `word` as Hadoop reads it back. It must be one that can be carried.
fn hadoop_word(word: &str) -> String {
    if word.contains('\'') {
        format!("\"{word}\"")
    } else if word.contains([' ', '"']) {
        format!("'{word}'")
    } else {
        word.to_owned()
    }
}

/// The command that `words` are the encoded form of, if they are one.
fn decode(words: &[String]) -> Option<Command> {
    let (escaped_script, start) = words.split_last()?;
    if *start != DECODER {
        return None;
    }
    let script = without_octal_escapes(escaped_script)?;
    let command = Command::new(shlex::split(script.strip_prefix(SCRIPT_START)?)?)?;
    // A user's own script may start in the same way, and mean more than these words.
    if command.carried_words() == words { Some(command) } else { None }
}

/// A format that `printf` turns into `text`, and that Hadoop can carry.
fn with_octal_escapes(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if matches!(byte, b' '..=b'~') && !br"\%'".contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped += &format!("\\{byte:03o}");
        }
    }
    escaped
}

fn without_octal_escapes(escaped: &str) -> Option<String> {
    let mut pieces = escaped.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (octal, rest) = piece.split_at_checked(3)?;
        bytes.push(u8::from_str_radix(octal, 8).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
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
