//! The Java classes that we stand in for, as mapper, combiner or reducer.

use std::fmt;

use anyhow::Result;
use job::{Command, Job, Properties};

use super::PairExt;
use super::aggregate::Aggregate;
use super::flow::{Input, Output};
use super::selection::{Scratch, Selection};

const LIBRARY: &str = "org.apache.hadoop.mapred.lib.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Mapper,
    Combiner,
    Reducer,
}

impl Role {
    /// The name of Hadoop's counter of its `input` or `output`.
    pub fn counter(self, direction: &str) -> String {
        format!("{} {direction} records", ["Map", "Combine", "Reduce"][self as usize])
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["mapper", "combiner", "reducer"][*self as usize])
    }
}

pub enum Step<'a> {
    Command(&'a Command),
    Class(Class),
}

pub enum Class {
    Identity,
    Selection(Box<Selection>),
    PartialAggregate,
    Aggregate,
}

impl<'a> Step<'a> {
    /// No command means the identity. `skips_input_key` is for the field selection mapper.
    pub fn new(
        command: Option<&'a Command>,
        role: Role,
        properties: &Properties,
        skips_input_key: bool,
    ) -> Result<Step<'a>> {
        let Some(command) = command else { return Ok(Step::Class(Class::Identity)) };
        let [word] = command.words() else { return Ok(Step::Command(command)) };
        Ok(Step::Class(match (word.strip_prefix(LIBRARY).unwrap_or_default(), role) {
            (_, Role::Reducer) if is_aggregate(command) => Class::Aggregate,
            ("IdentityMapper", Role::Mapper)
            | ("IdentityReducer", Role::Combiner | Role::Reducer) => Class::Identity,
            ("FieldSelectionMapReduce", _) => {
                Class::Selection(Box::new(Selection::new(properties, role, skips_input_key)?))
            }
            ("aggregate.ValueAggregatorCombiner", Role::Combiner) => Class::PartialAggregate,
            ("aggregate.ValueAggregatorReducer", Role::Reducer) => Class::Aggregate,
            _ => return Ok(Step::Command(command)),
        }))
    }

    /// `-reducer aggregate` brings its own combiner, which displaces the job's.
    pub fn combiner(job: &'a Job, properties: &Properties) -> Result<Option<Step<'a>>> {
        match (&job.reducer, &job.combiner) {
            (Some(reducer), _) if is_aggregate(reducer) => {
                Ok(Some(Step::Class(Class::PartialAggregate)))
            }
            (_, combiner) => combiner
                .as_ref()
                .map(|command| Step::new(Some(command), Role::Combiner, properties, false))
                .transpose(),
        }
    }

    pub fn command(&self) -> Option<&'a Command> {
        if let Step::Command(command) = self { Some(command) } else { None }
    }
}

fn is_aggregate(command: &Command) -> bool {
    matches!(command.words(), [word] if word.eq_ignore_ascii_case("aggregate"))
}

impl Class {
    /// Returns the number of pairs read.
    pub fn run(&self, input: impl Input, output: &mut impl Output) -> Result<u64> {
        let selection = match self {
            Class::Identity => return input.each(|_, pair| output.pair(pair)),
            Class::PartialAggregate => {
                return aggregate(input, |group| group.write_partial(|pair| output.pair(pair)));
            }
            Class::Aggregate => {
                return aggregate(input, |group| group.write_result(|pair| output.pair(pair)));
            }
            Class::Selection(selection) => selection,
        };
        let mut scratch = Scratch::default();
        input.each(|_, pair| {
            selection.select(pair, &mut scratch).map_or(Ok(()), |pair| output.pair(pair))
        })
    }
}

fn aggregate(input: impl Input, mut write: impl FnMut(Aggregate) -> Result<()>) -> Result<u64> {
    let (mut group, mut group_key) = (None, Vec::new());
    let count = input.each(|sort_key, pair| {
        let group = match &mut group {
            Some(group) if sort_key == group_key => group,
            other => {
                other.take().map(&mut write).transpose()?;
                sort_key.clone_into(&mut group_key);
                other.insert(Aggregate::new(pair.key())?)
            }
        };
        group.add(pair.value().unwrap_or_default())
    })?;
    group.map(write).transpose()?;
    Ok(count)
}
