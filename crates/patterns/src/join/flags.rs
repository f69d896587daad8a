//! The flags of `mr-join`: those that every role takes, and what some roles add to them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use record::{Column, Columns, Reading};

use super::kind::JoinType;
use super::selection::Pick;
use super::strategy::Strategy;
use crate::shared::bloom::{Size, parse_rate};
use crate::shared::sample_sort::sizing::Sizing;
use crate::shared::sides::{Listings, PairedColumns, Readings, Side, WhichSide};

/// The flags that every role takes.
#[derive(clap::Args)]
pub struct Flags {
    /// The key columns: of both sides, or of the left and of the right
    #[arg(long, value_name = "COLS[=COLS]")]
    on: PairedColumns,
    /// Which rows the result has
    #[arg(long = "type", value_name = "T", value_enum, default_value_t)]
    pub kind: JoinType,
    /// The columns of the result, each as left.COL or right.COL [default: all of both rows]
    #[arg(long, value_name = "COLS")]
    select: Option<Columns>,
    /// The side that is held in memory, or whose keys are shipped
    #[arg(long, value_name = "SIDE", value_enum, default_value = "right")]
    pub small: Side,
    /// How many empty fields stand for a missing left row [default: as many as the first has]
    #[arg(long, value_name = "N")]
    left_width: Option<u16>,
    /// The same for a right row
    #[arg(long, value_name = "N")]
    right_width: Option<u16>,
    /// For `map` and `reduce`: shuffle many rows in each line
    #[arg(long)]
    pub packets: bool,
    #[command(flatten)]
    pub sizing: Sizing,
    #[command(flatten)]
    readings: Readings,
}

impl Flags {
    pub fn reading(&self, side: Side) -> &Reading {
        &self.readings[side]
    }

    /// The number of fields of a side's rows, if the user or the plan has given it.
    pub fn width(&self, side: Side) -> Option<usize> {
        let width = match side {
            Side::Left => self.left_width,
            Side::Right => self.right_width,
        };
        width.map(usize::from)
    }

    /// `--select` as it is written. A plan also takes the result's names in it.
    pub fn selected(&self) -> &[Column] {
        Columns::of(&self.select)
    }

    /// The columns of `--select`, for a task.
    pub fn picks(&self) -> Result<Option<Vec<Pick>>> {
        let pick = |column: &Column| {
            Pick::parse(column)?.with_context(|| {
                format!("--select {column}: a task sees one side, so write left.{column} or right.{column}")
            })
        };
        self.select.as_ref().map(|columns| columns.0.iter().map(pick).collect()).transpose()
    }

    /// The number of fields that a side gives to each row of the result, if that is known.
    pub fn width_in_result(&self, side: Side) -> Result<Option<usize>> {
        Ok(match self.picks()? {
            Some(picks) => Some(picks.iter().filter(|pick| pick.side == side).count()),
            None if self.kind.shows(side) => self.width(side),
            None => Some(0),
        })
    }

    /// The key columns of one side. A `:desc` is dropped, since a join's result has no order.
    pub fn key(&self, side: Side) -> Result<Vec<Column>> {
        let columns = self.on.of(side, &self.readings, "--on")?;
        Ok(columns.into_iter().map(|column| Column { descending: false, ..column }).collect())
    }
}

#[derive(clap::Args)]
pub struct MapFlags {
    #[command(flatten)]
    pub which_side: WhichSide,
    /// Drop the other side's rows unless their key is among those that `mr-join keys` wrote
    #[arg(long, value_name = "FILE")]
    pub keys: Option<PathBuf>,
    /// The same with what `mr-join bloom` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "keys")]
    pub bloom: Option<PathBuf>,
    /// What the small side turned out to need, if it was meant to be held
    #[arg(long, default_value_t = 0, hide = true)]
    pub table_bytes: u64,
    #[command(flatten)]
    pub join: Flags,
}

#[derive(clap::Args)]
pub struct ReplicatedFlags {
    /// What `mr-join small` wrote: a file, or a job's folder
    pub table: PathBuf,
    /// The bad rows that it skipped
    #[arg(long, default_value_t = 0, hide = true)]
    pub earlier_bad_rows: u32,
    #[command(flatten)]
    pub join: Flags,
}

#[derive(clap::Args)]
pub struct BloomFlags {
    #[command(flatten)]
    pub size: Size,
    /// Let more keys pass rather than make the filter larger than this
    #[arg(long, value_name = "BYTES", default_value_t = u64::MAX, hide_default_value = true)]
    pub room: u64,
    #[command(flatten)]
    pub join: Flags,
}

#[derive(clap::Args)]
pub struct PlanFlags {
    #[command(flatten)]
    pub listings: Listings,
    /// [default: the one that is likely to be fastest]
    #[arg(long, value_enum)]
    pub strategy: Option<Strategy>,
    /// About how many mappers would each load the small side
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub tasks: u32,
    /// The keys that a Bloom filter is for [default: a job counts them]
    #[arg(long, value_name = "N")]
    pub capacity: Option<u64>,
    // The plan only parses this, so that a mistake in it is found before a job starts.
    /// The share of other keys that such a filter may let pass
    #[arg(long, value_name = "P", value_parser = parse_rate, allow_hyphen_values = true)]
    error_rate: Option<f64>,
    #[command(flatten)]
    pub join: Flags,
}
