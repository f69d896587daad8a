//! What may differ from one run of a job to another.

use protocol::capabilities::Capability;

use super::hooks::{CombinerRuns, Trial, ValueOrder};
use super::seen::{Seen, SeenJob};
use crate::request::Kind;

const SPLITS_PER_FILE: u64 = 5;
/// More keys than this hardly ever go all to one reducer.
const FEW_KEYS: usize = 8;

pub struct Change {
    /// Words that follow "the answer changes". No two changes have the same.
    pub name: &'static str,
    /// What it means if the answer does change. `None` is for a false capability, which cannot be
    /// meant.
    pub kind: Option<Kind>,
    pub trial: Trial,
    /// How many reducers a job gets if it pins none.
    pub reducers: u32,
    /// Whether a job that pins several reducers gets only one.
    pub merges_reducers: bool,
    pub ships_mentioned_files: bool,
    /// Whether tasks get the user's variables, as they would not on a cluster.
    pub has_own_variables: bool,
    /// Whether the change makes any difference to how these jobs run.
    pub applies: fn(&Seen) -> bool,
    /// The earlier changes that this one includes. If one of them altered the answer, this
    /// would say nothing new, and its advice would be wrong.
    pub is_implied_by: &'static [&'static Change],
}

impl PartialEq for Change {
    fn eq(&self, other: &Change) -> bool {
        self.name == other.name
    }
}

impl Change {
    pub fn leaves_out_combiner(&self) -> bool {
        self.trial.combiner_runs == CombinerRuns::Never
    }

    /// Whether it changes the order in which numbers are added, and nothing that a job could read.
    pub fn may_round(&self) -> bool {
        matches!(self.kind, Some(Kind::Combiner | Kind::Splits | Kind::Reducers | Kind::Order))
    }
}

/// The changes, in the order in which they are tried.
pub const CHANGES: [&Change; 13] = [
    &PLAIN,
    &WITH_MENTIONED_FILES,
    &WITH_OWN_VARIABLES,
    &NO_COMBINER,
    &COMBINER_TWICE,
    &MANY_SPLITS,
    &COMBINER_ON_MANY_SPLITS,
    &SEVERAL_REDUCERS,
    &FEW_REDUCERS,
    &ONE_REDUCER,
    &REVERSED,
    &SHUFFLED,
    &WITH_CAPABILITIES,
];

/// No change at all. It is the baseline, and when run again it finds what depends on chance.
pub const PLAIN: Change = Change {
    name: "from one run to the next",
    kind: Some(Kind::Chance),
    trial: Trial {
        splits_per_file: 1,
        combiner_runs: CombinerRuns::Once,
        value_order: ValueOrder::AsWritten,
        capabilities: &[],
    },
    reducers: 1,
    merges_reducers: false,
    ships_mentioned_files: false,
    has_own_variables: false,
    applies: |_| true,
    is_implied_by: &[],
};

pub const WITH_MENTIONED_FILES: Change = Change {
    name: "with the files that it names but does not ship",
    kind: Some(Kind::Files),
    ships_mentioned_files: true,
    applies: |seen| seen.any(|job| !job.mentioned.relative.is_empty()),
    ..PLAIN
};

pub const WITH_OWN_VARIABLES: Change = Change {
    name: "with your own environment, which a cluster's tasks lack",
    kind: Some(Kind::Environment),
    has_own_variables: true,
    applies: |seen| seen.any(SeenJob::is_users),
    ..PLAIN
};

pub const NO_COMBINER: Change = Change {
    name: "with the combiner run 0 times",
    kind: Some(Kind::Combiner),
    trial: Trial { combiner_runs: CombinerRuns::Never, ..PLAIN.trial },
    applies: |seen| seen.any(SeenJob::has_combiner),
    ..PLAIN
};

const COMBINER_TWICE: Change = Change {
    name: "with the combiner run 2 times, first on uneven parts",
    trial: Trial { combiner_runs: CombinerRuns::Twice, ..PLAIN.trial },
    is_implied_by: &[&NO_COMBINER],
    ..NO_COMBINER
};

/// The combiner is left out, so that only the mapper can be to blame.
const MANY_SPLITS: Change = Change {
    name: "with many splits",
    kind: Some(Kind::Splits),
    trial: Trial { splits_per_file: SPLITS_PER_FILE, ..NO_COMBINER.trial },
    is_implied_by: &[&NO_COMBINER],
    ..PLAIN
};

const COMBINER_ON_MANY_SPLITS: Change = Change {
    name: "with the combiner run on each of many splits",
    trial: Trial { splits_per_file: SPLITS_PER_FILE, ..PLAIN.trial },
    is_implied_by: &[&COMBINER_TWICE, &MANY_SPLITS],
    ..NO_COMBINER
};

pub const SEVERAL_REDUCERS: Change = Change {
    name: "with several reducers",
    kind: Some(Kind::Reducers),
    reducers: 7,
    applies: has_reducer,
    ..PLAIN
};

/// A few keys may happen to share one reducer of seven.
const FEW_REDUCERS: Change = Change {
    name: "with three reducers",
    reducers: 3,
    applies: |seen| seen.any(has_few_keys),
    is_implied_by: &[&SEVERAL_REDUCERS],
    ..SEVERAL_REDUCERS
};

const ONE_REDUCER: Change = Change {
    name: "with one reducer in place of several",
    kind: Some(Kind::Reducers),
    merges_reducers: true,
    applies: |seen| seen.any(|job| job.is_users() && job.reducers() > 1),
    ..PLAIN
};

/// The combiner is left out, since it would leave one value of each key to reorder.
const REVERSED: Change = Change {
    name: "with each key's values reversed",
    kind: Some(Kind::Order),
    trial: Trial { value_order: ValueOrder::Reversed, ..NO_COMBINER.trial },
    applies: has_reducer,
    is_implied_by: &[&NO_COMBINER],
    ..PLAIN
};

const SHUFFLED: Change = Change {
    name: "with each key's values shuffled",
    trial: Trial { value_order: ValueOrder::Shuffled, ..REVERSED.trial },
    is_implied_by: &[&REVERSED],
    ..REVERSED
};

/// The path that a real run takes here. Files that share a task also share a run of the combiner,
/// and their values may change places.
const WITH_CAPABILITIES: Change = Change {
    name: "with the capabilities that a run on this machine uses",
    kind: None,
    trial: Trial { capabilities: Capability::ALL, ..PLAIN.trial },
    applies: |seen| seen.any(|job| !job.capabilities.is_empty()),
    is_implied_by: &[&COMBINER_ON_MANY_SPLITS, &REVERSED],
    ..PLAIN
};

fn has_few_keys(job: &SeenJob) -> bool {
    (2..=FEW_KEYS).contains(&job.examination.reducer.keys)
}

fn has_reducer(seen: &Seen) -> bool {
    seen.any(|job| job.reducers() > 0)
}
