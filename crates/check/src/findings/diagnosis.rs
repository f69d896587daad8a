//! Names the likely bug, from the change that had an effect, the shape of that effect, and the
//! experiments.

use local::Role;
use protocol::capabilities::Capability;
use protocol::text::excerpt;

use super::blame::{Blamed, Effect};
use crate::experiments::{Examination, Habits};
use crate::request::Dialect;
use crate::rows::Difference;
use crate::trials::SeenJob;

pub const CHANCE: &str = "Likely bug: it depends on chance, on the time, or on the order of a set. \
    A task may run twice, so seed a generator from the record, and sort what comes out of a set.";

pub const ROUNDING: &str = "Likely cause: rounding. A sum of floating-point numbers depends on their \
    order, and on how often it is printed on the way. For an exact sum, count in whole units.";

pub fn of_combiner(habits: &Habits) -> String {
    let Habits { lost_last_key, carried_state, changed_key, changed_format, .. } = habits;
    if let Some(lost) = lost_last_key {
        return format!(
            "Likely bug: the combiner loses its last key. It writes {} only if another key follows. \
             Write the last key after the loop too.",
            lost.row
        );
    }
    if let Some(rewrite) = changed_key {
        return format!(
            "Likely bug: the combiner changes the key. It reads {} and writes {}. \
             Change keys in the mapper.",
            excerpt(&rewrite.read),
            excerpt(&rewrite.written)
        );
    }
    if let Some(rewrite) = changed_format {
        return format!(
            "Likely bug: the combiner changes the format. It reads {} and writes {}. \
             It may run any number of times, so have the mapper write that format too.",
            excerpt(&rewrite.read),
            excerpt(&rewrite.written)
        );
    }
    if carried_state.is_some() {
        return "Likely bug: the combiner keeps state across keys. Reset it when the key changes."
            .into();
    }
    "Likely bug: the combiner is not associative, or the reducer counts lines where it should add \
     their values. A combiner runs any number of times, on any part of a key's values. For an \
     average, pass on the sum and the count; filter and count distinct values only in the reducer."
        .to_owned()
}

pub fn of_splits(blamed: &Blamed) -> &'static str {
    let before = blamed.before;
    let after = blamed.changed.counterpart(before).filter(|after| after.counters.is_some());
    let Some(after) = after else {
        return of_failed_grep(before).unwrap_or(
            "Likely bug: the mapper reads a header, or needs other lines from the start of its file. \
             Only the split whose mapreduce_map_input_start is 0 has them; name the columns in the code.",
        );
    };
    let more_tasks = after.map_tasks() - before.map_tasks();
    let more_lines =
        after.records_out(Role::Mapper) as i64 - before.records_out(Role::Mapper) as i64;
    let is_per_task = more_tasks > 0 && more_lines % more_tasks == 0;
    match more_lines {
        ..=-1 if is_per_task => {
            "Likely bug: the mapper takes the first line of every split for a header. \
             Only the split whose mapreduce_map_input_start is 0 has one."
        }
        ..=-1 => {
            "Likely bug: the mapper needs a header or other lines that are in another split, or it \
             loses what it still holds at its end. A mapper sees only a part of a file."
        }
        1.. if is_per_task => {
            "Likely bug: the mapper writes something once for each task, such as a header, a log line \
             or a total, and nothing merges those. A file has many mappers."
        }
        _ => {
            "Likely bug: the mapper keeps state across lines, such as a header, a line number or the \
             lines that it has seen. A mapper sees only a part of a file; leave such work to a reducer."
        }
    }
}

/// For a job that has failed, if its mapper is a bare `grep`.
pub fn of_failed_grep(job: &SeenJob) -> Option<&'static str> {
    let is_grep = job.job.mapper.as_ref().is_some_and(|mapper| mapper.program().ends_with("grep"));
    is_grep.then_some(
        "Likely bug: grep exits with 1 if a split has no match, and that fails the task. \
         Write sh -c 'grep ... || true'.",
    )
}

/// `merged` says that the plain run had several reducers and the changed one had one.
pub fn of_reducers(
    blamed: &Blamed,
    examination: &Examination,
    merged: bool,
    dialect: Dialect,
) -> String {
    let Examination { reducer, has_compound_keys, .. } = examination;
    let pin = dialect.choose("set `reducers: 1`", "pass -numReduceTasks 1");
    let difference = match &blamed.effect {
        Effect::Rows(difference) => difference,
        Effect::Failure(_) if reducer.fails_on_nothing => return FAILS_ON_NOTHING.to_owned(),
        Effect::Failure(_) => {
            return format!(
                "Likely bug: it relies on one reducer, since a key needs another that has gone \
                 elsewhere. Give both one key, or {pin}."
            );
        }
    };
    let (with_one, with_several) = match difference {
        Difference { lost, gained, .. } if merged => (gained, lost),
        Difference { lost, gained, .. } => (lost, gained),
    };
    let is_repeated = |row| blamed.before.rows.as_ref().is_some_and(|rows| rows.contains(row));
    if with_one.is_empty() && !merged && with_several.iter().all(is_repeated) && !has_compound_keys
    {
        format!(
            "Likely bug: each reducer writes a line of its own, such as a header or a log line. \
             Leave it out, or {pin}."
        )
    } else if let Some(state) = &reducer.carried_state {
        let alone = state.alone.as_ref().map_or("nothing".to_owned(), ToString::to_string);
        format!(
            "Likely bug: the reducer keeps state across keys. For one key it writes {alone}, but {} if \
             another key came before. Start each key afresh, from its first line. Only if this is a \
             running total or a rank, {pin}.",
            state.after_another
        )
    } else if *has_compound_keys {
        let partition = dialect.choose(
            "use `partition-by` and `sort-by`",
            "use -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner with its options",
        );
        format!(
            "Likely bug: the reducer groups by a part of the key, but the whole key picks the reducer, \
             so a group is torn apart. The key is the text before the first tab. Put a tab after the \
             group, or for a secondary sort {partition}. If it relies on one reducer for all keys, {pin}."
        )
    } else {
        format!(
            "Likely bug: it relies on one reducer, as a total, a top list or a share of all does, but a \
             reducer sees only some keys. Merge the parts in one more job, or {pin}."
        )
    }
}

pub const FAILS_ON_NOTHING: &str = "Likely bug: the reducer fails on empty input. A reducer that gets \
    no key still runs, so have it write nothing then.";

pub fn of_order(dialect: Dialect) -> String {
    let sort = dialect.choose("with `sort-by`", "by a secondary sort");
    format!(
        "Likely bug: the reducer relies on the order of a key's values, as when it takes the first or \
         the last, joins them, writes a dict of them, or breaks no tie. They come in no order. Sort them in the reducer, or {sort}."
    )
}

/// Names the promise or the declaration that does not hold, and says what it claims.
pub fn of_capability(capability: Capability, job: &SeenJob) -> String {
    let claim = match capability {
        Capability::Raw => "the mapper takes CRLF and CR as line endings",
        Capability::Packed => "the mapper does not care which file a line is from",
        Capability::Framed => "the mapper reads frames, and treats each file as it would alone",
        Capability::Stored => "the mapper reads its split from a file on stdin",
        Capability::Direct => "the last command ends each line with LF, and writes no CR",
        Capability::Divisible => "the reducer's rows for a key depend on no other key",
        Capability::Runs => "the tasks sort and merge their own runs",
        _ => "the order of the last command's lines means nothing",
    };
    let property = capability.property();
    if job.job.properties.flag(property) == Some(true) {
        format!("The promise {property} is false. It says that {claim}. Remove it.")
    } else {
        format!(
            "The declared capability `{}` is false. It says that {claim}. \
             Correct the program, or set {property} to false.",
            capability.name()
        )
    }
}
