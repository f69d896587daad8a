//! The flags of `mr-sort`, which `mr-partition` shares.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use expr::RecordFlags;
use protocol::task;
use record::{Column, Columns, Kind};

use crate::shared::range::Range;

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to sort by, such as 2:num:desc,1 [default: the whole row, as bytes]
    #[arg(long, value_name = "COLS")]
    pub by: Option<Columns>,
    /// Cut this range of the first column's numbers evenly
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true, conflicts_with = "cuts")]
    pub range: Option<Range>,
    /// What `mr-partition cuts` wrote: a file, or a job's folder
    #[arg(long, value_name = "FILE")]
    pub cuts: Option<PathBuf>,
    #[command(flatten)]
    pub buckets: Buckets,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The columns of the key. With `--range` there is at least one, which is a number by default.
    pub fn columns(&self) -> Vec<Column> {
        let mut columns = Columns::of(&self.by).to_vec();
        if self.range.is_some() {
            if columns.is_empty() {
                columns.push(Column::at(0));
            }
            columns[0].kind.get_or_insert(Kind::Number);
        }
        columns
    }

    /// The type and direction of each column of the key, such as `1:num:desc,2`.
    ///
    /// It is stored with the cuts, which fit only keys of the same types. The columns are numbered
    /// by their place in the key, so cuts from one table can serve for another.
    pub fn key_types(&self) -> String {
        let mut types = Vec::new();
        for (place, Column { kind, descending, .. }) in self.columns().into_iter().enumerate() {
            types.push(Column { kind, descending, ..Column::at(place) });
        }
        Columns(types).to_string()
    }
}

#[derive(clap::Args)]
pub struct Buckets {
    /// The number of buckets [default: the job's reducers, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    buckets: Option<u32>,
}

impl Buckets {
    pub fn count(&self) -> u32 {
        self.buckets.or_else(reducers).unwrap_or(1)
    }

    /// Fails unless labels for `count` buckets suit both the job and the flag. Labels for any other
    /// number than that of the reducers would send rows to the wrong ones.
    pub fn check(&self, count: u32) -> Result<()> {
        if let Some(reducers) = reducers() {
            ensure!(
                reducers == count,
                "there are {count} buckets, but the job has {reducers} reducers; make them equal"
            );
        }
        ensure!(
            self.buckets.is_none_or(|given| given == count),
            "the cuts are for {count} buckets, not for as many as --buckets says"
        );
        Ok(())
    }
}

/// The number of reducers, if this is a task of a job that has any.
fn reducers() -> Option<u32> {
    task::reducers().map(|count| count as u32).filter(|&count| count > 0)
}
