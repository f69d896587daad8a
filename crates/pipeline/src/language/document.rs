//! The YAML as it is written. Nothing here has been checked but its shape.
//!
//! The JSON Schema is derived from these types, so their doc comments are what an editor shows.

use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a pipeline: a map with the key `jobs`"
)]
pub struct Document {
    /// One line on what the pipeline does.
    #[serde(default)]
    pub about: String,
    /// Commands that `--help` shows first.
    #[serde(default)]
    pub examples: List,
    /// Pipelines whose keys this one takes over: built-in names, or paths relative to this file.
    #[serde(default)]
    pub extends: List,
    /// `input` is positional, and the others are flags.
    #[serde(default)]
    pub params: IndexMap<String, Param>,
    /// For each PREFIX, a pipeline that this one extends. Each parameter NAME of that pipeline is
    /// declared again as PREFIX-NAME, unless it is a path or has a default.
    #[serde(default)]
    pub prefixed_params: IndexMap<String, String>,
    /// Local commands that run before any job and print `name=value` lines.
    #[serde(default, rename = "let")]
    pub lets: IndexMap<String, String>,
    /// Keys that hold for each job that does not set them.
    #[serde(default)]
    pub every_job: Shared,
    /// The jobs, loops and steps. The output of the last one that runs is the result.
    #[serde(default)]
    pub jobs: IndexMap<String, JobEntry>,
    /// Small files to put beside the result's parts, with a line for each value.
    #[serde(default)]
    pub beside: IndexMap<String, String>,
    /// A local command that turns the result's parts into stdout.
    pub print: Option<String>,
    /// A condition that holds if that command would only copy the parts.
    pub skip_print: Option<String>,
    /// A condition that holds if that command merges the parts in the order of their keys.
    pub print_merges: Option<String>,
    /// What the last job's tasks must know to print their rows themselves, in place of that command.
    pub task_print: Option<List>,
    /// Other defaults of `of-result` parameters, for when that command prints to a terminal.
    #[serde(default)]
    pub on_terminal: IndexMap<String, String>,
    /// A step that turns `$(result)` into the folder of `-o`.
    pub store: Option<RunEntry>,
    /// For a path parameter, what the jobs use of an earlier step's result that is given to it.
    pub uses: Option<IndexMap<String, String>>,
}

#[derive(Deserialize, JsonSchema, Clone)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a parameter, such as `{ type: int, default: 10 }`"
)]
pub struct Param {
    /// `path` (one or more INPUTs), `text`, `int` or `flag`.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The text that `--help` shows.
    #[serde(default)]
    pub help: String,
    /// The value if the flag is not given.
    #[schemars(with = "Option<Scalar>")]
    pub default: Option<String>,
    /// The values that a `text` may have.
    #[serde(default)]
    #[schemars(with = "Vec<Scalar>")]
    pub choices: Vec<String>,
    /// The least value of an `int`.
    pub min: Option<i64>,
    /// Whether it must be given. By default it must if it has no default, and some `$(name)` outside a
    /// condition uses it.
    pub required: Option<bool>,
    /// Whether a `text` may be given more than once.
    #[serde(default)]
    pub repeats: bool,
    /// Whether jobs read a `path` more than once, so that large compressed files are best unpacked
    /// first.
    #[serde(default)]
    pub reread: bool,
    /// Whether it is left out of a pipeline that has another use for its name.
    #[serde(default)]
    pub yields: bool,
    /// The heading under which `--help` lists it, after the flags that have none.
    pub heading: Option<String>,
    /// Whether it is about the result, and so belongs to the last step of a chain.
    #[serde(default)]
    pub of_result: bool,
    /// Whether `prefixed-params` has made it.
    #[serde(skip)]
    pub is_copy: bool,
}

#[derive(Deserialize, Serialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Path,
    Text,
    Int,
    Flag,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a job: a map with the keys `input` and `mapper`, or with `run` or `repeat`"
)]
#[schemars(extend("oneOf" = [
    { "required": ["input", "mapper"] },
    { "required": ["run"] },
    { "required": ["repeat"], "properties": { "repeat": { "required": ["jobs"] } } },
]))]
pub struct JobEntry {
    /// A pipeline with its inputs and flags, as after `tabmill run`. It stands in place of a job.
    pub run: Option<String>,
    /// An INPUT, a `$(parameter)` or a `$(job)`, or a list of them.
    pub input: Option<List>,
    /// A command, run without a shell.
    pub mapper: Option<String>,
    /// A command that may run on any part of the mapper's lines, any number of times.
    pub combiner: Option<String>,
    /// A combiner for the lines of many mappers together. It runs only on Hadoop, in a job with one
    /// reducer and hundreds of mappers.
    pub merger: Option<String>,
    /// A command. Without one, the job is map-only.
    pub reducer: Option<String>,
    /// The number of reducers, whatever the run's flags say.
    #[schemars(with = "Option<Scalar>")]
    pub reducers: Option<String>,
    /// The columns of the mapper's lines that pick the reducer, such as `1` or `1,2`.
    #[serde(default)]
    pub partition_by: Columns,
    /// The columns by which a reducer's lines are sorted, such as `1,3:num:desc`.
    #[serde(default)]
    pub sort_by: Columns,
    /// Files and folders to ship. `PATH#NAME` gives one another name in the task's folder.
    #[serde(default)]
    pub files: List,
    /// Archives to ship unpacked, written as `files` are.
    #[serde(default)]
    pub archives: List,
    /// A Java class, as for `-inputformat`.
    pub inputformat: Option<String>,
    /// A Java class, as for `-partitioner`.
    pub partitioner: Option<String>,
    /// A Java class, as for `-outputformat`.
    pub outputformat: Option<String>,
    /// Environment variables.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Scalar>")]
    pub env: IndexMap<String, String>,
    /// Hadoop properties, and hints for the local engine.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Scalar>")]
    pub conf: IndexMap<String, String>,
    /// `keys`, which is the default, or `lines`.
    pub shuffle: Option<Shuffle>,
    /// A condition. The job is skipped unless it holds.
    pub when: Option<String>,
    /// Conditions, each with the message with which it fails the run after the job.
    #[serde(default)]
    pub fail_if: IndexMap<String, String>,
    /// Makes a loop of this job, or of the `jobs` in it.
    pub repeat: Option<RepeatEntry>,
}

impl JobEntry {
    /// The first key that it has and that only a job with a `mapper` can have.
    pub fn first_key_of_a_job(&self) -> Option<&'static str> {
        let keys = [
            ("input", self.input.is_some()),
            ("mapper", self.mapper.is_some()),
            ("combiner", self.combiner.is_some()),
            ("merger", self.merger.is_some()),
            ("reducer", self.reducer.is_some()),
            ("reducers", self.reducers.is_some()),
            ("partition-by", !self.partition_by.0.items.is_empty()),
            ("sort-by", !self.sort_by.0.items.is_empty()),
            ("files", !self.files.items.is_empty()),
            ("archives", !self.archives.items.is_empty()),
            ("inputformat", self.inputformat.is_some()),
            ("partitioner", self.partitioner.is_some()),
            ("outputformat", self.outputformat.is_some()),
            ("env", !self.env.is_empty()),
            ("conf", !self.conf.is_empty()),
            ("shuffle", self.shuffle.is_some()),
            ("fail-if", !self.fail_if.is_empty()),
        ];
        keys.into_iter().find_map(|(key, is_there)| is_there.then_some(key))
    }

    /// The names under its `repeat.jobs`.
    pub fn inner_job_names(&self) -> impl Iterator<Item = &String> {
        self.repeat.iter().flat_map(|repeat| repeat.jobs.iter().flat_map(IndexMap::keys))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a step: a map with the key `run`")]
pub struct RunEntry {
    /// A pipeline with its inputs and flags, as after `tabmill run`.
    pub run: String,
    /// A condition on parameters. The step is skipped unless it holds.
    pub when: Option<String>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a map of job keys")]
pub struct Shared {
    /// `keys`, which is the default, or `lines`.
    pub shuffle: Option<Shuffle>,
    /// Environment variables.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Scalar>")]
    pub env: IndexMap<String, String>,
    /// Hadoop properties, and hints for the local engine.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Scalar>")]
    pub conf: IndexMap<String, String>,
    /// Conditions that are tested after each job, each with its message.
    #[serde(default)]
    pub fail_if: IndexMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a loop, such as `{ until: $(this.left) = 0, limit: 9 }`"
)]
pub struct RepeatEntry {
    /// A condition that ends the loop. It is tested after each round.
    pub until: Option<String>,
    /// The most rounds.
    #[schemars(with = "Scalar")]
    pub limit: String,
    /// What to do if `until` does not hold after the last round: `fail`, which is the default, or
    /// `keep` that round.
    #[serde(default)]
    pub at_limit: AtLimit,
    /// The job or the path parameter that is `$(previous)` in the first round.
    pub from: Option<String>,
    /// The jobs of each round. The last one that runs gives the round's output.
    pub jobs: Option<IndexMap<String, JobEntry>>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum AtLimit {
    /// The run fails.
    #[default]
    Fail,
    /// The output of the last round is that of the loop.
    Keep,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Shuffle {
    /// By the text before the first tab, as Hadoop does by default.
    #[default]
    Keys,
    /// By whole lines, as `LC_ALL=C sort` does.
    Lines,
}

/// Text, which YAML may write as a number or a truth value.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only for the schema")]
enum Scalar {
    Text(String),
    Number(f64),
    Flag(bool),
}

/// A name, or a list of names.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only for the schema")]
enum Names {
    One(String),
    Many(Vec<String>),
}

/// A column or a text of columns, or a list of those.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only for the schema")]
enum Scalars {
    One(Scalar),
    Many(Vec<Scalar>),
}

/// The JSON Schema of a pipeline file.
pub fn schema() -> String {
    let mut schema = schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Document>();
    schema.insert("title".into(), "A Tabmill pipeline".into());
    format!("{:#}\n", schema.to_value())
}

/// A list, which may be written as its only item.
#[derive(Default, JsonSchema)]
#[schemars(with = "Names")]
pub struct List {
    pub items: Vec<String>,
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<List, D::Error> {
        deserializer.deserialize_any(ListVisitor { takes_number: false })
    }
}

/// A list of columns, whose only item may be written as a number.
#[derive(Default, JsonSchema)]
#[schemars(with = "Scalars")]
pub struct Columns(pub List);

impl<'de> Deserialize<'de> for Columns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Columns, D::Error> {
        deserializer.deserialize_any(ListVisitor { takes_number: true }).map(Columns)
    }
}

struct ListVisitor {
    /// The parser does not keep how a number was written, which would matter in a path.
    takes_number: bool,
}

impl<'de> Visitor<'de> for ListVisitor {
    type Value = List;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.takes_number {
            "columns, such as `1,3:num:desc`"
        } else {
            "a name or a list of names"
        })
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<List, E> {
        if !self.takes_number {
            return Err(E::invalid_type(Unexpected::Unsigned(number), &self));
        }
        Ok(List { items: vec![number.to_string()] })
    }

    fn visit_str<E>(self, item: &str) -> Result<List, E> {
        Ok(List { items: vec![item.to_owned()] })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<List, A::Error> {
        Ok(List { items: Vec::deserialize(SeqAccessDeserializer::new(items))? })
    }
}
