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
mod plan;
mod reduce;
pub(crate) mod states;
mod values;

use std::process::ExitCode;

use record::{Column, Columns, Reading};

pub use aggregate::Aggregates;

use crate::shared::role::Role;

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

pub fn run(role: &Role<Flags>) -> ExitCode {
    match role {
        Role::Map(flags) => protocol::run(|input, output| map::run(flags, input, output)),
        Role::Combine(flags) => {
            protocol::run(|input, output| reduce::combine(flags, input, output))
        }
        Role::Reduce(flags) => protocol::run(|input, output| reduce::finish(flags, input, output)),
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
