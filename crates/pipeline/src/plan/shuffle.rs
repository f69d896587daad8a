//! The properties that stand for a job's `shuffle`, `partition-by` and `sort-by`.

use anyhow::{Result, ensure};
use job::Job;
use job::implied::{self, PARTITIONER_CLASS};
use job::properties::{
    COMPARATOR, COMPARATOR_OPTIONS, FIELD_COMPARATOR, FIELD_PARTITIONER, KEY_FIELD_SEPARATOR,
    KEY_ONLY, MAP_OUTPUT, PARTITION_FIELDS, PARTITIONER_OPTIONS, REDUCE_INPUT, REDUCE_OUTPUT,
};

use crate::language::{SortColumn, Step};

/// The last option of a secondary sort, which compares whole lines.
pub const WHOLE_LINE: &str = "-k1";

const MAP_OUTPUT_SEPARATOR: &str = "stream.map.output.field.separator";
const STREAMS: [&str; 3] = [MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT];

/// To shuffle whole lines, Hadoop is told that a line is all key, and that only its first field
/// picks the reducer.
pub fn whole_lines(job: &mut Job) {
    for stream in STREAMS {
        job.properties.set(stream, KEY_ONLY);
    }
    job.properties.set(PARTITIONER_OPTIONS, SortColumn::plain(1).option());
}

/// For a job of [`whole_lines`]. A partitioner that its step names displaces that of the first
/// field.
pub fn settle_partitioner(step: &Step, job: &mut Job) {
    if step.sets(PARTITIONER_CLASS) {
        implied::take_classes(job);
    }
    let class = job.partitioner.get_or_insert_with(|| FIELD_PARTITIONER.to_owned());
    // Options that no class reads would get a warning.
    if class != FIELD_PARTITIONER && !step.sets(PARTITIONER_OPTIONS) {
        job.properties.remove(PARTITIONER_OPTIONS);
    }
}

fn options(columns: &[SortColumn]) -> String {
    columns.iter().map(SortColumn::option).collect::<Vec<_>>().join(" ")
}

/// The columns of a secondary sort. Neither list is empty.
pub struct SecondarySort {
    partition: Vec<SortColumn>,
    order: Vec<SortColumn>,
}

impl SecondarySort {
    /// Either list may be empty, and is then taken from the other. `None` if both are.
    pub fn new(partition: Vec<SortColumn>, order: Vec<SortColumn>) -> Option<SecondarySort> {
        let order = if order.is_empty() { partition.clone() } else { order };
        let first = SortColumn::plain(order.first()?.number);
        let partition = if partition.is_empty() { vec![first] } else { partition };
        Some(SecondarySort { partition, order })
    }

    /// Whether lines that agree in the columns of the partition follow each other.
    pub fn keeps_groups_together(&self) -> bool {
        let leading = &self.order[..self.partition.len().min(self.order.len())];
        let leads = |column: &SortColumn| leading.iter().any(|it| it.number == column.number);
        self.partition.iter().all(leads)
    }

    pub fn apply(&self, step: &Step, job: &mut Job) -> Result<()> {
        let own = [PARTITIONER_CLASS, PARTITIONER_OPTIONS, PARTITION_FIELDS, COMPARATOR];
        for property in own.into_iter().chain([COMPARATOR_OPTIONS]).chain(STREAMS) {
            ensure!(
                !step.sets(property),
                "{property} would undo `partition-by` and `sort-by`; remove it"
            );
        }
        whole_lines(job);
        job.partitioner = Some(FIELD_PARTITIONER.to_owned());
        let properties = &mut job.properties;
        properties.set(PARTITIONER_OPTIONS, options(&self.partition));
        // This would overrule the options.
        properties.remove(PARTITION_FIELDS);
        properties.set(COMPARATOR, FIELD_COMPARATOR);
        // Hadoop gives a reducer the first of several keys that compare as equal in place of each
        // of them. The key is the whole line here, so no two different lines may compare as equal.
        properties.set(COMPARATOR_OPTIONS, format!("{} {WHOLE_LINE}", options(&self.order)));
        if properties.get(KEY_FIELD_SEPARATOR).is_none()
            && let Some(separator) = properties.get(MAP_OUTPUT_SEPARATOR).map(str::to_owned)
        {
            properties.set(KEY_FIELD_SEPARATOR, separator);
        }
        Ok(())
    }
}
