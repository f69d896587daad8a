//! What may differ from one run of a job to another, and what it means if that changes the answer.

use local::shown;
use protocol::capabilities::Capability;

use crate::seen::{Seen, SeenJob};
use crate::trial::{CombinerRuns, Trial, ValueOrder};

const SPLITS_PER_FILE: u64 = 5;
const REDUCERS: u32 = 7;

pub struct Change {
    /// Words that follow "the answer changes". No two changes have the same.
    pub name: &'static str,
    pub trial: Trial,
    /// How many reducers a job gets if it pins none.
    pub reducers: u32,
    pub ships_mentioned_files: bool,
    /// Whether the change makes any difference to how these jobs run.
    pub applies: fn(&Seen) -> bool,
    /// The names of earlier changes that this one includes. If one of them altered the answer, this
    /// would say nothing new, and its advice would be wrong.
    pub is_implied_by: &'static [&'static str],
    pub advice: Advice,
}

/// What to tell the user if a change alters the answer.
#[derive(Clone, Copy)]
pub enum Advice {
    Text(&'static str),
    /// See [`ship_files_advice`].
    ShipFiles,
    /// See [`false_capability_advice`].
    DropCapability,
}

/// The changes, in the order in which they are tried.
pub const CHANGES: [Change; 10] = [
    PLAIN,
    WITH_MENTIONED_FILES,
    NO_COMBINER,
    COMBINER_TWICE,
    MANY_SPLITS,
    COMBINER_ON_MANY_SPLITS,
    SEVERAL_REDUCERS,
    REVERSED,
    SHUFFLED,
    WITH_CAPABILITIES,
];

/// No change at all. It is the baseline, and when run again it finds what depends on chance.
pub const PLAIN: Change = Change {
    name: "from one run to the next",
    trial: Trial {
        splits_per_file: 1,
        combiner_runs: CombinerRuns::Once,
        value_order: ValueOrder::AsWritten,
        capabilities: &[],
    },
    reducers: 1,
    ships_mentioned_files: false,
    applies: |_| true,
    is_implied_by: &[],
    advice: Advice::Text(
        "A task may run twice, so it must not depend on chance, the time or a hash's order.",
    ),
};

pub const WITH_MENTIONED_FILES: Change = Change {
    name: "with the files that it names but does not ship",
    ships_mentioned_files: true,
    applies: |seen| seen.jobs.iter().any(|job| !job.unshipped.is_empty()),
    advice: Advice::ShipFiles,
    ..PLAIN
};

const NO_COMBINER: Change = Change {
    name: "with the combiner run 0 times",
    trial: Trial { combiner_runs: CombinerRuns::Never, ..PLAIN.trial },
    applies: has_combiner,
    advice: Advice::Text(
        "A combiner may run any number of times, on any part of a key's values. \
         It must write the format that it reads; for an average, pass on the sum and the count.",
    ),
    ..PLAIN
};

const COMBINER_TWICE: Change = Change {
    name: "with the combiner run 2 times",
    trial: Trial { combiner_runs: CombinerRuns::Twice, ..PLAIN.trial },
    ..NO_COMBINER
};

/// The combiner is left out, so that only the mapper can be to blame.
const MANY_SPLITS: Change = Change {
    name: "with many splits",
    trial: Trial { splits_per_file: SPLITS_PER_FILE, ..NO_COMBINER.trial },
    is_implied_by: &[NO_COMBINER.name],
    advice: Advice::Text(
        "A mapper sees only a part of a file. Does it skip a header? \
         Only the split whose mapreduce_map_input_start is 0 has one.",
    ),
    ..PLAIN
};

const COMBINER_ON_MANY_SPLITS: Change = Change {
    name: "with the combiner run on each of many splits",
    trial: Trial { splits_per_file: SPLITS_PER_FILE, ..PLAIN.trial },
    applies: has_combiner,
    is_implied_by: &[MANY_SPLITS.name],
    advice: Advice::Text(
        "A combiner sees only some of a key's values. \
         For an average, pass on the sum and the count.",
    ),
    ..PLAIN
};

const SEVERAL_REDUCERS: Change = Change {
    name: "with several reducers, where a job pins none",
    reducers: REDUCERS,
    applies: has_reducer,
    advice: Advice::Text(
        "A reducer sees only some keys. If it needs all, pin `reducers: 1` or -numReduceTasks 1; \
         for a secondary sort, partition on the first part of the key.",
    ),
    ..PLAIN
};

/// The combiner is left out, since it would leave one value of each key to reorder.
const REVERSED: Change = Change {
    name: "with each key's values reversed",
    trial: Trial { value_order: ValueOrder::Reversed, ..NO_COMBINER.trial },
    applies: has_reducer,
    is_implied_by: &[NO_COMBINER.name],
    advice: Advice::Text(
        "Values come in no order. To have one, sort on them too, as `shuffle: lines` does.",
    ),
    ..PLAIN
};

const SHUFFLED: Change = Change {
    name: "with each key's values shuffled",
    trial: Trial { value_order: ValueOrder::Shuffled, ..REVERSED.trial },
    is_implied_by: &[REVERSED.name],
    ..REVERSED
};

/// The path that a real run takes here. Files that share a task also share a run of the combiner,
/// and their values may change places.
const WITH_CAPABILITIES: Change = Change {
    name: "with the capabilities that a run on this machine uses",
    trial: Trial { capabilities: Capability::ALL, ..PLAIN.trial },
    applies: |seen| seen.jobs.iter().any(|job| !job.capabilities.is_empty()),
    is_implied_by: &[COMBINER_ON_MANY_SPLITS.name, REVERSED.name],
    advice: Advice::DropCapability,
    ..PLAIN
};

fn has_combiner(seen: &Seen) -> bool {
    seen.jobs.iter().any(|job| job.has_combiner)
}

fn has_reducer(seen: &Seen) -> bool {
    seen.jobs.iter().any(|job| job.has_reducer)
}

pub fn ship_files_advice(job: &SeenJob) -> String {
    let names: Vec<_> = job.unshipped.iter().map(|file| shown(&file.link)).collect();
    format!(
        "It reads a file that is not shipped. Add {} to its `files`, or to -files.",
        names.join(" or ")
    )
}

/// Names the promise or the declaration that does not hold, and says what it claims.
pub fn false_capability_advice(capability: Capability, job: &SeenJob) -> String {
    let claim = match capability {
        Capability::Raw => "the mapper takes CRLF and CR as line endings",
        Capability::Packed => "the mapper does not care which file a line is from",
        Capability::Framed => "the mapper reads frames, and treats each file as it would alone",
        Capability::Stored => "the mapper reads its split from a file on stdin",
        Capability::Direct => "the last command ends each line with LF, and writes no CR",
        _ => "the order of the last command's lines means nothing",
    };
    let property = capability.property();
    if job.promised.contains(&capability) {
        format!("The promise {property} is false. It says that {claim}. Remove it.")
    } else {
        format!(
            "The declared capability `{}` is false. It says that {claim}. \
             Correct the program, or set {property} to false.",
            capability.name()
        )
    }
}
