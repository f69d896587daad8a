//! Group by. Two kinds of line are on the wire:
//!
//! ```text
//! key<TAB>#<aggregate><SEPARATOR>value    one value of a count-distinct
//! key<TAB>=state<TAB>state...             the partial state of every aggregate
//! ```
//!
//! They may reach a reducer in any order, so the job also works under Hadoop's default flags.

mod accumulator;
mod aggregate;
mod map;
mod reduce;
pub(crate) mod states;
mod values;

use anyhow::Result;
use protocol::{Input, Output};
use record::{Column, Columns, Reading};

pub use aggregate::Aggregates;

use crate::Role;

const VALUE_MARK: u8 = b'#';
const STATES_MARK: u8 = b'=';

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to group by, such as time:hour,status [default: one group of all rows]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    /// count, or FUNCTION:COL with count, sum, avg, min, max, var, stddev, count-distinct or approx-distinct
    #[arg(long, value_name = "LIST", default_value = "count")]
    agg: Aggregates,
    #[command(flatten)]
    reading: Reading,
}

impl Flags {
    fn used(&self) -> Vec<Column> {
        Columns::of(&self.key).iter().chain(self.agg.columns()).cloned().collect()
    }
}

pub fn run(role: &Role<Flags>, input: &mut Input, output: &mut Output) -> Result<()> {
    match role {
        Role::Map(flags) => map::run(flags, input, output),
        Role::Combine(flags) => reduce::combine(flags, input, output),
        Role::Reduce(flags) => reduce::finish(flags, input, output),
    }
}
