//! Lets the hooks change the sorted input of a combiner or a reducer, which is then held in memory.

use anyhow::Result;

use super::attempt::Task;
use super::stage::{self, Collect, Feed};
use crate::hooks::HeldPair;
use crate::streaming::{Input, Output, Pair, Stage};

/// As [`stage::run`], on the input that the hooks make of `sorted`.
pub fn run_with_hooks(
    stage: &Stage,
    task: &Task,
    sorted: impl Feed,
    output: &mut impl Collect,
) -> Result<()> {
    let hooks = &task.job.settings.hooks;
    if !hooks.changes_input(stage.role) {
        return stage::run(stage, task, sorted, output);
    }
    let mut held = Held::default();
    sorted.each(|sort_key, pair| {
        held.push(sort_key, pair);
        Ok(())
    })?;
    let run_in_memory = |pairs| {
        let mut written = Held::default();
        stage::run(stage, task, Held { pairs }, &mut written)?;
        Ok(written.pairs)
    };
    let pairs = hooks.change_input(stage.role, held.pairs, &run_in_memory)?;
    stage::run(stage, task, Held { pairs }, output)
}

#[derive(Default)]
struct Held {
    pairs: Vec<HeldPair>,
}

impl Held {
    fn push(&mut self, sort_key: &[u8], pair: Pair) {
        self.pairs.push(HeldPair {
            sort_key: sort_key.to_vec(),
            bytes: pair.bytes.to_vec(),
            key_len: pair.key_len,
        });
    }
}

impl Input for Held {
    fn each(self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        for held in &self.pairs {
            visit(&held.sort_key, Pair { bytes: &held.bytes, key_len: held.key_len })?;
        }
        Ok(self.pairs.len() as u64)
    }
}

impl Feed for Held {}

impl Output for Held {
    fn pair(&mut self, pair: Pair) -> Result<()> {
        self.push(pair.key(), pair);
        Ok(())
    }
}

impl Collect for Held {}
