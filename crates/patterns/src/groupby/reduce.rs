//! The combiner and the reducer, which merge the partial states of one group at a time.

use std::io::{Read, Write};

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;
use protocol::{Group, Groups, Input, MAX_LINE_BYTES, Output};
use record::{Key, Layout, Type, push_count};
use shuffle::Store;

use super::accumulator::Accumulator;
use super::aggregate::Aggregates;
use super::flags::Flags;
use super::function::Function;
use super::ordered::{Finisher, Histogram, Statistic};
use super::wire;
use crate::shared::memory;
use crate::shared::totals::{Entries, Totals};

/// A row that has a longer list of values than this leaves in pieces.
const MAX_HELD_BYTES: usize = 64 << 10;

/// Writes one line of merged states for each group, and passes its packets on.
pub fn combine(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let layout = Layout::new(&flags.reading, &flags.used_columns())?;
    let mut states = States::new(&flags.aggregates, &layout)?;

    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        states.merge_group(&mut group, |key, value| Ok(output.pair(key, value)?))?;
        wire::write_states(group.key(), &states.0, 0, output)?;
    }
    Ok(())
}

/// Writes one row for each group: the fields of its key, and then its finished aggregates.
pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let layout = Layout::new(&flags.reading, &flags.used_columns())?;
    let key_types = layout.types_of(flags.key());
    let answers = Answer::for_all(&flags.aggregates, &layout)?;
    let mut states = States::new(&flags.aggregates, &layout)?;
    let store = Store::new(std::env::temp_dir(), 0);
    let mut gathered = Gathered::new(&flags.aggregates, &store)?;

    let mut finisher = Finisher::default();
    let mut row = Vec::new();
    let mut scratch = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        gathered.begin_group();
        states.merge_group(&mut group, |_, value| gathered.add(value))?;

        row.clear();
        Key::write(&key_types, group.key(), &mut scratch, &mut row)?;
        let mut written_bytes = 0;
        for (index, answer) in answers.iter().enumerate() {
            if index > 0 || !key_types.is_empty() {
                row.push(b'\t');
            }
            match answer {
                Answer::State(place) => states.0[*place].write_result(&mut row),
                Answer::DistinctCount => push_count(&mut row, gathered.count_distinct(index)?),
                Answer::Ordered { sender, statistic, typed, name } => {
                    let spill = |row: &mut Vec<u8>| spill(row, &mut written_bytes, name, output);
                    finisher.write(
                        statistic,
                        typed,
                        gathered.histogram(*sender),
                        &mut row,
                        spill,
                    )?;
                }
            }
        }
        output.line(&row)?;
    }
    Ok(())
}

/// Writes the start of a row if that has grown long. `name` is that of the list which it ends in.
#[inline]
fn spill(row: &mut Vec<u8>, written: &mut usize, name: &[u8], output: &mut Output) -> Result<()> {
    ensure!(
        *written + row.len() <= MAX_LINE_BYTES,
        "the list {} of one group is longer than the longest line, which is {} MiB; count the values \
         with count-distinct, or give each a row of its own by adding the column to --key",
        excerpt(name),
        MAX_LINE_BYTES >> 20
    );
    if row.len() > MAX_HELD_BYTES {
        output.write_all(row)?;
        *written += row.len();
        row.clear();
    }
    Ok(())
}

/// Where the result of an aggregate comes from.
enum Answer {
    /// It is in the accumulator at this place.
    State(usize),
    DistinctCount,
    /// It is read off the histogram of the aggregate at the place `sender`.
    Ordered {
        sender: usize,
        statistic: Statistic,
        typed: Type,
        name: Vec<u8>,
    },
}

impl Answer {
    fn for_all(aggregates: &Aggregates, layout: &Layout) -> Result<Vec<Answer>> {
        let mut answers = Vec::new();
        let mut state_count = 0;
        for (index, aggregate) in aggregates.iter().enumerate() {
            answers.push(match (&aggregate.function, aggregates.sender_for(index)) {
                (Function::Ordered(statistic), Some(sender)) => Answer::Ordered {
                    sender,
                    statistic: statistic.clone(),
                    typed: aggregate.value_type(layout)?,
                    name: aggregate.name(layout),
                },
                (_, Some(_)) => Answer::DistinctCount,
                (_, None) => {
                    state_count += 1;
                    Answer::State(state_count - 1)
                }
            });
        }
        Ok(answers)
    }
}

/// The values that the packets of the current group have brought. Each of the two lists has an
/// entry for every aggregate, which is `None` unless that sends such packets.
struct Gathered<'s> {
    sets: Vec<Option<Totals<'s>>>,
    histograms: Vec<Option<Histogram<'s>>>,
}

impl<'s> Gathered<'s> {
    fn new(aggregates: &Aggregates, store: &'s Store) -> Result<Gathered<'s>> {
        let memory = memory::for_data()? / aggregates.sender_count().max(1);
        let mut gathered = Gathered { sets: Vec::new(), histograms: Vec::new() };
        for (index, aggregate) in aggregates.iter().enumerate() {
            let counts = aggregate.function == Function::CountDistinct;
            let orders = !counts && aggregates.sender_for(index) == Some(index);
            gathered.sets.push(counts.then(|| Totals::new(Entries::Keys, store, memory)));
            gathered.histograms.push(orders.then(|| Histogram::new(store, memory)));
        }
        Ok(gathered)
    }

    #[inline]
    fn begin_group(&mut self) {
        self.histograms.iter_mut().flatten().for_each(Histogram::clear);
    }

    /// Takes the value of a line that holds a packet.
    fn add(&mut self, value: &[u8]) -> Result<()> {
        let (index, packet) = wire::read_packet(value).with_context(|| not_from_mapper(value))?;
        if let Some(Some(set)) = self.sets.get_mut(index) {
            set.add_packet(packet)
        } else if let Some(Some(histogram)) = self.histograms.get_mut(index) {
            histogram.add_packet(packet)
        } else {
            bail!(not_from_mapper(value))
        }
    }

    /// This also forgets the values.
    fn count_distinct(&mut self, sender: usize) -> Result<u64> {
        self.sets[sender].as_mut().expect("each count-distinct has a set").count_keys()
    }

    fn histogram(&mut self, sender: usize) -> &mut Histogram<'s> {
        self.histograms[sender].as_mut().expect("each sender of ordered values has a histogram")
    }
}

/// The merged states of the current group, for the aggregates that have one.
struct States(Vec<Box<dyn Accumulator>>);

impl States {
    fn new(aggregates: &Aggregates, layout: &Layout) -> Result<States> {
        let mut accumulators = Vec::new();
        for aggregate in aggregates.iter() {
            accumulators.extend(aggregate.accumulator(layout, None)?);
        }
        Ok(States(accumulators))
    }

    /// Forgets the last group, and merges the states of this one. `pass_on` gets the key and the
    /// value of each line that holds a packet.
    #[inline]
    fn merge_group(
        &mut self,
        group: &mut Group<impl Read>,
        mut pass_on: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        for accumulator in &mut self.0 {
            accumulator.reset(1);
        }

        while group.next_value()?.is_some() {
            let value = group.value();
            if !wire::is_packet(value) {
                let problem =
                    || format!("line {}: {}", group.line_number(), not_from_mapper(value));
                wire::merge_states(&mut self.0, value).with_context(problem)?;
            } else {
                pass_on(group.key(), value)?;
            }
        }
        Ok(())
    }
}

fn not_from_mapper(value: &[u8]) -> String {
    format!("{} was not written by `mr-groupby map` with the same --agg", excerpt(value))
}
