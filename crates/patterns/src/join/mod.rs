//! Joins. A mapper can hold the small side ([`replicated`]), or both sides are shuffled by key
//! ([`repartition`]), perhaps less the rows that a [`summary`] of the small side rules out.

mod kind;
pub mod plan;
pub mod repartition;
pub mod replicated;
mod rows;
pub mod summary;

use std::io;

use anyhow::Result;
use protocol::{Output, report, task};
use record::{BAD_ROWS, Column, Reading};

use crate::shared::sides::{PairedColumns, Readings, Side};
use kind::JoinType;

#[derive(clap::Args)]
pub struct Flags {
    /// The key columns: of both sides, or of the left and of the right
    #[arg(long, value_name = "COLS[=COLS]")]
    on: PairedColumns,
    /// Which rows the result has
    #[arg(long = "type", value_name = "T", value_enum, default_value_t)]
    kind: JoinType,
    /// The side that is held in memory, or whose keys are shipped
    #[arg(long, value_name = "SIDE", value_enum, default_value = "right")]
    small: Side,
    /// How many empty fields stand for a missing left row [default: as many as the first has]
    #[arg(long, value_name = "N")]
    left_width: Option<u16>,
    /// The same for a right row
    #[arg(long, value_name = "N")]
    right_width: Option<u16>,
    #[command(flatten)]
    readings: Readings,
}

impl Flags {
    fn reading(&self, side: Side) -> &Reading {
        &self.readings[side]
    }

    fn width(&self, side: Side) -> Option<usize> {
        [self.left_width, self.right_width][side as usize].map(usize::from)
    }

    /// The key columns of one side. The order of keys means nothing to a join.
    fn key(&self, side: Side) -> Result<Vec<Column>> {
        let columns = self.on.of(side, &self.readings, "--on")?;
        Ok(columns.into_iter().map(|column| Column { descending: false, ..column }).collect())
    }
}

/// Writes a row that matched nothing, with empty fields for the other side if it is shown.
fn write_alone(output: &mut Output, side: Side, row: &[u8], padding: &[u8]) -> io::Result<()> {
    let (first, second) = if side == Side::Left { (row, padding) } else { (padding, row) };
    output.together([first, second, b"\n"])
}

/// `--max-bad` is for both sides together, though they may be read by different jobs.
fn carry_bad_rows(count: u32) {
    if count > 0 && task::partition() == Some(0) {
        report::counter("Records", BAD_ROWS, count.into());
    }
}
