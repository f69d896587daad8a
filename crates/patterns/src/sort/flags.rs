//! The flags of `mr-sort`, which `mr-partition` shares.

use std::path::PathBuf;

use expr::RecordFlags;
use record::{Column, Columns, Kind};

use crate::shared::range::Range;
use crate::shared::sample_sort::buckets::Buckets;
use crate::shared::sample_sort::sizing::Sizing;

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
    pub sizing: Sizing,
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
