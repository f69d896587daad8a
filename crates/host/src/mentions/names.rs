//! Cuts the text of a command or a script into the names that it may give to files.

use bstr::ByteSlice;

/// How sure it must be that a name in a text stands for a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    /// Only what a command's own words name. For a caller that changes the job on that evidence.
    Certain,
    /// Also the paths in the job's code and environment, but not those in comments or in data. For
    /// a caller that reports what it finds.
    Likely,
    /// Every word of every command and of every small shipped file. For a caller that is harmed by
    /// a miss, and not by a false match.
    Possible,
}

impl Certainty {
    /// The names in `text`, in order and with any repeats.
    pub(super) fn names_in(self, text: &[u8]) -> Vec<String> {
        let mut names = match self {
            Certainty::Certain => in_argument(&text.to_str_lossy()),
            Certainty::Likely => in_code(text),
            Certainty::Possible => in_any_text(&text.to_str_lossy()),
        };
        names.retain(|name| !name.is_empty());
        names
    }
}

/// An argument may name a file as a whole. It may also name some inside itself, as
/// `--list=words.txt` and the script of an `sh -c` do.
fn in_argument(argument: &str) -> Vec<String> {
    // `>` stays attached to the name after it, since that file is written and not read.
    let pieces = argument.split(|c: char| c.is_whitespace() || "=|;&<'\"()".contains(c));
    pieces.chain([argument]).map(str::to_owned).collect()
}

/// The paths in a script of any language, outside its comments and Python's docstrings.
fn in_code(text: &[u8]) -> Vec<String> {
    let outside_docstrings = text.split_str(r#"""""#).step_by(2);
    let mut names = Vec::new();
    for line in outside_docstrings.flat_map(|code| code.lines()) {
        let Ok(line) = line.to_str() else { continue };
        let paths = paths_read_in(without_comment(line));
        // A script may build a path from two pieces, as in `os.path.join("conf", "stop")`.
        names.extend(paths.windows(2).map(|pair| pair.join("/")));
        names.extend(paths.into_iter().map(str::to_owned));
    }
    names
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') {
        return "";
    }
    line.split_once(" # ").map_or(line, |(code, _comment)| code)
}

fn paths_read_in(line: &str) -> Vec<&str> {
    let paths = line.split(|c: char| !c.is_alphanumeric() && !"._-/+@~".contains(c));
    paths.filter(|&path| !path.is_empty() && path != "/" && !is_written(path, line)).collect()
}

/// Whether the first mention of `path` in `line` is the target of a redirection.
fn is_written(path: &str, line: &str) -> bool {
    let before = line.split_once(path).map_or(line, |(before, _)| before);
    before.trim_end_matches([' ', '"', '\'']).ends_with('>')
}

/// The words that a shell would see, and the plain names inside them that another language might.
fn in_any_text(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || "|;&()<>'\"`".contains(c)) {
        names.push(word.to_owned());
        let plain = word.split(|c: char| !c.is_ascii_alphanumeric() && !"-_/".contains(c));
        names.extend(plain.filter(|&name| name != word).map(str::to_owned));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_certainty_admits_its_own_names() {
        for (text, name, admitted_by) in [
            ("--list=a.txt", "a.txt", "certain likely"),
            ("sort <a.txt | uniq", "a.txt", "certain likely possible"),
            ("my file", "my file", "certain"),
            ("sort >a.txt", "a.txt", "possible"),
            ("join('conf', 'stop')", "conf/stop", "likely"),
            ("open([a.txt])", "a.txt", "likely"),
            ("#run,tool", "tool", "possible"),
            ("x=`g++`", "g++", "likely possible"),
            ("./tool", "tool", ""),
        ] {
            for certainty in [Certainty::Certain, Certainty::Likely, Certainty::Possible] {
                let is_found = certainty.names_in(text.as_bytes()).contains(&name.to_owned());
                let is_wanted = admitted_by.contains(&format!("{certainty:?}").to_lowercase());
                assert_eq!(is_found, is_wanted, "{name} in {text}, if {certainty:?}");
            }
        }
    }
}
