//! Joins. A mapper can hold the small side ([`replicated`]), or both sides are shuffled by key
//! ([`repartition`]), perhaps less the rows that a [`summary`] of the small side rules out.

pub mod plan;
pub mod repartition;
pub mod replicated;
mod rows;
mod sides;
pub mod summary;

use std::io;

use anyhow::{Result, ensure};
use protocol::{Output, report, task};
use record::{BAD_ROWS, Column, Kind, Layout, Reading};

use sides::{JoinType, On, Readings, Side};

#[derive(clap::Args)]
#[command(
    after_help = "Each flag under Records also comes for one side, as in --left-format and --right-where."
)]
pub struct Flags {
    /// The key columns: of both sides, or of the left and of the right
    #[arg(long, value_name = "COLS[=COLS]")]
    on: On,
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
        &self.readings.0[side as usize]
    }

    fn width(&self, side: Side) -> Option<usize> {
        [self.left_width, self.right_width][side as usize].map(usize::from)
    }

    /// A type that either side gives a column holds for both, or equal values would not match.
    fn key(&self, side: Side) -> Result<Vec<Column>> {
        let layouts = [
            Layout::new(self.reading(Side::Left), &[])?,
            Layout::new(self.reading(Side::Right), &[])?,
        ];
        let unify = |(left, right): (&Column, &Column)| {
            ensure!(
                left.kind
                    .zip(right.kind)
                    .is_none_or(|(a, b)| std::mem::discriminant(&a) == std::mem::discriminant(&b)),
                "--on compares {left} with {right}; give both the same type"
            );
            let implied = layouts[1].type_of(right, layouts[0].type_of(left, Kind::Text).kind).kind;
            let (own, other) = if side == Side::Left { (left, right) } else { (right, left) };
            Ok(Column { kind: own.kind.or(other.kind).or(Some(implied)), ..own.clone() })
        };
        self.on.0[0].iter().zip(&self.on.0[1]).map(unify).collect()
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
