//! What a cluster may do differently, and what it means if that changes the answer.

use local::{Trial, ValueOrder};

use crate::engine::{Seen, SeenJob};

const SPLITS: u64 = 5;
const REDUCERS: u32 = 7;

pub struct Change {
    pub name: &'static str,
    pub trial: Trial,
    pub reducers: u32,
    pub ships_mentioned_files: bool,
    pub applies: fn(&Seen) -> bool,
    /// Changes that this one includes. If one altered the answer, this would say nothing new.
    pub is_implied_by: &'static [&'static str],
    pub advice: fn(&SeenJob) -> String,
}

pub const PLAIN: Change = Change {
    name: "from one run to the next",
    trial: Trial { splits_per_file: 1, combiner_runs: 1, value_order: ValueOrder::AsWritten },
    reducers: 1,
    ships_mentioned_files: false,
    applies: |_| true,
    is_implied_by: &[],
    advice: |_| {
        "A task may run twice, so it must not depend on chance, the time or a hash's order.".into()
    },
};

pub const WITH_MENTIONED_FILES: Change = Change {
    name: "with the files that it names but does not ship",
    ships_mentioned_files: true,
    applies: |seen| seen.jobs.iter().any(|job| !job.unshipped.is_empty()),
    advice: |job| {
        let names: Vec<_> = job.unshipped.iter().map(|file| &*file.link).collect();
        format!(
            "It reads a file that is not shipped. Add {} to its `files`, or to -files.",
            names.join(" or ")
        )
    },
    ..PLAIN
};

const NO_COMBINER: Change = Change {
    name: "with the combiner run 0 times",
    trial: Trial { combiner_runs: 0, ..PLAIN.trial },
    applies: |seen| seen.jobs.iter().any(|job| job.has_combiner),
    advice: |_| {
        "A combiner may run any number of times, on any part of a key's values. It must write the format that it reads; for an average, pass on the sum and the count.".into()
    },
    ..PLAIN
};

const MANY_SPLITS: Change = Change {
    name: "with many splits",
    trial: Trial { splits_per_file: SPLITS, ..NO_COMBINER.trial },
    is_implied_by: &[NO_COMBINER.name],
    advice: |_| {
        "A mapper sees only a part of a file. Does it skip a header? Only the split whose mapreduce_map_input_start is 0 has one.".into()
    },
    ..PLAIN
};

const REVERSED: Change = Change {
    name: "with each key's values reversed",
    trial: Trial { value_order: ValueOrder::Reversed, ..NO_COMBINER.trial },
    is_implied_by: &[NO_COMBINER.name],
    applies: |seen| seen.jobs.iter().any(|job| job.has_reducer),
    advice: |_| {
        "Values come in no order. To have one, sort on them too, as `shuffle: lines` does.".into()
    },
    ..PLAIN
};

pub const CHANGES: [Change; 9] = [
    PLAIN,
    WITH_MENTIONED_FILES,
    NO_COMBINER,
    Change {
        name: "with the combiner run 2 times",
        trial: Trial { combiner_runs: 2, ..PLAIN.trial },
        ..NO_COMBINER
    },
    MANY_SPLITS,
    Change {
        name: "with the combiner run on each of many splits",
        trial: Trial { splits_per_file: SPLITS, ..PLAIN.trial },
        is_implied_by: &[MANY_SPLITS.name],
        advice: |_| {
            "A combiner sees only some of a key's values. For an average, pass on the sum and the count.".into()
        },
        ..NO_COMBINER
    },
    Change {
        name: "with several reducers, where a job pins none",
        reducers: REDUCERS,
        trial: PLAIN.trial,
        is_implied_by: &[],
        advice: |_| {
            "A reducer sees only some keys. If it needs all, pin `reducers: 1` or -numReduceTasks 1; for a secondary sort, partition on the first part of the key.".into()
        },
        ..REVERSED
    },
    REVERSED,
    Change {
        name: "with each key's values shuffled",
        trial: Trial { value_order: ValueOrder::Shuffled, ..REVERSED.trial },
        is_implied_by: &[REVERSED.name],
        ..REVERSED
    },
];
