//! The liberties that a cluster may take with a job, taken on purpose for `tabmill check`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;

use crate::stage::{Input, Output};
use crate::streaming::Pair;

/// One way to run a job on a sample of its input, without hints.
#[derive(Clone, Copy, PartialEq)]
pub struct Trial {
    /// As far as the job lets a file be cut.
    pub splits_per_file: u64,
    pub combiner_runs: u8,
    pub value_order: ValueOrder,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ValueOrder {
    AsWritten,
    Reversed,
    Shuffled,
}

/// Pairs in memory, each after the bytes that it was sorted by.
#[derive(Default)]
pub(crate) struct Held(Vec<(Vec<u8>, Vec<u8>, usize)>);

impl Held {
    /// Pairs with the same sort key change places, and no others.
    pub fn reordered(input: impl Input, order: ValueOrder) -> Result<Held> {
        let (mut held, mut count) = (Vec::new(), 0u64);
        input.each(|sort_key, pair| {
            held.push((sort_key.to_vec(), pair.bytes.to_vec(), pair.key_len));
            Ok(())
        })?;
        for group in held.chunk_by_mut(|a, b| a.0 == b.0) {
            match order {
                ValueOrder::AsWritten => {}
                ValueOrder::Reversed => group.reverse(),
                ValueOrder::Shuffled => group.sort_by_cached_key(|_| {
                    count += 1;
                    BuildHasherDefault::<DefaultHasher>::default().hash_one(count)
                }),
            }
        }
        Ok(Held(held))
    }
}

impl Input for Held {
    fn each(self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        self.0.iter().try_for_each(|(sort_key, bytes, key_len)| {
            visit(sort_key, Pair { bytes, key_len: *key_len })
        })?;
        Ok(self.0.len() as u64)
    }
}

impl Output for Held {
    fn pair(&mut self, pair: Pair) -> Result<()> {
        self.0.push((pair.key().to_vec(), pair.bytes.to_vec(), pair.key_len));
        Ok(())
    }
}
