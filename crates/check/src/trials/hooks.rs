//! The liberties that an engine may take with a job, taken on purpose through the engine's hooks.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use job::InputFile;
use local::{FailedTask, HeldPair, Hooks, Role, RunStage};
use protocol::capabilities::Capability;

use crate::bad_record;
use crate::sample::Sample;

/// Each split costs a process, so more files than this are only cut in two.
const MAX_FILES_TO_CUT_FINELY: usize = 16;

/// For so many keys, a combiner that runs twice first gets one value apart from the others.
const KEYS_CUT: usize = 2;

/// One way to run a job on a sample of its input.
#[derive(Clone, Copy)]
pub struct Trial {
    /// This holds as far as the job lets a file be cut.
    pub splits_per_file: u64,
    pub combiner_runs: CombinerRuns,
    pub value_order: ValueOrder,
    /// The capabilities that the job may use, if it has them.
    pub capabilities: &'static [Capability],
}

/// How often the combiner runs on each spill.
#[derive(Clone, Copy, PartialEq)]
pub enum CombinerRuns {
    Never,
    Once,
    Twice,
}

/// The order in which a reducer gets the values of a key.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueOrder {
    AsWritten,
    Reversed,
    Shuffled,
}

/// Makes the local engine run one job as a [`Trial`] says.
pub struct TrialHooks {
    trial: Trial,
    sample: Arc<Sample>,
    /// Whether to look for the line or the key at which a command fails.
    searches: bool,
    drawn: OnceLock<Vec<InputFile>>,
    /// The capabilities that the engine offered, whether or not the trial let it use them.
    offered: OnceLock<BTreeSet<Capability>>,
}

impl TrialHooks {
    pub fn new(trial: Trial, sample: Arc<Sample>, searches: bool) -> TrialHooks {
        TrialHooks { trial, sample, searches, drawn: OnceLock::new(), offered: OnceLock::new() }
    }

    /// The files that the job has read.
    pub fn drawn(&self) -> &[InputFile] {
        self.drawn.get().map_or(&[], Vec::as_slice)
    }

    /// The capabilities that a real run of the job would use.
    pub fn offered_capabilities(&self) -> BTreeSet<Capability> {
        self.offered.get().cloned().unwrap_or_default()
    }
}

impl Hooks for TrialHooks {
    fn choose_files(&self, listed: Vec<InputFile>) -> Result<Vec<InputFile>> {
        let drawn = self.sample.draw(listed)?;
        Ok(self.drawn.get_or_init(|| drawn).clone())
    }

    fn substitute(&self, file: &InputFile) -> Option<InputFile> {
        self.sample.unpacked_head(file)
    }

    fn splits_per_file(&self) -> Option<u64> {
        let is_many = self.drawn().len() > MAX_FILES_TO_CUT_FINELY;
        Some(if is_many { self.trial.splits_per_file.min(2) } else { self.trial.splits_per_file })
    }

    fn choose_capabilities(&self, mut usable: BTreeSet<Capability>) -> BTreeSet<Capability> {
        self.offered.get_or_init(|| usable.clone());
        usable.retain(|capability| self.trial.capabilities.contains(capability));
        usable
    }

    fn changes_input(&self, role: Role) -> bool {
        match role {
            Role::Mapper => false,
            Role::Combiner => self.trial.combiner_runs == CombinerRuns::Twice,
            Role::Reducer => self.trial.value_order != ValueOrder::AsWritten,
        }
    }

    fn change_input(
        &self,
        role: Role,
        mut pairs: Vec<HeldPair>,
        run: RunStage,
    ) -> Result<Vec<HeldPair>> {
        // A combiner whose input is its own output has run twice.
        if role == Role::Combiner {
            return run_on_uneven_parts(&pairs, run);
        }
        reorder(&mut pairs, self.trial.value_order);
        Ok(pairs)
    }

    fn explain_failure(&self, task: &dyn FailedTask) -> String {
        // The search would give the combiner only the mapper's lines, and not its own.
        let is_second_run =
            task.role() == Role::Combiner && self.trial.combiner_runs == CombinerRuns::Twice;
        if self.searches && !is_second_run { bad_record::find(task) } else { String::new() }
    }
}

/// Cuts the pairs after the first value of the largest keys, and runs the combiner on each part.
/// Splits would not do: the mean of the means of equal parts is right.
fn run_on_uneven_parts(pairs: &[HeldPair], run: RunStage) -> Result<Vec<HeldPair>> {
    let mut groups = Vec::new();
    let mut start = 0;
    for group in pairs.chunk_by(|a, b| a.first_field() == b.first_field()) {
        groups.push(start..start + group.len());
        start += group.len();
    }
    groups.retain(|group| group.len() > 1);
    groups.sort_by_key(|group| Reverse(group.len()));
    let cuts = groups.iter().take(KEYS_CUT).map(|group| group.start + 1);
    let bounds = Vec::from_iter(BTreeSet::from_iter(cuts.chain([0, pairs.len()])));
    let mut written = Vec::new();
    for part in bounds.windows(2) {
        written.extend(run(pairs[part[0]..part[1]].to_vec())?);
    }
    Ok(written)
}

/// Only pairs with the same sort key change places, so a secondary sort still holds.
fn reorder(pairs: &mut [HeldPair], order: ValueOrder) {
    // The hashes of 1, 2, 3 and so on are the same in every run, so a finding can be repeated.
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let mut count = 0u64;
    for group in pairs.chunk_by_mut(|a, b| a.sort_key == b.sort_key) {
        match order {
            ValueOrder::AsWritten => {}
            ValueOrder::Reversed => group.reverse(),
            ValueOrder::Shuffled => group.sort_by_cached_key(|_| {
                count += 1;
                hasher.hash_one(count)
            }),
        }
    }
}
