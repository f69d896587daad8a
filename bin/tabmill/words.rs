//! Cuts a command line into the steps of a chain, before clap reads each of them.
//!
//! Clap cannot do that, since the flags of a step are known only once its pipeline is loaded. All
//! that is needed here is which flags take a value, so that no value is taken for `--then`.

use std::ffi::OsString;

use clap::{Arg, Command};

/// A flag with its value, or any other word.
pub struct Item {
    /// The flag's name without its dashes, whether the command knows it or not.
    pub flag: Option<String>,
    pub words: Vec<OsString>,
}

/// Takes the first item off `words`. After `--`, that is all of them.
pub fn take_item(words: &mut Vec<OsString>, command: &Command) -> Option<Item> {
    let first = words.first()?.to_string_lossy().into_owned();
    let mut count = 1;
    let mut flag = None;
    if first == "--" {
        count = words.len();
    } else if let Some(long) = first.strip_prefix("--") {
        let (name, value) =
            long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
        count += usize::from(value.is_none() && find(command, name).is_some_and(takes_value));
        flag = Some(name.to_owned());
    } else if let Some(letters) = first.strip_prefix('-') {
        // In `-qj2`, the first letter that takes a value gets the rest of the word.
        let wants_value =
            |letter: char| find(command, &letter.to_string()).is_some_and(takes_value);
        let last_start = letters.char_indices().last().map(|(start, _)| start);
        count += usize::from(!letters.is_empty() && letters.find(wants_value) == last_start);
        flag = letters.chars().next().map(String::from);
    }
    Some(Item { flag, words: words.drain(..count.min(words.len())).collect() })
}

/// Removes these flags with their values from the words of a Streaming job, and returns them.
pub fn take_flags(words: &mut Vec<String>, flags: &[&str]) -> Vec<String> {
    let is_flag = |word: &String| flags.contains(&word.split('=').next().unwrap_or_default());
    let mut taken = Vec::new();
    while let Some(start) = words.iter().position(is_flag) {
        let count = if words[start].contains('=') { 1 } else { 2 };
        taken.extend(words.drain(start..words.len().min(start + count)));
    }
    taken
}

/// The flag with this long name, letter or alias.
pub fn find<'c>(command: &'c Command, name: &str) -> Option<&'c Arg> {
    command.get_arguments().find(|flag| {
        flag.get_long() == Some(name)
            || flag.get_short().is_some_and(|letter| name.chars().eq([letter]))
            || flag.get_all_aliases().unwrap_or_default().contains(&name)
    })
}

fn takes_value(flag: &Arg) -> bool {
    flag.get_action().takes_values()
}
