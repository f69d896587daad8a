//! The flags of `mr-topk`.

use expr::RecordFlags;
use record::{Column, Columns};

#[derive(clap::Args)]
pub struct Flags {
    /// The column to rank by, read as numbers unless it is typed
    #[arg(long, value_name = "COL", default_value = "1")]
    pub by: Column,
    /// Keep K rows of each group that these columns make
    #[arg(long, value_name = "COLS")]
    per: Option<Columns>,
    /// How many rows to keep
    #[arg(short, long, value_parser = clap::value_parser!(u64).range(1..))]
    pub k: u64,
    /// Keep the smallest, not the largest
    #[arg(long)]
    pub smallest: bool,
    /// Break ties column by column, not by the row's bytes; they differ only at control characters
    #[arg(long)]
    pub ties_by_column: bool,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The columns of a group. There are none if all rows are one.
    pub fn per(&self) -> &[Column] {
        Columns::of(&self.per)
    }

    pub fn used_columns(&self) -> Vec<Column> {
        self.per().iter().chain([&self.by]).cloned().collect()
    }

    /// The column, in the direction that puts the best value first. A `:desc` on it swaps what
    /// counts as largest and smallest.
    pub fn best_first(&self) -> Column {
        let descending = if self.smallest { self.by.descending } else { !self.by.descending };
        Column { descending, ..self.by.clone() }
    }
}
