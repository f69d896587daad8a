//! The flags of `mr-bloom`.

use std::path::PathBuf;

use expr::RecordFlags;
use record::{Column, Columns};

use crate::shared::bloom::Size;

/// The flags of the roles that build a filter from a table.
#[derive(clap::Args)]
pub struct Flags {
    /// The columns of the key [default: the whole row]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    #[command(flatten)]
    pub size: Size,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The columns of the key, or none for the whole row. A `:desc` is dropped, since it would
    /// change the bytes that are hashed, and a filter has no order.
    pub fn key(&self) -> Vec<Column> {
        let ascending = |column: &Column| Column { descending: false, ..column.clone() };
        Columns::of(&self.key).iter().map(ascending).collect()
    }
}

/// The flags of `mr-bloom test`.
#[derive(clap::Args)]
pub struct TestFlags {
    /// A file, or an output folder
    pub filter: PathBuf,
    /// The columns of the key [default: the whole line]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    /// Pass the lines whose key is certainly not in the filter
    #[arg(long)]
    pub invert: bool,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl TestFlags {
    /// The columns of the key as the user gave them. The filter supplies their types.
    pub fn key(&self) -> &[Column] {
        Columns::of(&self.key)
    }
}
