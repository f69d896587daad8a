//! The sum of each group that a mapper has seen, for a share.

use std::io;

use anyhow::Result;
use protocol::Output;
use record::{Decimal, Field, Keys, Rows, Spans};

use super::item;
use super::routes::Router;
use crate::shared::combining::Table;

pub struct GroupSums {
    /// The place of the share in `--add`, from 0.
    index: usize,
    field: Field,
    table: Table<Decimal>,
    /// What the longest numbers in the table have on the heap, and how much that may be.
    heap_bytes: usize,
    max_heap_bytes: usize,
}

impl GroupSums {
    pub fn new(index: usize, field: Field, memory: usize) -> GroupSums {
        GroupSums {
            index,
            field,
            table: Table::new(memory / 2),
            heap_bytes: 0,
            max_heap_bytes: memory / 2,
        }
    }

    /// Adds rows that are in these groups, and of which none is bad.
    pub fn add(
        &mut self,
        groups: Spans,
        rows: &Rows,
        router: &mut Router,
        output: &mut Output,
    ) -> Result<()> {
        while !self.table.make_room(rows.count()) || self.heap_bytes > self.max_heap_bytes {
            self.flush(router, output)?;
        }

        let mut numbers = [const { Decimal::ZERO }; record::BATCH];
        self.field.each_number(rows, |index, number| numbers[index] = number)?;
        self.table.look_up(groups, |index, sum| {
            self.heap_bytes -= sum.heap_bytes();
            *sum += &numbers[index];
            self.heap_bytes += sum.heap_bytes();
        });
        Ok(())
    }

    /// Sends an item for each sum, and starts over.
    pub fn flush(&mut self, router: &mut Router, output: &mut Output) -> io::Result<()> {
        let mut items = Keys::default();
        self.table.drain(|group, sum| {
            let item = items.begin();
            item::push_group(item, group);
            item::push_sum(item, self.index, &sum);
            items.keep();
            if items.is_full() { router.send(items.take(), output) } else { Ok(()) }
        })?;
        self.heap_bytes = 0;
        router.send(items.take(), output)
    }
}
