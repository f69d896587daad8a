//! Reads a command line with clap, but keeps control characters out of what clap prints.
//!
//! Clap quotes a wrong argument as it is, and an argument may be the name of a stranger's file.
//! Every executable of Tabmill therefore calls these functions in place of clap's own.

use std::ffi::OsString;
use std::io::{self, Write};

use clap::builder::Styles;
use clap::{ArgMatches, Command, Parser};

use crate::text::printable_lines;

/// As [`Parser::parse`].
pub fn parse<T: Parser>() -> T {
    parse_from(std::env::args_os())
}

/// As [`Parser::parse_from`].
pub fn parse_from<T: Parser>(words: impl IntoIterator<Item = impl Into<OsString>>) -> T {
    let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    let mut matches = matches(T::command(), &words);
    T::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit())
}

/// As [`Command::get_matches_from`], which ends the process after an error or a help page.
pub fn matches(command: Command, words: &[OsString]) -> ArgMatches {
    matches_with_advice(command, words, |_, _| None)
}

/// The same. If `advise` has a line for an error, that takes the place of the usage.
pub fn matches_with_advice(
    command: Command,
    words: &[OsString],
    advise: fn(&Command, &clap::Error) -> Option<String>,
) -> ArgMatches {
    // Clap's colours are escape sequences too. Without them, any that is left is not clap's.
    let error = match command.clone().styles(Styles::plain()).try_get_matches_from(words) {
        Ok(matches) => return matches,
        Err(error) => error,
    };
    let mut text = error.render().ansi().to_string();
    let advice = advise(&command, &error);
    if let Some(advice) = &advice {
        let mut ends = ["\n  tip:", "\nUsage:", "\nFor more information"].into_iter();
        let end = ends.find_map(|heading| text.find(heading));
        text.truncate(end.unwrap_or(text.len()));
        text += &format!("\n{advice}\n");
    }
    let escaped = printable_lines(&text);
    if escaped == text && advice.is_none() {
        // The text is harmless, so clap may find the same error again and print it in colour.
        return command.get_matches_from(words);
    }
    let _ = if error.use_stderr() {
        io::stderr().write_all(escaped.as_bytes())
    } else {
        io::stdout().write_all(escaped.as_bytes())
    };
    std::process::exit(error.exit_code())
}
