//! A mapper, combiner or reducer.

use std::fmt::{self, Write};

/// Hadoop's splitting cannot carry an empty word or one with both kinds of quote, and a JVM in
/// the C locale spoils any that is not ASCII. Such a command travels as `sh -c UNPACK SCRIPT`,
/// with the script's awkward bytes as octal escapes.
const UNPACK: [&str; 3] = ["sh", "-c", r#"eval "$(printf "$0")""#];
/// Hadoop looks for a program in the task's folder first.
const SCRIPT_START: &str = r#"PATH="$PWD:$PATH"; exec "#;

/// A program and its arguments. No shell comes between them and the process.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Never empty.
    words: Vec<String>,
}

impl Command {
    /// `None` if there are no words.
    pub fn new(words: Vec<String>) -> Option<Command> {
        let command = (!words.is_empty()).then_some(Command { words })?;
        Some(command.unpacked().unwrap_or(command))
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
            words.extend((!word.is_empty()).then(|| word.to_owned()));
            text = rest;
        }
        Command::new(words)
    }

    /// The text from which Hadoop starts this very command.
    pub fn to_hadoop(&self) -> String {
        let quote = |word: &String| match word {
            _ if word.contains('\'') => format!("\"{word}\""),
            _ if word.contains([' ', '"']) => format!("'{word}'"),
            _ => word.clone(),
        };
        let text = self.packed().iter().map(quote).collect::<Vec<_>>().join(" ");
        // A space keeps the option parser from taking off quotes, or seeing a keyword or an option.
        if text.starts_with(['"', '-']) || text == "NONE" { text + " " } else { text }
    }

    fn packed(&self) -> Vec<String> {
        let travels = |word: &String| {
            !word.is_empty()
                && word.bytes().all(|byte| byte == b'\t' || (b' '..=b'~').contains(&byte))
                && !(word.contains('\'') && word.contains('"'))
        };
        if self.words.iter().all(travels) {
            return self.words.clone();
        }
        let mut script = String::new();
        for byte in format!("{SCRIPT_START}{self}").bytes() {
            let _ = match byte {
                b' '..=b'~' if !br"\%'".contains(&byte) => script.write_char(byte.into()),
                _ => write!(script, "\\{byte:03o}"),
            };
        }
        UNPACK.map(String::from).into_iter().chain([script]).collect()
    }

    /// The command that this one is the packed form of, if any.
    fn unpacked(&self) -> Option<Command> {
        let (script, _) = self.words.split_last().filter(|(_, start)| *start == UNPACK)?;
        let mut pieces = script.split('\\');
        let mut bytes = pieces.next()?.as_bytes().to_vec();
        for piece in pieces {
            let (octal, rest) = piece.split_at_checked(3)?;
            bytes.push(u8::from_str_radix(octal, 8).ok()?);
            bytes.extend(rest.bytes());
        }
        let inner =
            Command::new(shlex::split(str::from_utf8(&bytes).ok()?.strip_prefix(SCRIPT_START)?)?)?;
        (inner.packed() == self.words).then_some(inner)
    }

    /// The same command, in which a shell or `env` finds the shipped programs too.
    pub fn with_folder_on_path(&self) -> Command {
        let script = format!("{SCRIPT_START}\"$@\"");
        let start = ["sh", "-c", &script, "sh"].map(String::from);
        Command { words: [&start[..], &self.words].concat() }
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
