//! Picks the strategy of a join, from estimates of what the conditions leave of each side.
//!
//! The first of these that applies is taken:
//!
//! 1. A replicated join, if a side that may be held fits in the mappers and is worth loading there.
//! 2. A semi-join reduction, if the conditions remove most of the small side. Most rows of the
//!    other side are then likely to have lost their partner.
//! 3. A repartition join, which always works.

use protocol::text::human_size;
use record::Column;
use record::probe::{self, Probed};

use super::hash_table;
use super::kind::JoinType;
use crate::shared::sides::{PerSide, Side};

/// The length that is assumed for a key, which the sample does not measure.
const TYPICAL_KEY_BYTES: usize = 8;
/// Any shuffle at all costs more than it does to load a table of this size in every mapper.
const ALWAYS_WORTH_HOLDING: f64 = (16 << 20) as f64;
/// To shuffle one byte costs about as much as to load this many into a mapper's table.
const SHUFFLE_COST: f64 = 4.0;
/// A semi-join reduction is worth its extra job if less than this share of the small side is left.
const REDUCTION_SHARE: f64 = 0.5;
/// Up to this many exact keys stay in the cache, as a Bloom filter would.
const MOST_EXACT_KEYS: f64 = 100_000.0;
/// The memory that a mapper must have for each exact key. It is generous, since the number of keys
/// is only an estimate.
const ROOM_PER_EXACT_KEY: f64 = 256.0;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    Replicated,
    Repartition,
    Semi,
    Bloom,
}

/// What is likely to be left of one side after its conditions.
#[derive(Clone, Copy)]
pub struct Estimate {
    /// The share of its rows that is left, from 0 to 1.
    share: f64,
    pub rows: f64,
    /// The memory that those rows would take in a mapper's hash table.
    table_bytes: f64,
}

impl Estimate {
    /// Extrapolates from the start of the side's files. The result has its `selected` columns, or
    /// else its whole rows.
    pub fn of(probed: &Probed, selected: Option<&[Column]>) -> Estimate {
        let probe::Estimate { share, row_bytes } = probe::Estimate::of(probed);
        let rows = share * probed.bytes as f64 / row_bytes;
        let held_bytes = match selected {
            None => row_bytes,
            Some([]) => 0.0,
            Some(columns) => probed.sample(columns).row_bytes().unwrap_or(row_bytes),
        };
        let table_bytes =
            rows * hash_table::bytes_for_row(TYPICAL_KEY_BYTES, held_bytes as usize) as f64;
        Estimate { share, rows, table_bytes }
    }
}

pub struct Choice {
    pub strategy: Strategy,
    /// What the user is told, such as "replicated, since ...".
    pub reason: String,
}

/// All that the choice depends on.
pub struct Planner {
    pub kind: JoinType,
    pub estimates: PerSide<Estimate>,
    /// The size of both sides before their conditions, which stands for the size of a shuffle.
    pub input_bytes: u64,
    /// The memory that a mapper has for its data.
    pub room: usize,
    /// The memory that the small side may take. It is more where mappers share one copy.
    pub table_room: usize,
    /// About how many copies of the small side would be loaded.
    pub copies: u32,
}

impl Planner {
    /// The strategy that is likely to be fastest.
    pub fn choose(&self) -> Choice {
        self.replicated().or_else(|| self.reduction()).unwrap_or_else(|| self.repartition())
    }

    /// The side that this strategy holds, or whose keys it ships.
    pub fn small_side(&self, strategy: Strategy) -> Side {
        match self.side_to_hold() {
            Some(side) if strategy == Strategy::Replicated => side,
            _ => self.smaller_side(),
        }
    }

    fn replicated(&self) -> Option<Choice> {
        let side = self.side_to_hold()?;
        let table_bytes = self.estimates[side].table_bytes;
        let fits = table_bytes <= self.table_room as f64;
        let loading_cost = table_bytes * f64::from(self.copies);
        let shuffling_cost = SHUFFLE_COST * self.input_bytes as f64;
        let is_worth_it = table_bytes <= ALWAYS_WORTH_HOLDING || loading_cost <= shuffling_cost;
        if !fits || !is_worth_it {
            return None;
        }
        let reason = format!("replicated, since {} fits in memory", self.sized(side));
        Some(Choice { strategy: Strategy::Replicated, reason })
    }

    fn reduction(&self) -> Option<Choice> {
        let small = self.smaller_side();
        let Estimate { share, rows, .. } = self.estimates[small];
        if share >= REDUCTION_SHARE || self.kind.keeps_unmatched(small.other()) {
            return None;
        }
        let kept = format!("about {:.0}% of the {} side is left", 100.0 * share, small.name());
        if rows <= MOST_EXACT_KEYS.min(self.room as f64 / ROOM_PER_EXACT_KEY) {
            let reason = format!("semi, since {kept}, and its keys are few enough to ship");
            Some(Choice { strategy: Strategy::Semi, reason })
        } else {
            let reason = format!("bloom, since {kept}, but with too many keys to ship");
            Some(Choice { strategy: Strategy::Bloom, reason })
        }
    }

    fn repartition(&self) -> Choice {
        let cause = match self.side_to_hold() {
            Some(side) => format!("{} is too large for every mapper to hold", self.sized(side)),
            None => "a full join keeps the rows of both sides".to_owned(),
        };
        Choice { strategy: Strategy::Repartition, reason: format!("repartition, since {cause}") }
    }

    /// The side that would take less memory. A tie goes to the right side.
    fn smaller_side(&self) -> Side {
        let PerSide { left, right } = self.estimates;
        if left.table_bytes < right.table_bytes { Side::Left } else { Side::Right }
    }

    /// The smaller of the sides that the join's type lets a mapper hold. A full join has none.
    fn side_to_hold(&self) -> Option<Side> {
        let smaller = self.smaller_side();
        [smaller, smaller.other()].into_iter().find(|&side| self.kind.can_hold(side))
    }

    /// A side with its size, for a message.
    fn sized(&self, side: Side) -> String {
        let size = human_size(self.estimates[side].table_bytes as u64);
        format!("the {} side (about {size})", side.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A join of 10 GB on the left with a right side of which this much is left, at 100 bytes a
    /// row. Each of its 8 mappers has 1 GB.
    fn planner(kind: JoinType, share: f64, rows: f64) -> Planner {
        let left = Estimate { share: 1.0, rows: 1e8, table_bytes: 1e10 };
        let right = Estimate { share, rows, table_bytes: 100.0 * rows };
        let estimates = PerSide { left, right };
        Planner {
            kind,
            estimates,
            input_bytes: 10_000_000_000,
            room: 1_000_000_000,
            table_room: 1_000_000_000,
            copies: 8,
        }
    }

    #[test]
    fn a_side_is_held_if_it_fits_and_few_mappers_load_it() {
        let few = planner(JoinType::Inner, 1.0, 1e6);
        assert_eq!(few.choose().strategy, Strategy::Replicated);
        assert_eq!(Planner { copies: 1000, ..few }.choose().strategy, Strategy::Repartition);
        assert_eq!(planner(JoinType::Inner, 1.0, 2e7).choose().strategy, Strategy::Repartition);
    }

    #[test]
    fn a_side_that_cannot_be_held_still_reduces_the_other() {
        let choice = |kind, rows| planner(kind, 0.1, rows).choose().strategy;
        assert_eq!(choice(JoinType::Right, 1e4), Strategy::Semi);
        assert_eq!(choice(JoinType::Right, 1e6), Strategy::Bloom);
        // Every left row is wanted here, so none may be dropped early.
        assert_eq!(choice(JoinType::Full, 1e4), Strategy::Repartition);
    }
}
