//! What Hadoop accepts in silence, though it is hardly ever what the user meant.

use protocol::text::excerpt;

use crate::Job;
use crate::properties::{
    COMPARATOR, COMPARATOR_OPTIONS, FIELD_PARTITIONER, PARTITION_FIELDS, PARTITIONER_OPTIONS,
};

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
