//! Hadoop's configuration properties, and the names that more than one crate uses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::str::FromStr;

use anyhow::{Result, bail};
use protocol::text::excerpt;

pub use crate::old_names::current_name;

pub const JOB_NAME: &str = "mapreduce.job.name";
pub const REDUCERS: &str = "mapreduce.job.reduces";
pub const TIMEOUT: &str = "mapreduce.task.timeout";
/// Tells `tabmill check` that the answer may vary.
pub const ESTIMATE: &str = "tabmill.output.estimate";
/// Names the kinds of findings of `tabmill check` that the user means, as `--allow` does.
pub const ALLOWED: &str = "tabmill.check.allow";
/// Set by a pipeline on each job of a loop. It is the number of the round, from 1.
pub const ROUND: &str = "tabmill.loop.round";
/// Set by a pipeline on a job whose parts it will print as they are, and use for nothing else.
pub const PRINTED: &str = "tabmill.output.printed";
/// Set by a pipeline on a job whose parts it will print through a command, and use for nothing else.
/// It tells the tasks how to print their rows themselves, if they can.
pub const PRINTED_FORM: &str = "tabmill.output.printed.form";
/// Set by a pipeline on a job whose parts it will merge by their keys and print.
/// The job may as well have one reducer, and only then can its tasks print.
pub const MERGED: &str = "tabmill.output.merged";
/// The empty file by which an engine says that the tasks have done so.
pub const PRINTED_MARK: &str = "_printed";
/// The longest value that can reach a task. Linux starts no program with a variable of 128 KiB.
pub const MAX_VARIABLE_BYTES: usize = 100 << 10;
/// Switches all capabilities off, or the declared ones on.
pub const CAPABILITIES: &str = "tabmill.capabilities";
/// Lets small files share a map task, if the job's commands declare that they can.
pub const SHARED_TASKS: &str = "tabmill.tasks.shared";
/// Only so many of the mappers' first records, in the order of the input, bear on the result.
pub const FIRST_RECORDS: &str = "tabmill.map.first";
/// A combiner for the lines of many map tasks together, as the text of a command.
pub const MERGER: &str = "tabmill.merger";
/// How many tasks run it.
pub const MERGER_TASKS: &str = "tabmill.merger.tasks";
/// Whether the job compresses its parts.
pub const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
/// The Java class with which it does so.
pub const CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";
pub const MAPPERS: &str = "mapreduce.job.maps";
pub const MIN_SPLIT_SIZE: &str = "mapreduce.input.fileinputformat.split.minsize";
pub const LOCAL_BLOCK_SIZE: &str = "fs.local.block.size";
pub const INPUT_FOLDERS: &str = "mapreduce.input.fileinputformat.inputdir";
pub const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
pub const PARTITIONER_OPTIONS: &str = "mapreduce.partition.keypartitioner.options";
pub const COMPARATOR: &str = "mapreduce.job.output.key.comparator.class";
pub const COMPARATOR_OPTIONS: &str = "mapreduce.partition.keycomparator.options";
pub const PARTITION_FIELDS: &str = "num.key.fields.for.partition";
/// What parts the fields of a key for the `KeyFieldBased` classes.
pub const KEY_FIELD_SEPARATOR: &str = "mapreduce.map.output.key.field.separator";
/// Hadoop skips any longer line of an input.
pub const MAX_LINE_LENGTH: &str = "mapreduce.input.linerecordreader.line.maxlength";
/// Its default, which is Java's largest `int`.
pub const NO_LINE_LIMIT: &str = "2147483647";
pub const RECORD_DELIMITER: &str = "textinputformat.record.delimiter";
pub const MAX_SPLIT_SIZE: &str = "mapreduce.input.fileinputformat.split.maxsize";
/// Whether a mapper gets only the value of each record.
pub const IGNORE_KEY: &str = "stream.map.input.ignoreKey";
/// To how many characters a property is cut in the environment of a task.
pub const TRUNCATE_LIMIT: &str = "stream.jobconf.truncate.limit";
/// The share of its container that a task's JVM takes for its heap, unless `-Xmx` says otherwise.
pub const HEAP_SHARE: &str = "mapreduce.job.heap.memory-mb.ratio";
pub const DEFAULT_FILE_SYSTEM: &str = "fs.defaultFS";
pub const MAP_INPUT: &str = "stream.map.input";
pub const MAP_OUTPUT: &str = "stream.map.output";
pub const REDUCE_INPUT: &str = "stream.reduce.input";
pub const REDUCE_OUTPUT: &str = "stream.reduce.output";
/// The class with which [`READER_FORMAT`] reads records.
pub const RECORD_READER: &str = "stream.recordreader.class";

/// The value of the four `stream.*` properties above that makes the whole line the key.
pub const KEY_ONLY: &str = "keyonlytext";
pub const FIELD_PARTITIONER: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
pub const FIELD_COMPARATOR: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";
/// Hadoop's default for keys that are text.
pub const TEXT_COMPARATOR: &str = "org.apache.hadoop.io.Text$Comparator";
pub const COMBINE_FORMAT: &str = "org.apache.hadoop.mapred.lib.CombineTextInputFormat";
pub const IDENTITY_MAPPER: &str = "org.apache.hadoop.mapred.lib.IdentityMapper";
pub const IDENTITY_REDUCER: &str = "org.apache.hadoop.mapred.lib.IdentityReducer";
/// The input format that `-inputreader` stands for.
pub const READER_FORMAT: &str = "org.apache.hadoop.streaming.StreamInputFormat";

/// The class of an input or output format, without the package that Streaming assumes.
pub fn short_format_name(class: &str) -> &str {
    class.trim_start_matches("org.apache.hadoop.mapred.")
}

/// Hadoop's own limit on `${...}` in one value.
const MAX_SUBSTITUTIONS: usize = 20;

/// Properties by name. An old name stands for the one that replaced it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    /// Keyed by current names only.
    values: BTreeMap<String, String>,
}

impl Properties {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.insert(current_name(name).to_owned(), value.to_string());
    }

    pub fn remove(&mut self, name: &str) {
        self.values.remove(current_name(name));
    }

    /// As in Hadoop, an empty value means that the property is not set.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(current_name(name)).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Whether the property is there, even with an empty value. Hadoop drops such a value only when
    /// it hands the job to the tasks, so its client still sees it.
    pub fn is_given(&self, name: &str) -> bool {
        self.values.contains_key(current_name(name))
    }

    /// The value of a property that holds a whole number.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let Ok(number) = value.trim().parse() else {
            bail!("the property {name} must be a whole number from 0, not {}", excerpt(value));
        };
        Ok(Some(number))
    }

    /// As in Hadoop, anything but `true` and `false` means that the property is not set.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.trim().to_ascii_lowercase().parse().ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The properties, with each `${name}` filled in as Hadoop's `Configuration`
    /// does. `environment` looks up a variable of the environment, for `${env.NAME}`.
    pub fn expanded(&self, environment: impl Fn(&str) -> Option<String>) -> Result<Properties> {
        let mut expanded = BTreeMap::new();
        for (name, value) in self.iter() {
            expanded.insert(name.to_owned(), self.expand(name, value, &environment)?);
        }
        Ok(Properties { values: expanded })
    }

    /// As in Hadoop, this stops at the first name that has no value or that refers to itself.
    fn expand(&self, name: &str, value: &str, environment: Environment) -> Result<String> {
        let mut value = value.to_owned();
        for _ in 0..=MAX_SUBSTITUTIONS {
            let Some(Reference { name, range }) = Reference::first_in(&value) else {
                return Ok(value);
            };
            let Some(replacement) = self.look_up(name, environment) else { return Ok(value) };
            if replacement.contains(&value[range.clone()]) {
                return Ok(value);
            }
            value.replace_range(range, &replacement);
        }
        bail!(
            "the property {name} takes more than {MAX_SUBSTITUTIONS} substitutions; \
             do some refer to each other?"
        )
    }

    fn look_up(&self, name: &str, environment: Environment) -> Option<String> {
        if let Some(expression) = name.strip_prefix("env.") {
            return from_environment(expression, environment);
        }
        // The first two are system properties of the JVM, which Hadoop also consults.
        match name {
            "user.name" => environment("USER"),
            "user.home" => environment("HOME"),
            _ => self.values.get(current_name(name)).cloned(),
        }
    }

    /// Hadoop has no one property for the size of a split. This sets a floor, and then pushes the
    /// size down to that floor.
    pub fn set_split_size(&mut self, bytes: u64) {
        self.set(MIN_SPLIT_SIZE, bytes);
        // A cluster aims at the input's size divided by this number.
        self.set(MAPPERS, 1_000_000);
        // Local mode ignores that number, and goes by the size of a block.
        self.set(LOCAL_BLOCK_SIZE, bytes.min(1 << 30));
    }

    /// Sets each of `other`'s properties.
    pub fn extend(&mut self, other: &Properties) {
        self.values.extend(other.values.clone());
    }
}

/// Looks up a variable of the environment.
type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A `${name}` in the value of a property.
struct Reference<'a> {
    name: &'a str,
    /// Where it stands in the value, with its `${` and `}`.
    range: Range<usize>,
}

impl Reference<'_> {
    /// A name is not empty, and holds no `$` and no space.
    fn first_in(value: &str) -> Option<Reference<'_>> {
        for (start, opening) in value.match_indices("${") {
            let name_start = start + opening.len();
            let name_end = name_start + value[name_start..].find(['}', '$', ' '])?;
            if name_end > name_start && value[name_end..].starts_with('}') {
                let name = &value[name_start..name_end];
                return Some(Reference { name, range: start..name_end + 1 });
            }
        }
        None
    }
}

/// Evaluates `NAME`, `NAME-DEFAULT` or `NAME:-DEFAULT`. As in a shell, the last form also takes
/// the default for a variable that is empty.
fn from_environment(expression: &str, environment: Environment) -> Option<String> {
    let Some((name, default)) = expression.split_once('-') else { return environment(expression) };
    let replaces_empty = name.ends_with(':');
    match environment(name.trim_end_matches(':')) {
        Some(value) if !(value.is_empty() && replaces_empty) => Some(value),
        _ => Some(default.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_expand_until_a_name_is_unknown() {
        let mut properties = Properties::default();
        properties.set("mapred.job.name", "mill");
        properties.set("a", "${ x} ${mapred.job.name} ${env.UNSET:-none} ${a} ${mapred.job.name}");
        let expanded = properties.expanded(|_| None).unwrap();
        assert_eq!(expanded.get("a"), Some("${ x} mill none ${a} ${mapred.job.name}"));
        properties.set("b", "${c}");
        properties.set("c", "${b}");
        assert!(properties.expanded(|_| None).is_err());
    }

    #[test]
    fn the_caller_supplies_the_environment() {
        let mut properties = Properties::default();
        properties.set("a", "${user.name} ${env.EMPTY-kept}|${env.EMPTY:-default} ${env.UNSET}");
        let environment = |name: &str| match name {
            "USER" => Some("miller".to_owned()),
            "EMPTY" => Some(String::new()),
            _ => None,
        };
        let expanded = properties.expanded(environment).unwrap();
        assert_eq!(expanded.get("a"), Some("miller |default ${env.UNSET}"));
    }
}
