//! Ends the message about a wrong call with the corrected command, where one word is to blame or
//! one flag is missing.

use std::collections::BTreeSet;
use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgMatches, Command};
use job::shell_word;
use pipeline::BUILT_IN;

use crate::help::THEN;

/// What stands between a wrong name and the right one, in our messages and in those of a `let`.
const QUESTION: &str = "did you mean `";
/// What stands before a flag that is certainly missing.
const VERDICT: &str = ", so add ";

/// As [`protocol::arguments::matches`], with the correction after any error.
pub fn matches(command: Command, words: &[OsString]) -> ArgMatches {
    protocol::arguments::matches_with_advice(command, words, for_clap)
}

fn for_clap(parser: &Command, error: &clap::Error) -> Option<String> {
    // The flags after a `then` that lacks its dashes are wrong only for that reason.
    let words = typed_words()?;
    if words.windows(2).any(|pair| pair[0] == THEN && is_built_in(&pair[1])) {
        return advice(THEN, &format!("--{THEN}"));
    }
    // Clap lists its suggestions with the likeliest last.
    let text = |kind| match error.get(kind)? {
        ContextValue::String(text) => Some(text),
        ContextValue::Strings(texts) => texts.last(),
        _ => None,
    };
    if error.kind() == ErrorKind::UnknownArgument {
        let wrong = text(ContextKind::InvalidArg)?;
        return advice(wrong, &format!("--{}", meant_flag(parser, wrong.strip_prefix("--")?)?));
    }
    let kinds = [
        (ContextKind::InvalidValue, ContextKind::SuggestedValue),
        (ContextKind::InvalidSubcommand, ContextKind::SuggestedSubcommand),
    ];
    kinds.into_iter().find_map(|(wrong, right)| advice(text(wrong)?, text(right)?))
}

/// The one flag that is a slip of the hand away from `wrong`, or else the one that it abbreviates.
/// Clap's own suggestion may be any flag that shares some letters with it.
fn meant_flag<'c>(parser: &'c Command, wrong: &str) -> Option<&'c str> {
    let commands = std::iter::once(parser).chain(parser.get_subcommands());
    let flags: BTreeSet<&str> =
        commands.flat_map(Command::get_arguments).filter_map(Arg::get_long).collect();
    let only = |is_meant: &dyn Fn(&str) -> bool| {
        let meant: Vec<&str> = flags.iter().copied().filter(|flag| is_meant(flag)).collect();
        if let [flag] = meant[..] { Some(flag) } else { None }
    };
    only(&|flag| wrong.len() > 2 && strsim::osa_distance(wrong, flag) == 1)
        .or_else(|| only(&|flag| wrong.len() > 3 && flag.starts_with(wrong)))
}

fn is_built_in(word: &str) -> bool {
    BUILT_IN.iter().any(|&(name, _)| name == word)
}

/// For a message whose first line asks "`WRONG` ... did you mean `RIGHT`?", or says "so add --FLAG".
pub fn for_message(message: &str) -> Option<String> {
    let cause = message.lines().next()?;
    if let Some((before, after)) = cause.split_once(QUESTION) {
        let (right, _) = after.split_once("`?")?;
        return advice(before.rsplit('`').nth(1)?, right);
    }
    let (_, addition) = cause.rsplit_once(VERDICT)?;
    let (flag, value) = addition.split_once(' ')?;
    Some(command(&completed(typed_words()?, flag, value)?))
}

fn advice(wrong: &str, right: &str) -> Option<String> {
    Some(command(&corrected(typed_words()?, wrong, right)?))
}

fn typed_words() -> Option<Vec<String>> {
    std::env::args_os().skip(1).map(|word| word.into_string().ok()).collect()
}

fn command(words: &[String]) -> String {
    let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    format!("Try: tabmill {}", words.join(" "))
}

/// The words with one more flag, which says how to read an input, if its place is certain.
///
/// A flag such as `--left-format` goes beside `--left`. Any other is for the first step's INPUT.
fn completed(mut words: Vec<String>, flag: &str, value: &str) -> Option<Vec<String>> {
    let is_given = |word: &String| word.split('=').next() == Some(flag);
    if words.iter().any(is_given) || value.contains(' ') || words.iter().any(|word| word == "--") {
        return None;
    }
    let places_of = |wanted: &str| -> Vec<usize> {
        (0..words.len()).filter(|&place| words[place] == wanted).collect()
    };
    let place = match flag.rsplit_once('-').filter(|(owner, _)| *owner != "-") {
        Some((owner, _)) => {
            let [place] = places_of(owner)[..] else { return None };
            place
        }
        None => places_of(&format!("--{THEN}")).first().copied().unwrap_or(words.len()),
    };
    // A pipeline of the user's own may not have the flag.
    words.iter().take(2).find(|word| is_built_in(word))?;
    words.splice(place..place, [flag.to_owned(), value.to_owned()]);
    Some(words)
}

/// The words with `right` for `wrong`, if that stands in them just once as a whole name.
fn corrected(mut words: Vec<String>, wrong: &str, right: &str) -> Option<Vec<String>> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let mut places = Vec::new();
    for (index, word) in words.iter().enumerate() {
        for (start, _) in word.match_indices(wrong) {
            let range = start..start + wrong.len();
            let is_flag = word[..start] == *"--";
            if !is_flag
                && !word[..start].ends_with(is_in_name)
                && !word[range.end..].starts_with(is_in_name)
            {
                places.push((index, range));
            }
        }
    }
    let [(index, range)] = &places[..] else { return None };
    // Any other name might need quotes, which differ between a list and an expression.
    let is_plain = right.chars().all(|c| is_in_name(c) || c == '-');
    let is_whole_word = range.len() == words[*index].len() && !right.contains([',', ':', '\\']);
    words[*index].replace_range(range.clone(), right);
    (is_plain || is_whole_word).then_some(words)
}
