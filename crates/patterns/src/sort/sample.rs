//! Finds cuts from a sample. The wire carries `#types<TAB>rows` for the rows in all, which sorts
//! first, and `=item<TAB>rows` for the rows that each sampled item stands for.

use anyhow::{Context, Result};
use protocol::{Groups, Input, Output, task};
use record::key;

use super::cuts::{Cuts, slices_per_bucket};
use super::{Buckets, Flags, SINGLE_ITEM};
use crate::shared::counts::total;

/// Enough that a slice's size is off by a third, and a bucket's by far less.
const ITEMS_PER_SLICE: usize = 8;
/// Items that agree in so many bytes go to one bucket.
const MAX_ITEM_BYTES: usize = 16 << 10;

/// Takes one row at random from each stretch of `step` rows, and doubles the step as it goes.
pub fn sample(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let buckets = flags.buckets.count();
    let mappers =
        task::property("mapreduce.job.maps").and_then(|count| count.parse().ok()).unwrap_or(1usize);
    let wanted = ITEMS_PER_SLICE * (buckets * slices_per_bucket(buckets)) as usize;
    // A split may be much larger than the others, so each keeps more than its share.
    let most = (2 * wanted / mappers.max(1).isqrt()).max(1024).next_multiple_of(2);
    let (most_bytes, mut bytes) = (crate::shared::memory::for_data()?.max(1 << 20), 0);
    let mut random = Random(task::partition().unwrap_or(0) as u64);
    let (mut kept, mut step, mut rows, mut next) = (Vec::<Vec<u8>>::new(), 1u64, 0u64, 0u64);
    let (reader, mut items) = flags.open(input)?;
    reader.each_batch(|layout, batch| {
        while next < rows + batch.count() as u64 {
            let row = batch.get(next.saturating_sub(rows) as usize);
            let item = items.of(layout, &row)?;
            kept.push(item[..item.len().min(MAX_ITEM_BYTES)].to_vec());
            bytes += item.len().min(MAX_ITEM_BYTES) + 2 * size_of::<Vec<u8>>();
            if kept.len() == most || bytes > most_bytes && kept.len().is_multiple_of(2) {
                kept = kept
                    .chunks_mut(2)
                    .map(|pair| std::mem::take(&mut pair[random.below(2) as usize]))
                    .collect();
                (step, bytes) = (2 * step, bytes / 2);
            }
            next = kept.len() as u64 * step + random.below(step);
        }
        rows += batch.count() as u64;
        Ok(())
    })?;
    output.count(format!("#{}", flags.key_types()).as_bytes(), kept.len() as u64 * step)?;
    for item in kept {
        let mut line = vec![SINGLE_ITEM];
        key::push_text(&mut line, &item);
        output.count(&line, step)?;
    }
    Ok(())
}

pub fn cuts(buckets: &Buckets, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut cuts = Cuts { buckets: buckets.count(), items: Vec::new() };
    let slices = u128::from(cuts.buckets * slices_per_bucket(cuts.buckets));
    let (mut groups, mut all, mut passed, mut scratch) = (Groups::new(input), None, 0, Vec::new());
    let mut key_types = Vec::new();
    while let Some(mut group) = groups.next_group()? {
        let rows = u128::from(total(&mut group)?);
        let Some(item) = group.key().strip_prefix(&[SINGLE_ITEM]) else {
            let types = group.key().strip_prefix(b"#").filter(|_| all.is_none());
            key_types = types
                .context("the input is not from `mr-partition sample` with one --by")?
                .to_vec();
            all = Some(rows);
            continue;
        };
        passed += rows;
        let all = all.context("the input is not from `mr-partition sample`")?;
        while (cuts.slices() as u128) < slices && cuts.slices() as u128 * all <= passed * slices {
            cuts.items.push(key::to_text(item, &mut scratch).to_vec());
        }
    }
    Ok(cuts.write(&key_types, output)?)
}

/// Seeded, so that a task that is run again gives the same sample.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 += 1 << 32;
        xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) % limit
    }
}
