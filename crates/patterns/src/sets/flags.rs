//! The flags of `mr-sets`: those that every role takes, and what each role adds to them.

use anyhow::Result;
use record::Column;

use crate::shared::sides::{Listings, PairedColumns, Readings, Side, WhichSide};

/// The flags that every role takes.
#[derive(clap::Args)]
pub struct Flags {
    /// The columns to compare: of both sides, or of the left and the right [default: the whole row]
    #[arg(long, value_name = "COLS[=COLS]")]
    key: Option<PairedColumns>,
    #[command(flatten)]
    pub readings: Readings,
}

impl Flags {
    /// The key columns of one side. There are none if whole rows are compared.
    pub fn key(&self, side: Side) -> Result<Vec<Column>> {
        self.key_under(side, &self.readings)
    }

    /// As [`Self::key`], with the types that the columns have under other `readings`.
    pub fn key_under(&self, side: Side, readings: &Readings) -> Result<Vec<Column>> {
        match &self.key {
            Some(key) => key.of(side, readings, "--key"),
            None => Ok(Vec::new()),
        }
    }
}

#[derive(clap::Args)]
pub struct MapFlags {
    #[command(flatten)]
    pub which_side: WhichSide,
    #[command(flatten)]
    pub sets: Flags,
}

#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Operation {
    /// Those that the right side has too
    Intersect,
    /// Those that the right side lacks
    Except,
}

#[derive(clap::Args)]
pub struct ReduceFlags {
    /// Which of the left side's keys to write
    #[arg(value_enum)]
    pub operation: Operation,
    #[command(flatten)]
    pub sets: Flags,
}

#[derive(clap::Args)]
pub struct PlanFlags {
    #[command(flatten)]
    pub listings: Listings,
    #[command(flatten)]
    pub sets: Flags,
}
