//! A reduce task. It merges one partition of every run, and feeds that to the reducer.

use std::cmp::Reverse;
use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use job::{Counters, Event, HEAVIEST_KEYS, HeavyKey};
use protocol::capabilities::Capability;
use protocol::runs::Merging;
use protocol::split_key;
use shuffle::{Segment, Store, handover};

use super::attempt::Task;
use super::held;
use super::part::Part;
use super::stage::{self, Collect, Feed};
use crate::capabilities::OwnInput;
use crate::streaming::{Input, Order, Output, Pair, Role};

/// A report shows only so much of a key.
const SHOWN_KEY_BYTES: usize = 200;

pub fn to_part(task: &Task, input: Partition) -> Result<()> {
    let mut part = Part::new(task);
    // Scripts read this counter from Hadoop's log. It costs a comparison per record, so no other
    // run keeps it.
    let groups = AtomicU64::new(0);
    let counts_groups = task.job.settings.played_cluster.is_some();
    let input = Partition { groups: counts_groups.then_some(&groups), ..input };
    // A task that prints may have a header to write, even if it has no rows.
    if input.segments.is_empty() && !task.job.capabilities.has(Capability::Printing) {
        run_and_discard(task, input)?;
    } else {
        held::run_with_hooks(&task.job.plan.reducer, task, input, &mut part)?;
    }
    task.count(Counters::SHUFFLED_BYTES, input.stored_bytes());
    if counts_groups {
        task.count("Reduce input groups", groups.load(Relaxed));
    }
    task.count_output(Role::Reducer, part.finish()?);
    if task.job.events.wants_keys() {
        task.job.events.send(Event::HeavyKeys(&input.heaviest_keys()?));
    }
    Ok(())
}

/// Hadoop starts to listen to a reducer only when it has a record for it. So the reducer of an
/// empty partition can fail the job, but what it writes and counts is lost.
fn run_and_discard(task: &Task, input: Partition) -> Result<()> {
    let mut output = Discarded { got_any: false };
    stage::run(&task.job.plan.reducer, task, input, &mut output)?;
    task.take_counters();
    task.count_input(Role::Reducer, 0);
    if output.got_any {
        let warning = "a reducer got no input but wrote output, which is dropped, as in Hadoop";
        task.job.warn_once(warning);
    }
    Ok(())
}

struct Discarded {
    got_any: bool,
}

impl Output for Discarded {
    fn pair(&mut self, _: Pair) -> Result<()> {
        self.got_any = true;
        Ok(())
    }
}

impl Collect for Discarded {}

/// The key as the user thinks of it. Where whole lines or several fields are sorted, a reducer
/// still groups by the first field.
#[inline]
pub fn group_key<'a>(pair: &Pair<'a>) -> &'a [u8] {
    let (first_field, _) = split_key(pair.key());
    first_field
}

/// The input of one reduce task. It can be read any number of times.
#[derive(Clone, Copy)]
pub struct Partition<'a> {
    pub order: &'a Order,
    pub store: &'a Store,
    /// The task's share of each run that has records for it.
    pub segments: &'a [Segment<'a>],
    pub merge_memory: usize,
    /// Whether the reducer merges the segments itself.
    pub is_handed_over: bool,
    /// Where a reading leaves the number of different keys, if that is wanted.
    pub groups: Option<&'a AtomicU64>,
}

impl Input for Partition<'_> {
    fn each(self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let mut merged = shuffle::merge(self.store, self.segments, self.merge_memory)?;
        let mut count = 0;
        let mut groups = 0;
        let mut last_key = Vec::new();
        while let Some(record) = merged.next_record()? {
            let pair = self.order.pair(record);
            if self.groups.is_some() && (count == 0 || pair.key() != last_key) {
                pair.key().clone_into(&mut last_key);
                groups += 1;
            }
            visit(record.key(), pair)?;
            count += 1;
        }
        if let Some(total) = self.groups {
            total.store(groups, Relaxed);
        }
        Ok(count)
    }
}

impl Feed for Partition<'_> {
    fn own_file(&self) -> Result<Option<(File, OwnInput)>> {
        if !self.is_handed_over {
            return Ok(None);
        }
        let list = handover::write_list(self.store, self.segments)?;
        let merging = Merging { memory: self.merge_memory, folder: self.store.folder().to_owned() };
        Ok(Some((list, OwnInput::Runs(merging))))
    }
}

impl Partition<'_> {
    pub fn stored_bytes(&self) -> u64 {
        self.segments.iter().map(Segment::stored_bytes).sum()
    }

    /// The keys with the most records. This is a pass of its own, so that a run with no report pays
    /// nothing for it.
    fn heaviest_keys(self) -> Result<Vec<HeavyKey>> {
        let mut heaviest = Vec::new();
        let mut key = Vec::new();
        let mut records = 0;
        self.each(|_, pair| {
            if group_key(&pair) != key {
                keep_if_heavy(&mut heaviest, records, &key);
                group_key(&pair).clone_into(&mut key);
                records = 0;
            }
            records += 1;
            Ok(())
        })?;
        keep_if_heavy(&mut heaviest, records, &key);
        Ok(heaviest)
    }
}

/// `heaviest` stays in descending order. Of keys with equal counts, the earlier ones are kept.
fn keep_if_heavy(heaviest: &mut Vec<HeavyKey>, records: u64, key: &[u8]) {
    let threshold = heaviest.get(HEAVIEST_KEYS - 1).map_or(0, |heavy| heavy.records);
    if records > threshold {
        heaviest.push(HeavyKey { key: key[..key.len().min(SHOWN_KEY_BYTES)].to_vec(), records });
        heaviest.sort_by_key(|heavy| Reverse(heavy.records));
        heaviest.truncate(HEAVIEST_KEYS);
    }
}
