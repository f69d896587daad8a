//! The reducer, which sorts each slice and then walks through its groups.

use anyhow::{Context, Result, ensure};
use protocol::{Input, Output};
use record::{Column, Key, KeyWriter, Layout, Type};
use shuffle::{ExternalSort, Store};

use super::flags::{Flags, Kept, TypedColumns};
use super::frame::Frame;
use super::functions::{Evaluator, Source};
use super::item;
use crate::shared::memory;
use crate::shared::sample_sort::slices::{self, SliceReducer};
use crate::shared::sample_sort::wire::{self, FOREIGN, PacketKind};

/// A frame may take this much, however small the budget is.
const MIN_FRAME_BYTES: usize = 1 << 20;

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let layout = Layout::new(&flags.reading(), &flags.used_columns())?;
    let memory = memory::for_data()?;
    let typed = TypedColumns::of_task(flags, &layout)?;
    let walk = Walk::new(flags, &typed, &flags.kept(), &layout, memory / 2);
    // A slice spills only when the memory is used up, so the store gets none to keep runs in.
    let store = Store::new(std::env::temp_dir(), 0);
    let slice = ExternalSort::new(&store, memory / 2);

    match slices::read(input, output, |_| Reducer { slice, walk })? {
        Some(mut reducer) => reducer.walk.end_group(&mut write_to(output)),
        None => Ok(()),
    }
}

struct Reducer<'s> {
    slice: ExternalSort<'s>,
    walk: Walk,
}

impl SliceReducer for Reducer<'_> {
    fn add_packet(&mut self, kind: PacketKind, packet: &[u8]) -> Result<()> {
        ensure!(kind == PacketKind::Items, FOREIGN);
        wire::each_item(packet, |item| self.slice.push(item))
    }

    fn end_slice(&mut self, output: &mut Output) -> Result<()> {
        self.slice.drain(|item| self.walk.add(item, &mut write_to(output)))
    }

    fn write_single(&mut self, item: &[u8], output: &mut Output) -> Result<()> {
        self.walk.add(item, &mut write_to(output))
    }
}

/// Takes a finished row in two pieces, which spares copying it.
pub trait Emit: FnMut([&[u8]; 2]) -> Result<()> {}
impl<F: FnMut([&[u8]; 2]) -> Result<()>> Emit for F {}

/// Takes items in their order, and gives the finished rows.
pub struct Walk {
    group: Vec<u8>,
    /// The types of the group's columns, if those are all that is kept of a row.
    group_types: Option<Vec<Type>>,
    frame: Frame,
    max_frame_bytes: usize,
    functions: Vec<Evaluator>,
    /// For rows of JSON or logfmt, which gain keys and not fields: the writer, and those keys.
    keys: Option<(KeyWriter, Vec<Column>)>,
    row: Vec<u8>,
    added: Vec<u8>,
}

impl Walk {
    pub fn new(
        flags: &Flags,
        typed: &TypedColumns,
        kept: &Kept,
        layout: &Layout,
        memory: usize,
    ) -> Walk {
        let mut functions = Vec::new();
        for (index, added) in flags.added().iter().enumerate() {
            let source = if typed.is_delta_of_order(flags, layout, index) {
                Source::Order { descends: typed.by[0].descending }
            } else {
                Source::Value
            };
            functions.push(Evaluator::new(added.function, index, source));
        }
        let behind = functions.iter().map(Evaluator::rows_behind).max().unwrap_or(0);
        let ahead = functions.iter().map(Evaluator::rows_ahead).max().unwrap_or(0);
        let names = flags
            .added()
            .iter()
            .map(|added| Column::named(&String::from_utf8_lossy(&added.name(layout))));

        Walk {
            group: Vec::new(),
            group_types: matches!(kept, Kept::Group).then(|| layout.types_of(flags.per())),
            frame: Frame::new(behind, ahead),
            max_frame_bytes: memory.max(MIN_FRAME_BYTES),
            functions,
            keys: layout
                .format
                .is_keyed()
                .then(|| (KeyWriter::new(layout.format), names.collect())),
            row: Vec::new(),
            added: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, item: &[u8], emit: &mut impl Emit) -> Result<()> {
        let (group, rest) = item::split_group(item);
        if group != self.group {
            self.end_group(emit)?;
            group.clone_into(&mut self.group);
        }
        if let Some((index, part)) = item::read_sum(rest) {
            self.functions.get_mut(index).context(FOREIGN)?.add_to_total(&part);
            return Ok(());
        }

        self.frame.push(rest, self.functions.len()).context(FOREIGN)?;
        ensure!(
            self.frame.memory() + self.functions.iter().map(Evaluator::memory).sum::<usize>()
                <= self.max_frame_bytes,
            "the rows that a lag, a lead or a moving average reaches do not fit in memory; \
             raise --memory, or first drop columns with `filter --select`"
        );
        if self.frame.is_complete() { self.finish_row(emit) } else { Ok(()) }
    }

    /// Gives the rows that were waiting for later ones, and prepares for another group.
    #[inline]
    pub fn end_group(&mut self, emit: &mut impl Emit) -> Result<()> {
        while self.frame.has_current() {
            self.finish_row(emit)?;
        }
        self.frame.clear();
        self.functions.iter_mut().for_each(Evaluator::begin_group);
        Ok(())
    }

    #[inline]
    fn finish_row(&mut self, emit: &mut impl Emit) -> Result<()> {
        let Walk { group, group_types, frame, functions, keys, row, added, .. } = self;
        added.clear();
        if let Some(types) = group_types
            && frame.row_number() == 1
        {
            row.clear();
            Key::write(types, group, added, row)?;
            added.clear();
        }
        if let Some((writer, names)) = keys {
            frame.current().row().clone_into(row);
            for (function, name) in functions.iter_mut().zip(names) {
                function.write(frame, added);
                writer.set(row, name, added)?;
                added.clear();
            }
            emit([row, b""])?;
        } else {
            for function in functions {
                added.push(b'\t');
                function.write(frame, added);
            }
            emit([if group_types.is_some() { row } else { frame.current().row() }, added])?;
        }
        frame.advance();
        Ok(())
    }
}

#[inline(always)]
fn write_to(output: &mut Output) -> impl Emit {
    |[start, end]: [&[u8]; 2]| Ok(output.together([start, end, b"\n"])?)
}
