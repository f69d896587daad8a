//! Which of Hadoop's rules for keys and values a Unix pipe can follow.

use std::num::NonZeroU16;

use anyhow::{Result, bail};
use job::properties::{
    COMPARATOR, COMPARATOR_OPTIONS, COMPRESS, FIELD_COMPARATOR, IDENTITY_REDUCER,
    KEY_FIELD_SEPARATOR, KEY_ONLY, MAP_OUTPUT, READER_FORMAT, REDUCE_INPUT, REDUCE_OUTPUT,
    short_format_name,
};
use job::{Command, Job, Properties, task_variables};

use crate::plan::WHOLE_LINE;

pub const RECORD_DELIMITER: &str = "textinputformat.record.delimiter";
pub const MAP_KEY_FIELDS: &str = "stream.num.map.output.key.fields";
pub const REDUCE_KEY_FIELDS: &str = "stream.num.reduce.output.key.fields";

/// Where a line that a command writes is cut into its key and its value.
#[derive(Clone, Copy)]
pub enum Cut {
    WholeLines,
    /// There is at least one field.
    AfterFields(u8),
}

impl Cut {
    /// The two properties name a stream's mode, and the number of fields in its keys.
    pub fn of(job: &Job, stream: &str, key_fields: &str) -> Result<Cut> {
        if job.properties.get(stream) == Some(KEY_ONLY) {
            return Ok(Cut::WholeLines);
        }
        match job.properties.parsed(key_fields)?.unwrap_or(1) {
            0 => bail!("a pipe has nothing to stand for {key_fields}=0; try --as hadoop"),
            count => Ok(Cut::AfterFields(count)),
        }
    }
}

/// The command that sorts the lines of the job's mappers, which are cut like this.
pub fn sort_command(job: &Job, cut: Cut) -> String {
    match (cut, sort_keys(&job.properties)) {
        (Cut::WholeLines, None) => "sort".to_owned(),
        (Cut::WholeLines, Some(keys)) => format!(r#"sort -t "$tab" {keys}"#),
        (Cut::AfterFields(count), _) => format!(r#"sort -s -t "$tab" -k 1,{count}"#),
    }
}

/// The comparator's options as those of `sort`, if they are what `sort-by` makes. Where such keys
/// are equal, both go on to compare whole lines.
fn sort_keys(properties: &Properties) -> Option<&str> {
    let is_column = |option: &str| {
        let fields = option.strip_prefix("-k").and_then(|key| key.split_once(','));
        fields.is_some_and(|(first, last)| {
            first.parse::<NonZeroU16>().is_ok() && last.trim_end_matches(['n', 'r']) == first
        })
    };
    let keys = properties.get(COMPARATOR_OPTIONS)?.strip_suffix(WHOLE_LINE)?.trim_end();
    let is_like_sort = properties.get(COMPARATOR) == Some(FIELD_COMPARATOR)
        && properties.get(MAP_OUTPUT) == Some(KEY_ONLY)
        && properties.get(KEY_FIELD_SEPARATOR).is_none_or(|separator| separator == "\t")
        && keys.split(' ').all(is_column);
    is_like_sort.then_some(keys)
}

/// Refuses a job whose result the pipe would get wrong.
pub fn refuse_unlike_pipe(job: &Job) -> Result<()> {
    job::unsupported::refuse(&job.properties)?;
    let is_class =
        |command: &&Command| command.is_hadoop_class() && command.program() != IDENTITY_REDUCER;
    let input_format = job.input_format.as_deref().map(short_format_name);
    let output_format = job.output_format.as_deref().map(short_format_name);
    let unsupported = [
        (input_format == Some(READER_FORMAT)).then_some("-inputreader"),
        input_format.filter(|&class| class != "TextInputFormat"),
        output_format.filter(|&class| class != "TextOutputFormat"),
        unsupported_property(&job.properties),
        half_of_key_only(job),
        job.reducer.as_ref().filter(|reducer| reducer.is_aggregate()).map(Command::program),
        job.commands().find(is_class).map(Command::program),
        (!job.archives.is_empty()).then_some("-archives"),
    ];
    match unsupported.into_iter().flatten().next() {
        Some(name) => bail!("a pipe has nothing to stand for {name}; try --as hadoop"),
        None => Ok(()),
    }
}

fn unsupported_property(properties: &Properties) -> Option<&str> {
    let is_unsupported = |name: &str, value: &str| match name {
        RECORD_DELIMITER => value != "\n",
        COMPARATOR => sort_keys(properties).is_none(),
        _ if task_variables::are_set_by(name) => true,
        MAP_KEY_FIELDS | REDUCE_KEY_FIELDS => false,
        MAP_OUTPUT | REDUCE_INPUT | REDUCE_OUTPUT => value != KEY_ONLY,
        // The codec and its settings mean nothing while compression is off.
        _ if name.starts_with(COMPRESS) => properties.flag(COMPRESS) == Some(true),
        _ if name.starts_with("stream.") || name.starts_with("mapreduce.output.") => {
            !(name.ends_with(".separator") && value == "\t")
        }
        _ => false,
    };
    let (name, _) = properties.iter().find(|(name, value)| is_unsupported(name, value))?;
    Some(name)
}

/// In a pipe, the reducer reads the very lines that the mappers wrote. In Hadoop it does so only if
/// both streams have the same mode.
fn half_of_key_only(job: &Job) -> Option<&'static str> {
    let is_command =
        job.reducer.as_ref().is_some_and(|reducer| reducer.program() != IDENTITY_REDUCER);
    let differs = job.properties.get(MAP_OUTPUT) != job.properties.get(REDUCE_INPUT);
    (is_command && differs).then_some("keyonlytext on only one side of the shuffle")
}
