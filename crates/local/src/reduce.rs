//! A reduce task.

use std::cmp::Reverse;

use anyhow::Result;
use job::{Counters, Event, HEAVIEST_KEYS};
use protocol::split_key;
use protocol::text::excerpt;
use shuffle::{Segment, Store};

use crate::culprit::{Units, Visit};
use crate::part::Part;
use crate::plan::Plan;
use crate::stage::{Input, Output};
use crate::streaming::{Pair, Role};
use crate::task::Task;
use crate::trial::Held;

/// A longer key is shown cut.
const SHOWN_KEY_BYTES: usize = 200;

pub fn to_part(task: &Task, input: Partition) -> Result<()> {
    let (plan, mut part) = (task.shared.plan, Part::new(task));
    match plan.trial {
        _ if input.segments.is_empty() => run_and_discard(task, input)?,
        Some(trial) => {
            plan.reducer.run(task, Held::reordered(input, trial.value_order)?, &mut part)?
        }
        None => plan.reducer.run(task, input, &mut part)?,
    }
    task.count(Counters::SHUFFLED_BYTES, input.segments.iter().map(Segment::stored_bytes).sum());
    task.count_records(Role::Reducer, "output", part.finish()?);
    if task.shared.events.wants_keys() {
        task.shared.events.send(Event::HeavyKeys(&input.heaviest_keys()?));
    }
    Ok(())
}

/// Hadoop starts to listen to a reducer only when it has a record for it. So the reducer of an
/// empty partition can fail the job, but what it writes and counts is lost.
fn run_and_discard(task: &Task, input: Partition) -> Result<()> {
    let mut output = Discarded { any: false };
    task.shared.plan.reducer.run(task, input, &mut output)?;
    *task.counters.lock().unwrap() = Counters::default();
    if output.any {
        task.shared
            .warn_once("a reducer got no input but wrote output, which is dropped, as in Hadoop");
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Partition<'a> {
    pub plan: &'a Plan<'a>,
    pub store: &'a Store,
    pub segments: &'a [Segment<'a>],
    /// For the merge.
    pub memory: usize,
}

impl Input for Partition<'_> {
    fn each(self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let (mut merged, mut count) = (shuffle::merge(self.store, self.segments, self.memory)?, 0);
        while let Some(record) = merged.next_record()? {
            visit(record.key(), self.plan.order.pair(record))?;
            count += 1;
        }
        Ok(count)
    }
}

/// Where whole lines or several fields are sorted, a reducer still groups by the first.
fn group_key<'a>(pair: &Pair<'a>) -> &'a [u8] {
    split_key(pair.key()).0
}

impl Units for Partition<'_> {
    const NOUN: &'static str = "key";

    fn each(&self, visit: Visit) -> Result<()> {
        let (mut last, mut count) = (Vec::new(), 0);
        let each = Input::each(*self, |_, pair| {
            if count == 0 || group_key(&pair) != last {
                group_key(&pair).clone_into(&mut last);
                count += 1;
            }
            visit(count - 1, pair)
        });
        each.map(drop)
    }

    fn describe(&self, _: u64, first: Pair) -> Result<String> {
        Ok(format!("the key {}", excerpt(group_key(&first))))
    }
}

impl Partition<'_> {
    /// A pass of its own, so that a run with no report pays nothing for it.
    fn heaviest_keys(&self) -> Result<Vec<(u64, Vec<u8>)>> {
        let (mut heaviest, mut current, mut key) =
            (Vec::<(u64, Vec<u8>)>::new(), (0, 0), Vec::new());
        let mut offer = |count: u64, key: &[u8]| {
            if count > heaviest.get(HEAVIEST_KEYS - 1).map_or(0, |&(least, _)| least) {
                heaviest.push((count, key.to_vec()));
                heaviest.sort_by_key(|&(count, _)| Reverse(count));
                heaviest.truncate(HEAVIEST_KEYS);
            }
        };
        Units::each(self, &mut |unit, pair| {
            if current.0 != unit || current.1 == 0 {
                offer(std::mem::replace(&mut current, (unit, 0)).1, &key);
                let whole = group_key(&pair);
                whole[..whole.len().min(SHOWN_KEY_BYTES)].clone_into(&mut key);
            }
            current.1 += 1;
            Ok(())
        })?;
        offer(current.1, &key);
        Ok(heaviest)
    }
}

struct Discarded {
    any: bool,
}

impl Output for Discarded {
    fn pair(&mut self, _: Pair) -> Result<()> {
        self.any = true;
        Ok(())
    }
}
