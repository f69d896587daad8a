//! Refuses a job that Hadoop would fail for the Java types of its keys or values.
//!
//! Hadoop's shuffle is typed. The job declares one class for the keys of its map output and one for
//! the values, mostly by implication, and fails on the first pair that has another. Our shuffle
//! would take such pairs, and a job that works here would then fail on a cluster.

use anyhow::{Result, ensure};
use job::Properties;
use job::properties::{MAP_OUTPUT, REDUCE_OUTPUT};

use super::classes::{Class, Worker};
use super::stage::Stage;
use super::support::{KEY_CLASSES, TEXT};

/// Checks a job that has reducers. Without them there is no shuffle, and no type matters.
pub fn check_types(
    properties: &Properties,
    mapper: &Stage,
    combiner: Option<&Stage>,
    reducer: &Stage,
    keys_are_offsets: bool,
) -> Result<()> {
    let job = Declarations { properties, mapper, reducer };
    if keys_are_offsets {
        let needs_text =
            job.declares_text_keys() || reads_keys(reducer) || combiner.is_some_and(reads_keys);
        ensure!(
            !needs_text,
            "type mismatch in the mapper's keys: the identity mapper passes byte offsets, \
             but the job needs text; use -mapper cat, or -inputformat KeyValueTextInputFormat"
        );
    } else {
        ensure!(
            job.declares_text_keys(),
            "type mismatch in the mapper's keys: they are text, but Hadoop expects offsets; \
             add -D {}={TEXT}",
            KEY_CLASSES[0]
        );
    }
    job.check_values(mapper)?;
    // The identity writes the types that it reads.
    if let Some(combiner) = combiner.filter(|combiner| reads_keys(combiner)) {
        job.check_values(combiner)?;
    }
    for stage in combiner.into_iter().chain([reducer]) {
        ensure!(
            !(job.declares_null_values() && reads_values(stage)),
            "type mismatch in the {}'s values: its class needs text, but keyonlytext gives none",
            stage.role
        );
    }
    Ok(())
}

/// The parts of a job from which Hadoop Streaming takes the types of its shuffle.
struct Declarations<'a> {
    properties: &'a Properties,
    mapper: &'a Stage<'a>,
    reducer: &'a Stage<'a>,
}

impl Declarations<'_> {
    /// Whether the declared keys are text. Otherwise they are offsets, which is Hadoop's default.
    fn declares_text_keys(&self) -> bool {
        let key_class = KEY_CLASSES.iter().find_map(|name| self.properties.get(name));
        self.declares_stream(self.mapper, MAP_OUTPUT)
            || self.declares_stream(self.reducer, REDUCE_OUTPUT)
            || key_class == Some(TEXT)
    }

    /// Whether the declared values are null. If the mapper declares no types, the reducer's count.
    fn declares_null_values(&self) -> bool {
        if self.declares_stream(self.mapper, MAP_OUTPUT) {
            self.mapper.output.is_key_only()
        } else {
            self.reducer.output.is_key_only()
        }
    }

    /// A stage declares the types of its output by being a command, or by naming an -io mode.
    fn declares_stream(&self, stage: &Stage, stream: &str) -> bool {
        stage.worker.command().is_some() || self.properties.is_given(stream)
    }

    /// Checks the values that a mapper or a combiner writes to the shuffle.
    fn check_values(&self, stage: &Stage) -> Result<()> {
        let writes_null = stage.worker.command().is_some() && stage.output.is_key_only();
        ensure!(
            writes_null == self.declares_null_values(),
            "type mismatch in the {}'s values: keyonlytext must hold for all of {MAP_OUTPUT}, \
             stream.reduce.input and {REDUCE_OUTPUT} or for none, and only for commands",
            stage.role
        );
        Ok(())
    }
}

/// Whether a stage reads its keys as text. Only the identity takes keys of any type.
fn reads_keys(stage: &Stage) -> bool {
    !matches!(stage.worker, Worker::Class(Class::Identity))
}

/// Whether a stage reads its values as text. A command reads `(null)` where there is none.
fn reads_values(stage: &Stage) -> bool {
    reads_keys(stage) && stage.worker.command().is_none()
}
