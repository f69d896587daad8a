//! The mapper that estimates: it sizes a sketch, feeds it every key, and writes it at the end.

use anyhow::{Result, ensure};
use protocol::{Input, Output};

use super::flags::Flags;
use super::keys;
use super::sketch::{Limits, Sketch};
use crate::shared::memory;

/// Without `--candidates`, C is this many times k, but no less than the minimum.
const DEFAULT_CANDIDATES_PER_K: u64 = 16;
const MIN_DEFAULT_CANDIDATES: u64 = 4096;
/// The heap has this many places for each of the C candidates that are promised, because a rare key
/// whose estimate is too high takes a place too.
const PLACES_PER_CANDIDATE: u64 = 2;
/// What a place takes in the heap and in the set of hashes, apart from the bytes of its key.
const BYTES_PER_PLACE: usize = 160;
const MIN_KEY_BYTES: usize = 1 << 20;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let limits = limits_for(flags)?;
    let mut sketch = Sketch::new(limits);
    keys::each_batch(flags, input, |keys| {
        sketch.add(keys);
        if sketch.is_full() {
            sketch.write(output)?;
            sketch = Sketch::new(limits);
        }
        Ok(())
    })?;
    Ok(sketch.write(output)?)
}

fn limits_for(flags: &Flags) -> Result<Limits> {
    let memory = memory::for_data()?;
    let places = (memory / BYTES_PER_PLACE) as u64;
    // The smallest default is allowed however little memory there is.
    let affordable = (places / PLACES_PER_CANDIDATE).max(MIN_DEFAULT_CANDIDATES);
    let default = flags.k.saturating_mul(DEFAULT_CANDIDATES_PER_K);
    let candidates = match flags.candidates {
        Some(candidates) => u64::from(candidates),
        None => default.clamp(MIN_DEFAULT_CANDIDATES, affordable),
    };
    ensure!(
        candidates <= affordable,
        "{candidates} candidates do not fit in the task's memory; ask for fewer, or raise --memory"
    );
    Ok(Limits {
        candidates: (PLACES_PER_CANDIDATE * candidates) as usize,
        key_bytes: (memory / 2).max(MIN_KEY_BYTES),
    })
}
