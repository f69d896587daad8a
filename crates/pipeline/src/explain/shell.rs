//! The text of a POSIX shell script, in which users' words stay words.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use job::{paths, shell_word};

/// A script repeats each job's words, so a small pipeline could otherwise make a huge one.
const MAX_SCRIPT_MIB: usize = 256;

/// Stands on both sides of the name of a variable, until the word is quoted.
///
/// It is only letters and digits, which survive every other quoting on the way. It is random, so
/// that no user's text holds it, and it never appears in a finished script.
static MARK: LazyLock<String> =
    LazyLock::new(|| format!("VARIABLE{:016x}", RandomState::new().hash_one(())));

/// A text that [`word`] turns into the value of a shell variable, wherever in a word it ends up.
pub fn variable(name: &str) -> String {
    format!("{0}{name}{0}", *MARK)
}

pub fn has_variable(text: &str) -> bool {
    text.contains(&*MARK)
}

/// A message that quotes one of our variables, with words for the user in its place.
pub fn without_variables(message: &str) -> Option<String> {
    let start = message.find(&*MARK)?;
    // The message may have cut its quotation short.
    let (what, _) = message[..start].rsplit_once('`').unwrap_or((&message[..start], ""));
    let what = what.trim_end().trim_end_matches(", not").trim_end_matches(':');
    Some(format!(
        "{what}: a script cannot have a counter or the round in this place; use `tabmill run`"
    ))
}

/// Quotes a text so that the shell reads it as one word, and expands only our own variables in it.
pub fn word(text: &str) -> String {
    if text.is_empty() {
        return shell_word(text);
    }
    let mut quoted = String::new();
    // The pieces between marks are plain text and the names of variables in turn.
    for (index, piece) in text.split(&*MARK).enumerate() {
        if index % 2 == 1 {
            quoted += &format!("\"${{{piece}}}\"");
        } else {
            push_text(&mut quoted, piece);
        }
    }
    quoted
}

/// Appends a part of a word. A script is often shown on a terminal, so `printf` supplies any
/// character that could drive one.
fn push_text(quoted: &mut String, mut text: &str) {
    // A substitution would drop a line feed, and a zero byte is refused when the script is finished.
    let drives_terminal = |c: char| c.is_control() && !"\t\n\0".contains(c);
    while let Some((at, control)) = text.match_indices(drives_terminal).next() {
        if at > 0 {
            *quoted += &shell_word(&text[..at]);
        }
        let octal: String = control.bytes().map(|byte| format!("\\{byte:03o}")).collect();
        *quoted += &format!("\"$(printf '{octal}')\"");
        text = &text[at + control.len()..];
    }
    if !text.is_empty() {
        *quoted += &shell_word(text);
    }
}

pub fn words(texts: &[impl AsRef<str>]) -> String {
    texts.iter().map(|text| word(text.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A word for a path on this machine. It is absolute, so no command takes it for an option.
pub fn path(path: &Path) -> Result<String> {
    Ok(word(paths::text(&std::path::absolute(path)?)?))
}

/// A command that prints these lines.
pub fn print_lines(lines: &[Vec<u8>]) -> String {
    if lines.is_empty() {
        return ":".to_owned();
    }
    let mut command = r"printf '%s\n'".to_owned();
    for line in lines {
        command += &format!(" \\\n  {}", word(&String::from_utf8_lossy(line)));
    }
    command
}

/// A script that is being written, with its blocks indented.
#[derive(Default)]
pub struct Script {
    text: String,
    /// The number of blocks that are open.
    depth: usize,
}

impl Script {
    /// If the text has several lines, only the first is indented. A later one may be within quotes.
    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        if !line.is_empty() {
            self.text += &"  ".repeat(self.depth);
        }
        self.text += line;
        self.text.push('\n');
    }

    pub fn comment(&mut self, text: &str) {
        self.line(format!("# {}", text.replace(char::is_control, " ")));
    }

    /// Writes the line that opens a block.
    pub fn open(&mut self, line: impl AsRef<str>) {
        self.line(line);
        self.depth += 1;
    }

    /// Writes a line such as `else`, which closes one block and opens another.
    pub fn turn(&mut self, line: &str) {
        self.close(line);
        self.depth += 1;
    }

    /// Writes the line that closes a block.
    pub fn close(&mut self, line: impl AsRef<str>) {
        self.depth -= 1;
        self.line(line);
    }

    pub fn ensure_within_limit(&self) -> Result<()> {
        ensure!(
            self.text.len() <= MAX_SCRIPT_MIB << 20,
            "the script would be past the limit of {MAX_SCRIPT_MIB} MiB"
        );
        Ok(())
    }

    pub fn finish(self) -> Result<String> {
        // A shell would drop the byte in silence.
        ensure!(!self.text.contains('\0'), "a script cannot hold a zero byte; remove it");
        Ok(self.text)
    }
}
