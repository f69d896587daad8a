//! The flags of `mr-groupby`, which all of its roles take.

use expr::RecordFlags;
use record::{Column, Columns};

use super::aggregate::Aggregates;

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to group by, such as time:hour,status [default: one group of all rows]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    /// count, or FUNCTION:COL with count, sum, avg, min, max, median, p95 or the like, mode, values,
    /// var, stddev, count-distinct or approx-distinct; NAME= before one names it
    #[arg(long = "agg", value_name = "LIST", default_value = "count")]
    pub aggregates: Aggregates,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The columns of the key. There are none if all rows are one group.
    pub fn key(&self) -> &[Column] {
        Columns::of(&self.key)
    }

    /// The columns of the key and those of the aggregates.
    pub fn used_columns(&self) -> Vec<Column> {
        self.key().iter().chain(self.aggregates.columns()).cloned().collect()
    }
}
