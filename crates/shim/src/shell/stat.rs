//! `stat` and `test`, which tell one fact or a few about a path.

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::arguments::{Arguments, ensure_count};
use super::context::Shell;
use crate::files::{Attributes, Entry};
use crate::mistake::Mistake;

/// The flags of `test`.
pub const TESTS: [&str; 7] = ["e", "d", "f", "s", "z", "r", "w"];

/// The default of HDFS.
const BLOCK_BYTES: u64 = 128 << 20;

pub fn test(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let given: Vec<_> = TESTS.into_iter().filter(|flag| arguments.has(flag)).collect();
    let flag = match given[..] {
        [flag] => flag,
        [] => bail!(Mistake("No test flag given".to_owned())),
        _ => bail!(Mistake("Only one test flag is allowed".to_owned())),
    };
    for entry in shell.expand(arguments.operands)? {
        let holds = match flag {
            "d" => entry.is_folder(),
            "f" => !entry.is_folder(),
            "s" => entry.size() > 0,
            "z" => entry.size() == 0,
            // Nobody is locked out, so whatever exists can be read and written.
            _ => true,
        };
        if !entry.exists() || !holds {
            shell.fail_in_silence();
        }
    }
    Ok(())
}

pub fn stat(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let (format, paths) = match arguments.operands {
        [format, paths @ ..] if format.contains('%') => (format.as_str(), paths),
        paths => ("%y", paths),
    };
    ensure_count(paths.len(), 1, usize::MAX)?;
    shell.walk(&shell.expand(paths)?, arguments.has("R"), &mut |entry| {
        shell.say(&fill(format, entry, &shell.files.attributes(entry)))
    })
}

fn fill(format: &str, entry: &Entry, attributes: &Attributes) -> String {
    let mut line = String::new();
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        if c != '%' {
            line.push(c);
        } else if let Some(letter) = chars.next() {
            line += &field(letter, entry, attributes);
        }
    }
    line
}

fn field(letter: char, entry: &Entry, attributes: &Attributes) -> String {
    let in_utc = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M:%S").to_string();
    match letter {
        'a' => format!("{:o}", attributes.mode),
        'A' => attributes.permissions(),
        'b' => entry.size().to_string(),
        'F' if entry.is_folder() => "directory".to_owned(),
        'F' => "regular file".to_owned(),
        'g' => attributes.group.clone(),
        'n' => entry.name().display().to_string(),
        'o' | 'r' if entry.is_folder() => "0".to_owned(),
        'o' => BLOCK_BYTES.to_string(),
        'r' => attributes.replication.to_string(),
        'u' => attributes.owner.clone(),
        'x' => in_utc(entry.accessed()),
        'X' => entry.accessed().as_millisecond().to_string(),
        'y' => in_utc(entry.modified()),
        'Y' => entry.modified().as_millisecond().to_string(),
        other => other.to_string(),
    }
}
