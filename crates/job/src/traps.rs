//! Finds traps: settings that Hadoop accepts in silence, though they are hardly ever what the user
//! meant. Each gets a warning, and none changes what the job does.

use protocol::text::excerpt;

use crate::Job;
use crate::properties::{
    COMPARATOR, COMPARATOR_OPTIONS, FIELD_COMPARATOR, FIELD_PARTITIONER, PARTITION_FIELDS,
    PARTITIONER_OPTIONS,
};

/// A warning for each trap among the job's properties.
pub fn in_properties(job: &Job) -> Vec<String> {
    let mut warnings = unread_options(job);
    for (name, value) in job.properties.iter() {
        warnings.extend(in_property(name, value));
    }
    warnings
}

/// Only the `KeyFieldBased` classes read the options for comparing and partitioning.
fn unread_options(job: &Job) -> Vec<String> {
    let is_set = |name| job.properties.get(name).is_some();
    let reads_options =
        |class: Option<&str>| class.is_some_and(|class| class.contains(".KeyFieldBased"));
    let mut warnings = Vec::new();
    if is_set(COMPARATOR_OPTIONS) && !reads_options(job.properties.get(COMPARATOR)) {
        warnings.push(format!(
            "{COMPARATOR_OPTIONS} does nothing without -D {COMPARATOR}={FIELD_COMPARATOR}"
        ));
    }
    for name in [PARTITIONER_OPTIONS, PARTITION_FIELDS] {
        if is_set(name) && !reads_options(job.partitioner.as_deref()) {
            warnings.push(format!("{name} does nothing without -partitioner {FIELD_PARTITIONER}"));
        }
    }
    warnings
}

fn in_property(name: &str, value: &str) -> Vec<String> {
    const TYPED_ESCAPES: [&str; 4] = [r"\t", r"\n", r"\001", r"\u0001"];
    let mut warnings = Vec::new();
    let is_separator = name.contains("separator") || name.contains("delimiter");
    if is_separator && let Some(escape) = TYPED_ESCAPES.iter().find(|&text| value.contains(text)) {
        warnings.push(format!(
            "{name} holds `{escape}` as a backslash and what follows, not as one character; \
             in bash, write $'{escape}'"
        ));
    }
    if is_separator && let Some(escape) = TYPED_ESCAPES.iter().find(|text| text[1..] == *value) {
        warnings.push(format!(
            "{name} is the text `{value}`, which is what a shell leaves of an unquoted `{escape}`; \
             in bash, write $'{escape}'"
        ));
    }
    // Hadoop stores a job's properties as XML, which has no way to write these.
    if value.contains(|c| c < ' ' && !"\t\n\r".contains(c)) {
        warnings.push(format!(
            "{name} holds a control character, which Hadoop cannot store; the job would fail there"
        ));
    }
    if name == COMPARATOR_OPTIONS && value.split_ascii_whitespace().any(|word| word == "-rn") {
        warnings.push(format!("{name} holds -rn, which Hadoop skips; write -nr"));
    }
    if name == "stream.num.reduce.output.fields" {
        warnings
            .push(format!("{name} does nothing; Hadoop reads stream.num.reduce.output.key.fields"));
    }
    warnings
}

/// What is wrong with a line of stderr that starts as a counter does, but is none.
pub fn in_counter(report: &str) -> String {
    format!(
        "Hadoop drops {}, since a counter is GROUP,NAME,AMOUNT with a whole number; \
         for a fraction, count in millionths",
        excerpt(report)
    )
}

/// A warning, if a command seems to expect a shell. This needs the text as it was typed, since only
/// the quotes tell `tr '|' ,` from a pipe.
pub fn in_command(text: &str) -> Option<String> {
    let operator = first_shell_operator(text)?;
    Some(format!(
        "{} runs without a shell, so its `{operator}` is passed on as text; \
         for a pipe or a redirection, write sh -c '...'",
        excerpt(text)
    ))
}

/// The first `|`, `<` or `>` that is outside quotes and follows no backslash.
fn first_shell_operator(text: &str) -> Option<char> {
    let mut open_quote = None;
    let mut follows_backslash = false;
    for c in text.chars() {
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None, '\'' | '"') => open_quote = Some(c),
            (None, '|' | '<' | '>') if !follows_backslash => return Some(c),
            _ => {}
        }
        follows_backslash = c == '\\';
    }
    None
}
