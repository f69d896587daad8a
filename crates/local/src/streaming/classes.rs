//! The Java classes that we stand in for, as mapper, combiner or reducer.
//!
//! `-mapper`, `-combiner` and `-reducer` take either a command or the name of a class. A class runs
//! inside the engine and takes pairs as they are, so no line is joined or cut for it.

use anyhow::Result;
use job::{Command, Job, Properties};

use super::aggregate::Aggregate;
use super::flow::{Input, Output};
use super::pair::PairExt;
use super::role::Role;
use super::selection::{Scratch, Selection};

/// The package of the classes that come with Hadoop.
const LIBRARY: &str = "org.apache.hadoop.mapred.lib.";

/// What does the work of a mapper, combiner or reducer.
pub enum Worker<'a> {
    Command(&'a Command),
    Class(Class),
}

pub enum Class {
    /// `IdentityMapper` or `IdentityReducer`.
    Identity,
    /// `FieldSelectionMapReduce`.
    Selection(Box<Selection>),
    /// `ValueAggregatorCombiner`.
    PartialAggregate,
    /// `ValueAggregatorReducer`, also known as `aggregate`.
    Aggregate,
}

impl<'a> Worker<'a> {
    /// No command means the identity. `skips_input_key` is for the field selection mapper.
    pub fn new(
        command: Option<&'a Command>,
        role: Role,
        properties: &Properties,
        skips_input_key: bool,
    ) -> Result<Worker<'a>> {
        let Some(command) = command else { return Ok(Worker::Class(Class::Identity)) };
        if role == Role::Reducer && command.is_aggregate() {
            return Ok(Worker::Class(Class::Aggregate));
        }
        let Some(name) = library_class(command) else { return Ok(Worker::Command(command)) };
        let class = match (name, role) {
            ("IdentityMapper", Role::Mapper) => Class::Identity,
            ("IdentityReducer", Role::Combiner | Role::Reducer) => Class::Identity,
            ("FieldSelectionMapReduce", _) => {
                Class::Selection(Box::new(Selection::new(properties, role, skips_input_key)?))
            }
            ("aggregate.ValueAggregatorCombiner", Role::Combiner) => Class::PartialAggregate,
            ("aggregate.ValueAggregatorReducer", Role::Reducer) => Class::Aggregate,
            _ => return Ok(Worker::Command(command)),
        };
        Ok(Worker::Class(class))
    }

    /// The job's combiner. `-reducer aggregate` brings its own, which displaces any other.
    pub fn combiner(job: &'a Job, properties: &Properties) -> Result<Option<Worker<'a>>> {
        if job.reducer.as_ref().is_some_and(Command::is_aggregate) {
            return Ok(Some(Worker::Class(Class::PartialAggregate)));
        }
        let Some(command) = &job.combiner else { return Ok(None) };
        Ok(Some(Worker::new(Some(command), Role::Combiner, properties, false)?))
    }

    pub fn command(&self) -> Option<&'a Command> {
        match self {
            Worker::Command(command) => Some(command),
            Worker::Class(_) => None,
        }
    }
}

/// The name within [`LIBRARY`], if the command is nothing but a name in that package.
fn library_class(command: &Command) -> Option<&str> {
    let [word] = command.words() else { return None };
    word.strip_prefix(LIBRARY)
}

impl Class {
    /// Passes all of `input` through the class, and returns the number of pairs that it read.
    pub fn run(&self, input: impl Input, output: &mut impl Output) -> Result<u64> {
        match self {
            Class::Identity => input.each(|_, pair| output.pair(pair)),
            Class::Selection(selection) => select(selection, input, output),
            Class::PartialAggregate => {
                aggregate(input, |group| group.write_partial(|pair| output.pair(pair)))
            }
            Class::Aggregate => {
                aggregate(input, |group| group.write_result(|pair| output.pair(pair)))
            }
        }
    }
}

fn select(selection: &Selection, input: impl Input, output: &mut impl Output) -> Result<u64> {
    let mut scratch = Scratch::default();
    input.each(|_, pair| match selection.select(pair, &mut scratch) {
        Some(selected) => output.pair(selected),
        None => output.null_pair(),
    })
}

/// Aggregates each group of sorted pairs, and gives it to `write`.
///
/// A group is a run of equal keys. Hadoop does not join different keys that tie under a comparator.
fn aggregate(input: impl Input, mut write: impl FnMut(Aggregate) -> Result<()>) -> Result<u64> {
    let mut current: Option<Aggregate> = None;
    let count = input.each(|_, pair| {
        if let Some(finished) = current.take_if(|group| group.key() != pair.key()) {
            write(finished)?;
        }
        let group = match &mut current {
            Some(group) => group,
            None => current.insert(Aggregate::new(pair.key())?),
        };
        group.add(pair.value().unwrap_or_default())
    })?;
    if let Some(last) = current {
        write(last)?;
    }
    Ok(count)
}
