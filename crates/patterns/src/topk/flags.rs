//! The flags of `mr-topk`.

use expr::RecordFlags;
use record::Column;

#[derive(clap::Args)]
pub struct Flags {
    /// The column to rank by, read as numbers unless it is typed
    #[arg(long, value_name = "COL", default_value = "1")]
    pub by: Column,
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
    /// The column, in the direction that puts the best value first. A `:desc` on it swaps what
    /// counts as largest and smallest.
    pub fn best_first(&self) -> Column {
        let descending = if self.smallest { self.by.descending } else { !self.by.descending };
        Column { descending, ..self.by.clone() }
    }
}
