//! What Hadoop accepts in silence, though it is hardly ever what the user meant.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use protocol::text::excerpt;

use crate::properties::{
    COMPARATOR, COMPARATOR_OPTIONS, FIELD_PARTITIONER, PARTITION_FIELDS, PARTITIONER_OPTIONS,
};
use crate::{Command, Job, Shipped, paths};

pub fn in_properties(job: &Job) -> Vec<String> {
    let (properties, mut warnings) = (&job.properties, Vec::new());
    let is_key_field_class =
        |class: Option<&str>| class.is_some_and(|class| class.contains(".KeyFieldBased"));
    if properties.get(COMPARATOR_OPTIONS).is_some()
        && !is_key_field_class(properties.get(COMPARATOR))
    {
        warnings.push(format!(
            "{COMPARATOR_OPTIONS} does nothing without -D {COMPARATOR}=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
        ));
    }
    for name in [PARTITIONER_OPTIONS, PARTITION_FIELDS] {
        if properties.get(name).is_some() && !is_key_field_class(job.partitioner.as_deref()) {
            warnings.push(format!("{name} does nothing without -partitioner {FIELD_PARTITIONER}"));
        }
    }
    for (name, value) in properties.iter() {
        let is_separator = name.contains("separator") || name.contains("delimiter");
        let escape =
            [r"\t", r"\n", r"\001", r"\u0001"].into_iter().find(|escape| value.contains(escape));
        if let Some(escape) = escape.filter(|_| is_separator) {
            warnings.push(format!(
                "{name} holds `{escape}` as a backslash and what follows, not as one character; in bash, write $'{escape}'"
            ));
        }
        if value.contains(|c| c < ' ' && !"\t\n\r".contains(c)) {
            warnings.push(format!("{name} holds a control character, which Hadoop cannot store; the job would fail there"));
        }
        if name == COMPARATOR_OPTIONS && value.split_ascii_whitespace().any(|word| word == "-rn") {
            warnings.push(format!("{name} holds -rn, which Hadoop skips; write -nr"));
        }
        if name == "stream.num.reduce.output.fields" {
            warnings.push(format!(
                "{name} does nothing; Hadoop reads stream.num.reduce.output.key.fields"
            ));
        }
    }
    warnings
}

/// Looks at a command as it was typed, since the quotes tell `tr '|' ,` from a pipe.
pub fn in_command(text: &str) -> Option<String> {
    let (mut quote, mut previous) = (None, ' ');
    let sign = text.chars().find(|&c| {
        let is_escaped = std::mem::replace(&mut previous, c) == '\\';
        match quote {
            Some(open) => quote = Some(open).filter(|&open| open != c),
            None if "'\"".contains(c) => quote = Some(c),
            None => return "|><".contains(c) && !is_escaped,
        }
        false
    })?;
    Some(format!(
        "{} runs without a shell, so its `{sign}` is passed on as text; for a pipe or a redirection, write sh -c '...'",
        excerpt(text)
    ))
}

/// Hadoop's local mode runs tasks in the caller's folder, so `python3 mapper.py` works there and
/// then fails on a cluster. This ships each such file, and returns a warning about it.
pub fn ship_mentioned_files(job: &mut Job) -> Result<Vec<String>> {
    let (mut mentioned, mut warnings) = (Vec::new(), Vec::new());
    let is_here = |path: &str| Path::new(path).is_relative() && Path::new(path).is_file();
    for command in [&mut job.mapper, &mut job.combiner, &mut job.reducer].into_iter().flatten() {
        let mut words = command.words().to_vec();
        for (index, word) in words.iter_mut().enumerate() {
            // No link in the task's folder can stand for a file above it. And a program that is
            // a link, such as a virtual environment's python, needs what lies around it.
            let path = Path::new(&*word);
            let is_linked_program = index == 0 && word.contains('/') && path.is_symlink();
            if is_here(word) && (word.contains("../") || is_linked_program) {
                warnings.push(format!("{word} is used where it lies; a cluster would not have it"));
                *word = paths::text(&std::path::absolute(path)?)?.to_owned();
            }
            // A script for `sh -c`, or `--list=words.txt`, names files inside a word.
            let pieces = word.split(|c: char| c.is_whitespace() || "=|;&<'\"()".contains(c));
            let files = pieces.chain([word.as_str()]).filter(|piece| is_here(piece));
            mentioned.extend(files.map(|file| file.trim_start_matches("./").to_owned()));
        }
        *command = Command::new(words).expect("no word was removed");
    }
    let mut seen = BTreeSet::new();
    for file in mentioned.into_iter().filter(|file| seen.insert(file.clone())) {
        if job.shipped().any(|item| Path::new(&file).starts_with(&item.link)) {
            continue;
        }
        if file.contains("../") {
            warnings.push(format!(
                "a task will not find {file} from its own folder; ship it with -files"
            ));
            continue;
        }
        let advice = if file.contains('/') { ", and its base name in the command" } else { "" };
        warnings.push(format!(
            "{file} is taken from this folder; a cluster would need `-files {file}`{advice}"
        ));
        job.ship(Shipped { source: format!("./{file}"), link: file })?;
    }
    Ok(warnings)
}
