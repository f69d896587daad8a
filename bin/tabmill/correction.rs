//! Ends the message about a wrong call with the corrected command, where one word is to blame.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{ArgMatches, Command};
use job::shell_word;

/// What stands between a wrong name and the right one, in our messages and in those of a `let`.
const QUESTION: &str = "did you mean `";

/// As [`protocol::arguments::matches`], with the correction after any error.
pub fn matches(command: Command, words: &[OsString]) -> ArgMatches {
    protocol::arguments::matches_with_advice(command, words, for_clap)
}

fn for_clap(error: &clap::Error) -> Option<String> {
    // Clap lists its suggestions with the likeliest last.
    let text = |kind| match error.get(kind)? {
        ContextValue::String(text) => Some(text),
        ContextValue::Strings(texts) => texts.last(),
        _ => None,
    };
    let kinds = [
        (ContextKind::InvalidValue, ContextKind::SuggestedValue),
        (ContextKind::InvalidArg, ContextKind::SuggestedArg),
        (ContextKind::InvalidSubcommand, ContextKind::SuggestedSubcommand),
    ];
    kinds.into_iter().find_map(|(wrong, right)| advice(text(wrong)?, text(right)?))
}

/// For a message whose first line has the form "... `WRONG` ... did you mean `RIGHT`?".
pub fn for_message(message: &str) -> Option<String> {
    let (before, after) = message.lines().next()?.split_once(QUESTION)?;
    let (right, _) = after.split_once("`?")?;
    advice(before.rsplit('`').nth(1)?, right)
}

fn advice(wrong: &str, right: &str) -> Option<String> {
    let typed: Option<Vec<String>> =
        std::env::args_os().skip(1).map(|word| word.into_string().ok()).collect();
    let words = corrected(typed?, wrong, right)?;
    let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    Some(format!("Try: tabmill {}", words.join(" ")))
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
